import { LRUCache } from "lru-cache";
import { z } from "zod";
import type { Caller } from "../../kernel/caller";
import { PortholeError } from "../../kernel/errors";
import type { Fields } from "../../kernel/tool";

const MAX_HELD_CHARACTERS = 32 * 1024 * 1024;
const KEPT_MINUTES = 30;

/** What can be given a piece at a time. */
export type Part = string | unknown[] | Fields;

/** A part's id, and a place in it. */
export const partCursor = z.string().regex(/^\w{16}:\d{1,9}$/, "expected the cursor in an answer's `more`");

/** What was cut from recent answers. It is kept because a change, or a look at a page, cannot be made again. */
export class HeldParts {
  readonly #parts = new LRUCache<string, Part>({
    maxSize: MAX_HELD_CHARACTERS,
    // The cache would not take a part that is larger than itself.
    sizeCalculation: (part) => Math.min(JSON.stringify(part).length, MAX_HELD_CHARACTERS / 2),
    ttl: KEPT_MINUTES * 60_000,
    ttlAutopurge: true,
    updateAgeOnGet: true,
  });

  hold(id: string, part: Part, caller: Caller): void {
    this.#parts.set(keyOf(id, caller), part);
  }

  get(id: string, caller: Caller): Part {
    const part = this.#parts.get(keyOf(id, caller));
    if (part !== undefined) return part;
    throw new PortholeError(
      "not_found",
      `That answer is no longer kept: they last ${KEPT_MINUTES} minutes, and until the server restarts. ` +
        "Ask for it again, unless that call changes something.",
    );
  }
}

/** What an answer shows depends on all three. */
function keyOf(id: string, { credential_id, kind, role }: Caller): string {
  return [id, credential_id, kind, role].join();
}
