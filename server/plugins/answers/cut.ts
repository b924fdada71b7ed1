/** Cuts any JSON down to a budget. Small fields stay whole, and the large ones share what is left. */
import { newId } from "../../kernel/ids";
import type { Fields } from "../../kernel/tool";
import type { Part } from "./held-parts";
import { FEWEST_ENTRIES } from "./paging";
import { endWithin, lengthOf, sliceOf, startWithin, tokensOf } from "./pieces";

/** To say that something was cut takes about this much, so nothing smaller is. */
const CUT_TOKENS = 70;
/** An object with more is a map, whose entries may be left out as a list's are. */
const MOST_FIELDS = 50;
const MAX_KEY_LENGTH = 60;
const CUT_MARK = "[… cut here: see more …]\n";

export interface Cut {
  id: string;
  /** What was left out. */
  rest: Part;
  note: string;
}

export class Cutter {
  readonly cuts: Cut[] = [];

  /** Every field stays, as the tool's schema says. */
  fields(fields: Fields, budget: number, path = ""): Fields {
    const keys = Object.keys(fields);
    const pathOf = (place: number): string => `${path}${path && "."}${keys[place]?.slice(0, MAX_KEY_LENGTH)}`;
    const values = this.#share(Object.values(fields), budget - tokensOf(keys), pathOf);
    return Object.fromEntries(keys.map((key, place) => [key, values[place]]));
  }

  /** The smallest go first, so that what they do not need goes to the others. */
  #share(values: unknown[], budget: number, pathOf: (place: number) => string): unknown[] {
    const sized = values.map((value, place) => ({ value, place, tokens: tokensOf(value) }));
    const shown = [...values];
    let left = budget;
    for (const [done, { value, place, tokens }] of sized.toSorted((a, b) => a.tokens - b.tokens).entries()) {
      const share = left / (values.length - done);
      const isWhole = tokens <= Math.max(share, CUT_TOKENS);
      if (!isWhole) shown[place] = this.#part(value as Part, share, pathOf(place));
      left -= isWhole ? tokens : share;
    }
    return shown;
  }

  #part(part: Part, budget: number, path: string): Part {
    if (typeof part === "string") return this.#text(part, budget - CUT_TOKENS, path);
    const hasRoom = budget > 2 * CUT_TOKENS;
    if (Array.isArray(part)) {
      const whole = endWithin(part, 0, budget - CUT_TOKENS);
      // A few entries with their long texts cut say more than none.
      const kept = Math.max(
        whole,
        Math.min(FEWEST_ENTRIES, part.length, Math.floor(budget / (4 * CUT_TOKENS))),
      );
      const first = this.#first(part, kept, path) as unknown[];
      return kept === whole ? first : this.#share(first, budget - CUT_TOKENS, (place) => `${path}[${place}]`);
    }
    const isMap = lengthOf(part) > MOST_FIELDS || tokensOf(Object.keys(part)) > budget;
    if (hasRoom && !isMap) return this.fields(part, budget, path);
    return this.#first(part, endWithin(part, 0, budget - CUT_TOKENS), path);
  }

  #first(part: Part, count: number, path: string): Part {
    const total = lengthOf(part);
    if (count < total)
      this.#leaveOut(sliceOf(part, count), `${path} has the first ${count} of ${total} entries.`);
    return sliceOf(part, 0, count);
  }

  /** The start of a text says what it is, and the end how it went. */
  #text(text: string, budget: number, path: string): string {
    const headEnd = endWithin(text, 0, budget / 2);
    const tailStart = Math.max(headEnd, startWithin(text, budget / 2));
    if (tailStart === headEnd) return text;
    const note = `${path} lacks ${tailStart - headEnd} of its ${text.length} characters.`;
    this.#leaveOut(text.slice(headEnd, tailStart), note);
    return text.slice(0, headEnd) + CUT_MARK + text.slice(tailStart);
  }

  #leaveOut(rest: Part, note: string): void {
    this.cuts.push({ id: newId(), rest, note });
  }
}
