import { ESCAPE, NEWLINE } from "../output/boundaries";

/** What is left of a flood for the screen to parse. */
export const KEPT_BYTES = 64 * 1024;
/** Output is a flood once this much waits. */
export const MAX_UNPARSED_BYTES = 4 * KEPT_BYTES;
// A terminal holds only about 12 KB, so its program waits whenever the runner does one thing for long.
const SKIP_STEP_BYTES = 8 * 1024;
const MAX_MODE_BYTES = 256;
const MAX_CARRIED_SEQUENCES = 256;
const CANCEL_SEQUENCE = "\x18";

/** What outlasts the text around it: modes, the scroll region, resets and the keypad. */
const MODE_CHANGE = /\[\??[\d;]+[hl]|\[[\d;]*r|\[!p|[c=>]/;
/** What a program may be waiting on: the cursor's place, and what kind of terminal this is. */
const QUERY = /\[[?>]?\d*[nc]/;
/** Nearly every sequence in a flood is a colour, so ruling those out first is quicker. */
const NO_COLOUR = /(?!\[[0-?]*m)/;
const CARRIED = new RegExp(`\x1b${NO_COLOUR.source}(?:(${QUERY.source})|${MODE_CHANGE.source})`, "g");

/** Output that a screen has yet to parse. Of a flood it keeps the end, and the earlier sequences that still matter. */
export class UnparsedOutput {
  hasSkipped = false;
  hasSkippedQuery = false;
  #start = 0;
  #end = 0;
  /** In the order of their last use. Each scroll region replaces the one before, so those share a key. */
  readonly #carried = new Map<string, string>();
  readonly #buffer = Buffer.allocUnsafe(MAX_UNPARSED_BYTES);

  /** `unfinished` is the start of a sequence that the screen has parsed, and that the first bytes may finish. */
  constructor(private readonly unfinished: Buffer) {}

  /** `bytes` is copied, and is at most 64 KB. */
  add(bytes: Buffer): void {
    if (this.#end + bytes.length > MAX_UNPARSED_BYTES) {
      this.#skipAllButEnd();
      this.#end = this.#buffer.copy(this.#buffer, 0, this.#start, this.#end);
      this.#start = 0;
    }
    this.#end += bytes.copy(this.#buffer, this.#end);
    if (this.hasSkipped && this.#end - this.#start >= KEPT_BYTES + SKIP_STEP_BYTES) this.#skipAllButEnd();
  }

  /** What the screen should parse in place of all that was added. */
  contents(): Buffer {
    const carried = this.hasSkipped ? CANCEL_SEQUENCE + [...this.#carried.values()].join("") : "";
    return Buffer.concat([Buffer.from(carried, "latin1"), this.#buffer.subarray(this.#start, this.#end)]);
  }

  #skipAllButEnd(): void {
    const waiting = this.#buffer.subarray(this.#start, this.#end);
    if (waiting.length <= KEPT_BYTES) return;
    const cut = cleanCut(waiting, waiting.length - KEPT_BYTES);
    if (!this.hasSkipped)
      this.#carry(
        Buffer.concat([this.unfinished, waiting.subarray(0, MAX_MODE_BYTES)]),
        this.unfinished.length,
      );
    this.#carry(waiting, cut);
    this.#start += cut;
    this.hasSkipped = true;
  }

  /** Keeps the sequences that begin before `cut`. */
  #carry(bytes: Buffer, cut: number): void {
    const first = bytes.subarray(0, cut).indexOf(ESCAPE);
    if (first < 0) return;
    const text = bytes.toString("latin1", first, cut + MAX_MODE_BYTES);
    for (const { 0: sequence, 1: query, index } of text.matchAll(CARRIED)) {
      if (first + index >= cut) return;
      if (query) this.hasSkippedQuery = true;
      const key = sequence.endsWith("r") ? "scroll region" : sequence;
      this.#carried.delete(key);
      if (this.#carried.size < MAX_CARRIED_SEQUENCES) this.#carried.set(key, sequence);
    }
  }
}

/** The first place from `position` on that is not inside a sequence, if there is one nearby. */
function cleanCut(bytes: Buffer, position: number): number {
  const nearby = bytes.subarray(position, position + 4096);
  const found = [nearby.indexOf(ESCAPE), nearby.indexOf(NEWLINE)].filter((index) => index >= 0);
  return position + (found.length > 0 ? Math.min(...found) : 0);
}
