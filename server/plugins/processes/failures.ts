import type { Database } from "../../store/database";
import { fromColumns, toInfo } from "./run-state";
import type { ProcessInfo } from "./schemas";

/** How far a reader has got. It may be stored, and owes nothing to the clock. */
export interface FailureMark {
  /** The latest launch at that moment. */
  sequence: number;
  /** The runs up to it that had not ended. */
  running: number[];
}

export interface Failures {
  /** In the order of their launches. */
  runs: ProcessInfo[];
  mark: FailureMark;
}

/** The runs that have been stored as failed since a mark. Without one, it only gives a mark for now. */
export async function failuresSince({ run }: Database, since: FailureMark | undefined): Promise<Failures> {
  const latest = await run.findFirst({ orderBy: { sequence: "desc" }, select: { sequence: true } });
  const sequence = Math.max(latest?.sequence ?? 0, since?.sequence ?? 0);
  const alive = await run.findMany({
    where: { alive: true, endTime: null, sequence: { lte: sequence } },
    select: { sequence: true },
  });
  const running = new Set(alive.map((row) => row.sequence));
  const mark = { sequence, running: [...running] };
  if (!since) return { runs: [], mark };

  const ended = since.running.filter((one) => !running.has(one));
  const rows = await run.findMany({
    where: {
      failed: true,
      OR: [{ sequence: { in: ended } }, { sequence: { gt: since.sequence, lte: sequence } }],
    },
  });
  // One that has failed between the two queries is in the mark, and comes next time.
  const failed = rows.filter((row) => !running.has(row.sequence)).toSorted((a, b) => a.sequence - b.sequence);
  return { runs: failed.map((row) => toInfo(fromColumns(row))), mark };
}
