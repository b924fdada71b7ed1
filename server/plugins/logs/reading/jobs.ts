/** What the reading thread can be asked about one block. */
import { clipped } from "../../../../shared/clipped";
import type { Level } from "../../../../shared/log-records";
import { type StreamName, STREAMS } from "../../../output/format";
import { LogReader } from "../../../output/log-reader";
import type { LogRecord } from "../schemas";
import { BLOCK_BYTES, StreamBlock } from "./block";
import { contentOf, gistOf, summaryOf } from "./content";
import { errorKey } from "./error-key";
import { shortened } from "./fields";
import { type Filter, testFor } from "./filter";
import type { Grammar } from "./grammar";
import { type Span, split } from "./splitter";

/** Of a record's message, and again of its fields. */
const MAX_CHARACTERS = 32_000;

/** Of one block. The most frequent are kept. */
const MAX_GROUPS = 500;

export interface Selection {
  directory: string;
  /** The records that start in this range, which lies within one block. */
  from: number;
  to: number;
  filter: Filter;
}

export type Question = { ask: "first" | "last"; limit: number } | { ask: "counts" } | { ask: "errors" };

export type Job = Selection & Question;

export interface Count {
  /** The start of a second. */
  time: number;
  level?: Level;
  count: number;
}

export interface ErrorGroup {
  key: string;
  /** Its message and offset are those of the latest. */
  message: string;
  offset: number;
  count: number;
  first_time: number;
  last_time: number;
}

type BlockRecord = Omit<LogRecord, "process_id">;

export interface Answers {
  first: BlockRecord[];
  last: BlockRecord[];
  counts: Count[];
  /** `total` counts the errors of groups that were left out too. */
  errors: { groups: ErrorGroup[]; total: number };
}

interface Found {
  span: Span;
  offset: number;
  time: number;
  stream: StreamName;
}

export function answer(job: Job, grammar: Grammar): Answers[keyof Answers] {
  const found = select(job, grammar);
  if (job.ask === "counts") return countsOf(found);
  if (job.ask === "errors") return errorsOf(found, grammar);
  const kept = job.ask === "first" ? found.slice(0, job.limit) : found.slice(-job.limit);
  return kept.map((one) => recordOf(one, grammar));
}

function select({ directory, from, to, filter }: Selection, grammar: Grammar): Found[] {
  const log = new LogReader(directory, { end: 0, closed: true });
  const passes = testFor(filter, grammar);
  const found: Found[] = [];
  for (const stream of STREAMS) {
    const block = new StreamBlock(log, stream, from - (from % BLOCK_BYTES));
    for (const span of split(block.bytes, grammar)) {
      const { offset, time } = block.placeOf(span.position);
      if (offset >= to) break;
      if (offset >= from && passes(span)) found.push({ span, offset, time, stream });
    }
  }
  return found.toSorted((one, other) => one.offset - other.offset);
}

function recordOf({ span, ...place }: Found, grammar: Grammar): BlockRecord {
  const content = contentOf(span, grammar);
  const others = Object.entries(content.fields).filter(([key]) => !content.spentKeys.includes(key));
  const { fields, isCut } = shortened(Object.fromEntries(others), MAX_CHARACTERS);
  const message = clipped(content.message, MAX_CHARACTERS);
  const summary = summaryOf(gistOf(span, content, grammar));
  return {
    ...place,
    level: span.level,
    message,
    summary: message.trimStart().startsWith(summary.replace(/…$/, "")) ? undefined : summary,
    fields: others.length > 0 ? fields : undefined,
    cut: isCut || content.isTorn || message !== content.message || undefined,
    unfinished: span.isUnfinished,
  };
}

function countsOf(found: Found[]): Count[] {
  const seconds = new Map<number, Map<Level | undefined, number>>();
  for (const { span, time } of found) {
    const second = Math.floor(time / 1000);
    const counts = seconds.get(second) ?? new Map<Level | undefined, number>();
    seconds.set(second, counts.set(span.level, (counts.get(span.level) ?? 0) + 1));
  }
  return [...seconds].flatMap(([second, counts]) =>
    Array.from(counts, ([level, count]) => ({ time: second * 1000, level, count })),
  );
}

function errorsOf(found: Found[], grammar: Grammar): Answers["errors"] {
  const groups = new Map<string, ErrorGroup>();
  for (const { span, offset, time } of found) {
    const gist = gistOf(span, contentOf(span, grammar), grammar);
    const voice = Object.values(span.prefix ?? {});
    const [key, message] = [[...voice, errorKey(gist)].join(), summaryOf([...voice, ...gist])];
    const { count = 0, first_time = time } = groups.get(key) ?? {};
    groups.set(key, {
      key,
      message,
      offset,
      count: count + 1,
      first_time,
      last_time: time,
    });
  }
  const kept = [...groups.values()]
    .toSorted((a, b) => b.count - a.count || b.offset - a.offset)
    .slice(0, MAX_GROUPS);
  return { groups: kept.toSorted((a, b) => b.offset - a.offset), total: found.length };
}
