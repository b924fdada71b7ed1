import type { Ask } from "./block-reader";
import type { Filter } from "./reading/filter";
import type { Count } from "./reading/jobs";
import type { LogCounts } from "./schemas";
import type { Source } from "./source";

/** Round lengths, so that buckets keep their edges while a log grows. */
const STEPS_MS = [1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 3 * 3600, 6 * 3600, 86_400].map(
  (seconds) => seconds * 1000,
);

/** How many records match, by run and over time, in no more than `maxBuckets` steps from the first to the last. */
export async function countRecords(
  sources: Source[],
  filter: Filter,
  maxBuckets: number,
  ask: Ask,
): Promise<LogCounts> {
  const ofBlocks: Count[][] = [];
  const byRun: Record<string, number> = {};
  let [first, last, total] = [Infinity, 0, 0];
  for (const source of sources)
    for (const range of source.ranges()) {
      const counts = await ask(source, range, { ask: "counts", filter });
      ofBlocks.push(counts);
      for (const { time, count } of counts) {
        [first, last, total] = [Math.min(first, time), Math.max(last, time), total + count];
        byRun[source.run.process_id] = (byRun[source.run.process_id] ?? 0) + count;
      }
    }

  const fits = (length: number): boolean =>
    Math.floor(last / length) - Math.floor(first / length) < maxBuckets;
  let step = STEPS_MS.find(fits) ?? Math.max(...STEPS_MS);
  while (!fits(step)) step *= 2;
  const buckets = new Map<number, LogCounts["buckets"][number]["counts"]>();
  for (const { time, level = "none", count } of ofBlocks.flat()) {
    const start = time - (time % step);
    const counts = buckets.get(start) ?? {};
    counts[level] = (counts[level] ?? 0) + count;
    buckets.set(start, counts);
  }
  return {
    total,
    by_run: byRun,
    step_ms: step,
    buckets: Array.from(buckets, ([time, counts]) => ({ time, counts })).toSorted((a, b) => a.time - b.time),
    output_bytes: sources.reduce((sum, { log }) => sum + log.end, 0),
  };
}
