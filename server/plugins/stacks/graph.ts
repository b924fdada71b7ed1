import { PortholeError } from "../../kernel/errors";
import type { ServiceDefinition, StackDefinition } from "./definition";

const MAX_LISTED = 30;

/** The names on one cycle, with the first repeated at the end. */
export function findCycle(services: ServiceDefinition[]): string[] | undefined {
  const byName = new Map(services.map((service) => [service.name, service]));
  const cleared = new Set<string>();
  const path = new Set<string>();
  const visit = (name: string): string[] | undefined => {
    if (cleared.has(name)) return undefined;
    if (path.has(name)) return [...[...path].slice([...path].indexOf(name)), name];
    path.add(name);
    for (const dependency of byName.get(name)?.dependsOn ?? []) {
      const cycle = visit(dependency.name);
      if (cycle) return cycle;
    }
    path.delete(name);
    cleared.add(name);
    return undefined;
  };
  for (const name of byName.keys()) {
    const cycle = visit(name);
    if (cycle) return cycle;
  }
  return undefined;
}

/** A service by its name, or all the replicas that share it. */
export function named<Member extends Pick<ServiceDefinition, "name" | "group" | "aliases">>(
  all: Member[],
  name: string,
): Member[] {
  const matches = all.filter((service) =>
    [service.name, service.group, ...(service.aliases ?? [])].includes(name),
  );
  if (matches.length > 0) return matches;
  throw new PortholeError(
    "not_found",
    `There is no service ${JSON.stringify(name)}. The stack has ${listNames(all)}.`,
  );
}

export interface Selection {
  services?: string[];
  namespaces?: string[];
}

type Choosable = Pick<StackDefinition, "services" | "defaultServices">;

/** The services to bring up. Naming one also brings what it depends on, disabled or not. */
export function select(stack: Choosable, { services = [], namespaces = [] }: Selection): Set<string> {
  const unknown = namespaces.find(
    (name) => !stack.services.some((service) => service.namespaces.includes(name)),
  );
  if (unknown !== undefined)
    throw new PortholeError("not_found", `No service is in the namespace ${JSON.stringify(unknown)}.`);
  const eligible = within(namespaces, stack.services);
  if (services.length > 0) {
    const chosen = services.flatMap((name) => named(eligible, name));
    return withWhatTheyNeed(chosen, eligible);
  }
  if (!hasNoDefault(stack)) return byDefault(stack, namespaces);
  const choices = listNames(eligible.filter(({ disabled }) => !disabled));
  throw new PortholeError(
    "invalid_input",
    `The file has no default task, so nothing was started. Name which to run${choices && `: ${choices}`}.`,
  );
}

export function hasNoDefault({ defaultServices }: Choosable): boolean {
  return defaultServices?.length === 0;
}

/** What comes up when no service is named. */
export function byDefault({ services, defaultServices }: Choosable, namespaces: string[] = []): Set<string> {
  const eligible = within(namespaces, services);
  if (!defaultServices) return new Set(eligible.filter(({ disabled }) => !disabled).map(({ name }) => name));
  const defaults = new Set(defaultServices);
  return withWhatTheyNeed(
    eligible.filter(({ name }) => defaults.has(name)),
    eligible,
  );
}

/** The names of `chosen`, and of those among `all` that they depend on. One that cannot run needs nothing. */
export function withWhatTheyNeed(chosen: ServiceDefinition[], all: ServiceDefinition[]): Set<string> {
  const byName = new Map([...all, ...chosen].map((service) => [service.name, service]));
  const names = new Set(chosen.map(({ name }) => name));
  for (const name of names) {
    const { dependsOn = [], problem } = byName.get(name) ?? {};
    for (const dependency of problem === undefined ? dependsOn : []) {
      if (!dependency.orderOnly && byName.has(dependency.name)) names.add(dependency.name);
    }
  }
  return names;
}

function within(namespaces: string[], services: ServiceDefinition[]): ServiceDefinition[] {
  if (namespaces.length === 0) return services;
  return services.filter((service) => service.namespaces.some((name) => namespaces.includes(name)));
}

function listNames(services: { name: string }[]): string {
  const more = services.length > MAX_LISTED ? ` and ${services.length - MAX_LISTED} more` : "";
  const listed = services.slice(0, MAX_LISTED).map(({ name }) => name);
  return listed.join(", ") + more;
}
