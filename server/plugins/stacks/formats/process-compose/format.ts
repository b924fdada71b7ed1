import { dirname, join } from "node:path";
import {
  type Dependency,
  limitServices,
  paidFor,
  type Reading,
  type ServiceDefinition,
  type StackFormat,
} from "../../definition";
import { dotenvAt, dotenvIn, warnOfOverrides } from "../dotenv-file";
import { discoverer, yamlKind } from "../yaml-kind";
import { readProject } from "./merge";
import type { Process } from "./read-file";
import { type Project, type Replica, toService } from "./to-service";

/** In process-compose's order of preference. */
const USUAL_NAMES = ["compose.yml", "compose.yaml", "process-compose.yml", "process-compose.yaml"];
const OVERRIDE_NAMES = USUAL_NAMES.map((name) => name.replace(".", ".override."));

export const processComposeFormat: StackFormat = {
  id: "process-compose",
  hasOverrideFiles: true,
  reads: (file) => yamlKind(file) === "process-compose",
  discover: discoverer("process-compose", USUAL_NAMES, OVERRIDE_NAMES),

  load(reading) {
    const folder = dirname(reading.file);
    // process-compose puts .pc_env under its own environment, and takes its settings from there.
    const own = dotenvAt(join(folder, ".pc_env"), reading, "empty");
    const settings = { ...own, ...reading.variables };
    const passedOn = Object.entries(own).filter(
      ([name]) => !name.startsWith("PC_") && reading.variables[name] === undefined,
    );
    if (settings.PC_CONFIG_FILES)
      reading.warn(reading, "PC_CONFIG_FILES is ignored. Give the other files as overrides.");
    const dotenv = settings.PC_DISABLE_DOTENV === undefined ? dotenvIn(folder, reading, "empty") : {};
    const disabledNames = settings.PC_DISABLED_PROCESSES ?? dotenv.PC_DISABLED_PROCESSES ?? "";
    // As in process-compose, .env beats the launching environment in the file, and loses to it in the child.
    const forChildren = Object.entries(dotenv).filter(([name]) => settings[name] === undefined);
    const filledIn = new Set<string | undefined>();
    const read: Reading["read"] = (file, askedAt) => {
      const text = reading.read(file, askedAt);
      for (const [, name] of text.matchAll(/\$\$|\$\{(\w+)/g)) filledIn.add(name);
      return text;
    };
    const files = readProject({ ...reading, read }, { ...settings, ...dotenv });
    warnOfOverrides(join(folder, ".env"), reading, {
      has: (name) => name in dotenv && filledIn.has(name),
      words: ", where the stack's file fills it in",
    });
    const project: Project = {
      ...files,
      environment: { ...Object.fromEntries(passedOn), ...files.environment },
      reading,
      dotenv: Object.fromEntries(forChildren),
      disabledNames: new Set(disabledNames.split(",").map((name) => name.trim())),
    };

    const counts = Object.values(project.processes).map(({ replicas }) => replicas || 1);
    limitServices(
      reading,
      counts.reduce((sum, count) => sum + count, 0),
    );
    const services = new Map<string, ServiceDefinition>();
    const replicas = Object.entries(project.processes).flatMap(([group, process]) =>
      replicasOf(group, process),
    );
    for (const replica of replicas) {
      if (services.has(replica.name))
        throw reading.error(
          replica.process.places[""] ?? reading,
          `a replica and a process are both named ${replica.name}.`,
        );
      services.set(replica.name, paidFor(reading, toService(replica, project)));
    }
    for (const replica of replicas)
      services
        .get(replica.name)
        ?.dependsOn.push(...paidFor(reading, dependenciesOf(replica, project, services)));
    const shown = withShownNames([...services.values()], replicas, reading);
    return { name: project.name, services: disabledOutside(settings.PC_NAMESPACES, shown) };
  },
};

function disabledOutside(namespaces: string | undefined, services: ServiceDefinition[]): ServiceDefinition[] {
  if (!namespaces) return services;
  const wanted = new Set(namespaces.split(",").map((one) => one.trim()));
  return services.map((service) =>
    service.namespaces.some((one) => wanted.has(one)) ? service : { ...service, disabled: true },
  );
}

/** A name is shown to everyone, so a variable's value must not be in it. */
function withShownNames(
  services: ServiceDefinition[],
  replicas: Replica[],
  reading: Reading,
): ServiceDefinition[] {
  const renamed = new Map<string, { name: string; group?: string; aliases: string[] }>();
  for (const {
    name,
    group,
    process: { shownName = group },
  } of replicas) {
    if (shownName === group) continue;
    const shown = shownName + name.slice(group.length);
    renamed.set(name, { name: shown, group: name === group ? undefined : shownName, aliases: [name, group] });
  }
  const shown = services.map((service) => ({
    ...service,
    ...renamed.get(service.name),
    dependsOn: service.dependsOn.map((one) => ({ ...one, name: renamed.get(one.name)?.name ?? one.name })),
  }));
  if (new Set(shown.map(({ name }) => name)).size === shown.length) return shown;
  throw reading.error(reading, "two processes have the same name until variables are filled in.");
}

function replicasOf(group: string, process: Process): Replica[] {
  const count = process.replicas || 1;
  return Array.from({ length: count }, (_, number) => {
    const name = count === 1 ? group : `${group}-${String(number).padStart(String(count).length, "0")}`;
    return { group, name, number, process };
  });
}

function dependenciesOf(
  { name, group, process }: Replica,
  project: Project,
  services: Map<string, ServiceDefinition>,
): Dependency[] {
  const { reading } = project;
  return Object.entries(process.depends_on ?? {}).flatMap(([target, { condition: given }]) => {
    const place = process.places[`depends_on.${target}`] ?? reading;
    const doubt = (message: string): void => {
      if (project.is_strict) throw reading.error(place, message);
      reading.warn(place, message);
    };
    const targetProcess = Object.hasOwn(project.processes, target) ? project.processes[target] : undefined;
    const names = targetProcess ? replicasOf(target, targetProcess).map((replica) => replica.name) : [target];
    const first = services.get(names[0] ?? "");
    const condition = given ?? "process_completed";

    if (first && !given) {
      reading.warn(
        place,
        `${group} gives no condition for ${target}, so it is process_completed: it waits until ${target} ends. To wait less, write process_started.`,
      );
    }
    if (first && !first.problem && condition === "process_healthy" && !first.readiness) {
      doubt(
        `${group} waits for ${target} to be healthy, but ${target} has no readiness_probe, so ${group} will be skipped.`,
      );
    }
    // As in process-compose, naming a dependent starts a disabled process, but not one for the foreground.
    const orderOnly = (targetProcess?.is_foreground && !first?.problem) || undefined;
    if (first?.disabled && !first.problem && !services.get(name)?.disabled) {
      const exception = orderOnly ? "" : ` Bringing ${group} up by name starts both.`;
      doubt(`${group} depends on ${target}, which is disabled, so it does not wait for it.${exception}`);
    }
    for (const member of names) reading.noteDependency(name, member, place);
    return names.map((member) => ({ name: member, condition, orderOnly }));
  });
}
