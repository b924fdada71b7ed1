import { append } from "../../../../shared/groups";
import type { ServiceDefinition } from "../definition";
import type { ServiceRecord } from "../records";

/**
 * Those that start again with a service whose file has changed. Even without a cascade, the change may have mended what
 * others were skipped for. A scheduled one keeps to its times.
 */
export function followersOf<One extends { record: ServiceRecord }>(
  { name, watch }: ServiceDefinition,
  all: Iterable<One>,
): One[] {
  return dependentsOf(name, all).filter(
    ({ record: { definition, state } }) =>
      (watch?.cascade === true || (state === "skipped" && !definition.disabled)) &&
      !definition.schedule &&
      !definition.problem,
  );
}

/** Those that depend on the named service, directly or through others. */
function dependentsOf<One extends { record: ServiceRecord }>(name: string, all: Iterable<One>): One[] {
  const direct = new Map<string, One[]>();
  for (const service of all) {
    for (const needed of service.record.definition.dependsOn) append(direct, needed.name, service);
  }
  const found = new Set(direct.get(name));
  for (const { record } of found)
    for (const next of direct.get(record.definition.name) ?? []) found.add(next);
  // Definitions from before and after an edit may form a cycle.
  return [...found].filter(({ record }) => record.definition.name !== name);
}
