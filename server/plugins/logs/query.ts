import { compareRecords, type RecordPlace } from "../../../shared/log-records";
import type { Ask } from "./block-reader";
import type { Filter } from "./reading/filter";
import type { LogRecord } from "./schemas";
import type { Direction, Range, Source } from "./source";

/** A page of long records is shorter than was asked for. */
const MAX_PAGE_CHARACTERS = 1_000_000;

export interface Query {
  filter: Filter;
  direction: Direction;
  limit: number;
}

/** The blocks of a run that have yet to be read, with the next one last. */
interface Walk {
  source: Source;
  ranges: Range[];
  /** No record in them comes sooner than this. */
  edge: RecordPlace;
}

/** The first or the last records that match, oldest first. It reads no block that cannot hold one of them. */
export async function findRecords(
  sources: Source[],
  { filter, direction, limit }: Query,
  ask: Ask,
): Promise<{ records: LogRecord[]; hasMore: boolean }> {
  const isForward = direction === "forward";
  const soonestFirst = (one: RecordPlace, other: RecordPlace): number =>
    compareRecords(one, other) * (isForward ? 1 : -1);
  const walkOf = (source: Source, ranges: Range[]): Walk[] => {
    const next = ranges.at(-1);
    return next ? [{ source, ranges, edge: source.placeOf(isForward ? next.from : next.to - 1) }] : [];
  };

  const walks = sources.flatMap((source) =>
    walkOf(source, isForward ? source.ranges().toReversed() : source.ranges()),
  );
  // One more than was asked for shows whether there are more.
  const question = { ask: isForward ? "first" : "last", limit: limit + 1, filter } as const;
  let found: LogRecord[] = [];
  for (;;) {
    const walk = walks.sort((one, other) => soonestFirst(one.edge, other.edge)).shift();
    const range = walk?.ranges.pop();
    const last = found[limit];
    if (!walk || !range || (last && soonestFirst(last, walk.edge) < 0)) break;
    const { run, service } = walk.source;
    const records = await ask(walk.source, range, question);
    found.push(...records.map((record) => ({ process_id: run.process_id, service, ...record })));
    found = found.toSorted(soonestFirst).slice(0, limit + 1);
    walks.push(...walkOf(walk.source, walk.ranges));
  }

  let room = MAX_PAGE_CHARACTERS;
  const page = found.slice(0, limit).filter((record) => (room -= JSON.stringify(record).length) > 0);
  return { records: isForward ? page : page.toReversed(), hasMore: found.length > page.length };
}
