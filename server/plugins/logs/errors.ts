import type { Ask } from "./block-reader";
import type { ErrorGroup } from "./reading/jobs";
import type { LogError } from "./schemas";
import type { Source } from "./source";

/** The latest are kept. */
const MAX_GROUPS = 1000;

export interface ErrorList {
  /** The latest first. */
  errors: LogError[];
  /** Of error records, with those of groups that were not kept. */
  total_count: number;
}

/**
 * Groups the errors of runs, which come newest first. Each service has groups of its own. `earlier` are older runs,
 * which only tell whether an error is new.
 */
export async function groupErrors(sources: Source[], earlier: Source[], ask: Ask): Promise<ErrorList> {
  const groups = new Map<string, LogError>();
  const runsOfService = new Map<string | undefined, string[]>();
  let total = 0;

  for (const source of [...sources, ...earlier]) {
    const { service, run } = source;
    const isListed = !earlier.includes(source);
    const runIds = runsOfService.get(service) ?? [];
    runsOfService.set(service, runIds);
    const isLatest = runIds.push(run.process_id) === 1;

    for await (const { key, message, offset, count, first_time, last_time } of groupsIn(source, ask)) {
      const name = JSON.stringify([service, key]);
      const group = groups.get(name);
      if (group && !isLatest) group.new = false;
      if (!isListed) continue;
      total += count;
      if (group) Object.assign(group, { count: group.count + count, first_time });
      else if (groups.size < MAX_GROUPS * runsOfService.size) {
        const { process_id } = run;
        groups.set(name, {
          message,
          count,
          first_time,
          last_time,
          process_id,
          offset,
          service,
          new: isLatest,
        });
      }
    }
  }
  const errors = Array.from(groups.values(), (error) => {
    const hasRestarted = (runsOfService.get(error.service)?.length ?? 0) > 1;
    return { ...error, new: (error.new && hasRestarted) || undefined };
  });
  return { errors: errors.toSorted((a, b) => b.last_time - a.last_time), total_count: total };
}

/** The latest first. */
async function* groupsIn(source: Source, ask: Ask): AsyncGenerator<ErrorGroup> {
  for (const range of source.ranges().toReversed()) {
    const groups = await ask(source, range, { ask: "errors", filter: { level: "error" } });
    yield* groups.toSorted((a, b) => b.offset - a.offset);
  }
}
