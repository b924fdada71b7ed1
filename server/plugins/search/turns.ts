import pLimit from "p-limit";
import { PortholeError } from "../../kernel/errors";

const MAX_AT_ONCE = 2;
const MAX_FOR_ONE_CALLER = 8;

/** Keeps searches, each a thread, from taking the whole box. */
export class Turns {
  readonly #limit = pLimit(MAX_AT_ONCE);
  readonly #counts = new Map<string, number>();

  async take<Result>(callerId: string, work: () => Promise<Result>): Promise<Result> {
    const count = (change: number): number => {
      const next = (this.#counts.get(callerId) ?? 0) + change;
      if (next === 0) this.#counts.delete(callerId);
      else this.#counts.set(callerId, next);
      return next;
    };
    try {
      if (count(1) > MAX_FOR_ONE_CALLER)
        throw new PortholeError("rate_limited", "Your earlier searches are still running.");
      return await this.#limit(work);
    } finally {
      count(-1);
    }
  }
}
