import { join } from "node:path";
import { readTextFile } from "../../../../store/text-file";
import {
  type Dependency,
  limitServices,
  paidFor,
  type Reading,
  type ServiceDefinition,
  type StackFormat,
} from "../../definition";
import { dotenvBeside } from "../dotenv-beside";
import { readProject } from "./merge";
import type { Process } from "./read-file";
import { type Project, type Replica, toService } from "./to-service";

const USUAL_NAME = /^(process-)?compose\.ya?ml$/i;
const OVERRIDE_NAME = /^(process-)?compose\.override\.ya?ml$/i;

export const processComposeFormat: StackFormat = {
  id: "process-compose",
  reads: (file) => /\.ya?ml$/i.test(file),

  discover(directory, names) {
    const ours = (pattern: RegExp): string[] =>
      names
        .filter((name) => pattern.test(name))
        .map((name) => join(directory, name))
        .filter(isOurs);
    const overrides = ours(OVERRIDE_NAME).slice(0, 1);
    return ours(USUAL_NAME).map((file) => ({ file, overrides }));
  },

  load(reading) {
    const dotenv = dotenvBeside(reading);
    // As in process-compose, .env beats the launching environment in the file, and loses to it in the child.
    const forChildren = Object.entries(dotenv).filter(([name]) => reading.variables[name] === undefined);
    const project: Project = {
      ...readProject(reading, { ...reading.variables, ...dotenv }),
      reading,
      dotenv: Object.fromEntries(forChildren),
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
    return { name: project.name, services: withShownNames([...services.values()], replicas, reading) };
  },
};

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

/** Docker Compose uses two of the same file names. */
function isOurs(file: string): boolean {
  try {
    return /process-compose[^/]*$/i.test(file) || /^processes\s*:/m.test(readTextFile(file) ?? "");
  } catch {
    return false;
  }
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
    if (first && condition === "process_log_ready" && !first.readyPattern) {
      throw reading.error(place, `${group} waits for the ready_log_line of ${target}, which has none.`);
    }
    if (first && condition === "process_healthy" && !first.readiness) {
      doubt(
        `${group} waits for ${target} to be healthy, but ${target} has no readiness_probe, so ${group} will be skipped.`,
      );
    }
    if (first?.disabled && !services.get(name)?.disabled)
      doubt(`${group} depends on ${target}, which is disabled, so it does not wait for it.`);
    for (const member of names) reading.noteDependency(name, member, place);
    return names.map((member) => ({ name: member, condition }));
  });
}
