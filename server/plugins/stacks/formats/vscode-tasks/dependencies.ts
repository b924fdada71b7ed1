/** What follows from the tasks' dependencies, once each is known by name. */
import type { Dependency, Place, Reading, ServiceDefinition } from "../../definition";

const MAX_SEQUENCE_STEPS = 500;
const MAX_NAMED_IN_CYCLE = 10;

type Services = Map<string, ServiceDefinition>;

export interface Sequence {
  steps: Dependency[];
  place: Place;
}

/** Disables each task that is on a cycle, or that depends on one which cannot run. No cycle is left. */
export function spreadProblems(services: Services): void {
  /** The task that is to blame, for each that has been visited. */
  const culprits = new Map<ServiceDefinition, ServiceDefinition | undefined>();
  const path: string[] = [];
  const onPath = new Set<string>();
  const visit = (service: ServiceDefinition): ServiceDefinition | undefined => {
    if (culprits.has(service)) return culprits.get(service);
    path.push(service.name);
    onPath.add(service.name);
    const back = service.dependsOn.find(({ name }) => onPath.has(name));
    if (back) {
      const cycle = [service.name, ...path.slice(path.indexOf(back.name))];
      const named = cycle.length > MAX_NAMED_IN_CYCLE ? [...cycle.slice(0, MAX_NAMED_IN_CYCLE), "…"] : cycle;
      service.problem ??= `Its dependencies form a cycle: ${named.join(" → ")}.`;
      service.dependsOn = service.dependsOn.filter(({ name }) => !onPath.has(name));
    }
    const blamed = service.dependsOn.flatMap(({ name }) => services.get(name) ?? []).map(visit);
    const culprit = service.problem === undefined ? blamed.find(Boolean) : service;
    if (culprit) {
      service.problem ??= `It depends on ${culprit.name}, which cannot run. ${culprit.problem}`;
      service.disabled = true;
    }
    path.pop();
    onPath.delete(service.name);
    culprits.set(service, culprit);
    return culprit;
  };
  for (const service of services.values()) visit(service);
}

/** Makes each step, and all that only it needs, wait for the step before, whenever both are run. */
export function chain(sequences: Sequence[], services: Services, reading: Reading): void {
  const links = sequences.flatMap(({ steps, place }) =>
    steps.map((previous, index) => ({ previous, next: services.get(steps[index + 1]?.name ?? ""), place })),
  );
  // Each link takes a search of the whole graph.
  if (links.length > MAX_SEQUENCE_STEPS)
    throw reading.error(reading, `its sequences have more than ${MAX_SEQUENCE_STEPS} steps in all.`);
  const order = (service: ServiceDefinition, previous: Dependency): void => {
    if (service.dependsOn.some(({ name }) => name === previous.name)) return;
    reading.spend(JSON.stringify(previous).length);
    service.dependsOn.push({ ...previous, orderOnly: true });
  };

  for (const { previous, next, place } of links) {
    if (!next) continue;
    if (!reachedFrom(previous.name, services, true).has(next.name)) order(next, previous);
    else
      reading.warn(
        place,
        `${next.name} cannot run after ${previous.name}, because another task orders them the other way.`,
      );
  }
  // Afterwards, so that these never stand in the way of an order that the file spells out.
  for (const { previous, next } of links) {
    if (!next?.dependsOn.some(({ orderOnly }) => !orderOnly)) continue;
    const earlier = reachedFrom(previous.name, services, true);
    for (const name of reachedFrom(next.name, services, false)) {
      const needed = services.get(name);
      const isFirst = needed?.dependsOn.every((one) => one.orderOnly || earlier.has(one.name));
      if (needed && isFirst && !earlier.has(name)) order(needed, previous);
    }
  }
}

function reachedFrom(start: string, services: Services, followsOrders: boolean): Set<string> {
  const reached = new Set([start]);
  for (const name of reached) {
    for (const dependency of services.get(name)?.dependsOn ?? [])
      if (followsOrders || !dependency.orderOnly) reached.add(dependency.name);
  }
  return reached;
}
