import { matchingRows, type TextRows } from "../../../shared/text-matcher";
import { BoundedThread, patternLimit } from "../../kernel/bounded-thread";
import { bundlePath } from "../../store/installation";

const patterns = new BoundedThread<TextRows, boolean[]>(
  bundlePath("inspector-worker"),
  patternLimit("a nested repeat such as (a+)+"),
);

/** Keeps each candidate that has a text which matches. A pattern is tried off the server's thread. */
export async function keepMatching<Candidate>(
  candidates: Candidate[],
  textsOf: (candidate: Candidate) => string[],
  query: TextRows["query"],
  signal: AbortSignal,
): Promise<Candidate[]> {
  const job = { query, rows: candidates.map(textsOf) };
  const verdicts = query.matchMode === "regex" ? await patterns.run(job, signal) : matchingRows(job);
  return candidates.filter((_, index) => verdicts[index]);
}
