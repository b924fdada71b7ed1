import type { Ask } from "./block-reader";
import type { ErrorGroup } from "./reading/jobs";
import type { LogError } from "./schemas";
import type { Source } from "./source";

/** Of one service, the latest are kept, and as many more of those that repeat. */
const MAX_GROUPS = 1000;

export interface ErrorList {
  /** The latest first. */
  errors: LogError[];
  /** Of error records, with those of groups that were not kept. */
  total_count: number;
}

/** The groups of one service. Its runs are added newest first, and so are their blocks. */
class ServiceErrors {
  readonly #groups = new Map<string, LogError>();
  readonly #runIds = new Set<string>();

  /** A run that is not listed only tells whether an error is new. */
  add({ run: { process_id }, service }: Source, groups: ErrorGroup[], isListed: boolean): void {
    const isLatest = this.#runIds.add(process_id).size === 1;
    for (const { key, message, offset, count, first_time, last_time } of groups) {
      const known = this.#groups.get(key);
      if (known && !isLatest) known.new = false;
      if (!isListed) continue;
      if (known) Object.assign(known, { count: known.count + count, first_time });
      else if (this.#groups.size < MAX_GROUPS * Math.min(count, 2))
        this.#groups.set(key, {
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

  list(): LogError[] {
    const hasRestarted = this.#runIds.size > 1;
    return Array.from(this.#groups.values(), (error) => ({
      ...error,
      new: (error.new && hasRestarted) || undefined,
    }));
  }
}

/** Groups the errors of runs, which come newest first. `earlier` are older runs, which only tell whether an error is new. */
export async function groupErrors(sources: Source[], earlier: Source[], ask: Ask): Promise<ErrorList> {
  const services = new Map<string | undefined, ServiceErrors>();
  let totalCount = 0;
  for (const source of [...sources, ...earlier]) {
    const isListed = !earlier.includes(source);
    const errors = services.get(source.service) ?? new ServiceErrors();
    services.set(source.service, errors);
    // A run that printed nothing is a run all the same.
    errors.add(source, [], isListed);
    for (const range of source.ranges().toReversed()) {
      const { groups, total } = await ask(source, range, { ask: "errors", filter: { level: "error" } });
      errors.add(source, groups, isListed);
      if (isListed) totalCount += total;
    }
  }
  const errors = [...services.values()].flatMap((service) => service.list());
  return { errors: errors.toSorted((a, b) => b.last_time - a.last_time), total_count: totalCount };
}
