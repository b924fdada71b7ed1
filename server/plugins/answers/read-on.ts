import { ANSWER_TOKENS } from "../../kernel/answer-budget";
import type { Caller } from "../../kernel/caller";
import type { HeldParts, Part } from "./held-parts";
import { endWithin, lengthOf, sliceOf } from "./pieces";

/** For the cursor, and the call that uses it. */
const OVERHEAD_TOKENS = 200;

/** An entry that is too large by itself is given alone, and is then cut as any answer is. */
export function readOn(
  held: HeldParts,
  cursor: string,
  caller: Caller,
): { part: Part; next_cursor?: string } {
  const [id = "", place] = cursor.split(":");
  const whole = held.get(id, caller);
  const start = Math.min(Number(place), lengthOf(whole));
  const end = Math.max(start + 1, endWithin(whole, start, ANSWER_TOKENS - OVERHEAD_TOKENS));
  return {
    part: sliceOf(whole, start, end),
    next_cursor: end < lengthOf(whole) ? `${id}:${end}` : undefined,
  };
}
