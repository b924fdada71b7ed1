import { LRUCache } from "lru-cache";
import { BoundedThread } from "../../kernel/bounded-thread";
import { bundlePath } from "../../store/installation";
import type { LogFormat } from "./formats/format";
import { BLOCK_BYTES } from "./reading/block";
import type { Filter } from "./reading/filter";
import type { Answers, Job, Question } from "./reading/jobs";
import type { Range, Source } from "./source";

const CACHE_CHARACTERS = 8_000_000;
// A block takes milliseconds.
const LIMIT = {
  ms: 30_000,
  code: "unavailable",
  message: "A part of this log takes too long to read.",
} as const;

/** Asks about one block of one run. */
export type Ask = <Asked extends Question>(
  source: Source,
  range: Range,
  question: Asked & { filter: Filter },
) => Promise<Answers[Asked["ask"]]>;

/**
 * Has blocks read in a thread, one at a time, so that a long scan takes turns with everyone else's. Answers are
 * remembered, so a view that follows a log pays only for what is new.
 */
export class BlockReader {
  readonly #thread: BoundedThread<Job, Answers[keyof Answers]>;
  readonly #answers = new LRUCache<string, Answers[keyof Answers]>({
    maxSize: CACHE_CHARACTERS,
    maxEntrySize: CACHE_CHARACTERS / 8,
    sizeCalculation: (answer, key) => key.length + JSON.stringify(answer).length,
  });

  constructor(formats: () => LogFormat[]) {
    this.#thread = new BoundedThread(bundlePath("logs-worker"), LIMIT, formats);
  }

  /** For one call. */
  asker(signal: AbortSignal): Ask {
    return async <Asked extends Question>(
      { directory, log }: Source,
      range: Range,
      question: Asked & { filter: Filter },
    ) => {
      // An answer also depends on the blocks on both sides, which may still grow or be dropped.
      const seen = [
        Math.max(log.start, range.from - 2 * BLOCK_BYTES),
        Math.min(log.end, range.to + 2 * BLOCK_BYTES),
      ];
      const job = { directory, ...range, ...question };
      const key = JSON.stringify([job, seen]);
      let answer = this.#answers.get(key);
      if (!answer) this.#answers.set(key, (answer = await this.#thread.run(job, signal)));
      return answer as Answers[Asked["ask"]];
    };
  }
}
