import { PortholeError } from "../../kernel/errors";
import type { ServiceDefinition, StackDefinition } from "./definition";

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
  const known = all.slice(0, 30).map((service) => service.name);
  throw new PortholeError(
    "not_found",
    `There is no service ${JSON.stringify(name)}. The stack has ${known.join(", ")}.`,
  );
}

export interface Selection {
  services?: string[];
  namespaces?: string[];
}

/** The services to bring up. Naming one also brings what it depends on, disabled or not. */
export function select(
  stack: Pick<StackDefinition, "services" | "defaultServices">,
  selection: Selection,
): Set<string> {
  const { namespaces = [] } = selection;
  const unknown = namespaces.find(
    (name) => !stack.services.some((service) => service.namespaces.includes(name)),
  );
  if (unknown !== undefined)
    throw new PortholeError("not_found", `No service is in the namespace ${JSON.stringify(unknown)}.`);
  const eligible = stack.services.filter(
    (service) => namespaces.length === 0 || service.namespaces.some((name) => namespaces.includes(name)),
  );

  const names = selection.services?.length ? selection.services : stack.defaultServices;
  if (!names) return new Set(eligible.filter(({ disabled }) => !disabled).map(({ name }) => name));
  const byName = new Map(eligible.map((service) => [service.name, service]));
  const chosen = new Set(names.flatMap((name) => named(eligible, name)).map(({ name }) => name));
  for (const name of chosen) {
    for (const dependency of byName.get(name)?.dependsOn ?? []) {
      if (!dependency.orderOnly && byName.has(dependency.name)) chosen.add(dependency.name);
    }
  }
  return chosen;
}
