const MAX_STRING_LENGTH = 1024;
/** Unicode's own limit for text that is safe to stream is 30. */
const MAX_MARKS = 32;
/** A character may take two of a string's units, and a sequence has a start. */
const TAIL_LENGTH = 2 * MAX_STRING_LENGTH + 2;

const overlong = (start: string, part: string, most: number): string => `(${start}${part}{${most}})${part}+`;
const OVERLONG = new RegExp(
  [
    overlong(String.raw`(?:\x1b\]|\x9d)`, String.raw`[^\x07\x18\x1a\x1b\x80-\x9f]`, MAX_STRING_LENGTH),
    overlong(String.raw`(?:\x1bP|\x90)`, String.raw`[^\x18\x1a\x1b\x80-\x9f]`, MAX_STRING_LENGTH),
    overlong("", String.raw`[\p{M}\p{Cf}\u1160-\u11ff]`, MAX_MARKS),
  ].join("|"),
  "gu",
);

/**
 * Cuts short what xterm would collect at some thirty times its size: the text of a title or of another string
 * sequence, and the accents on one character. No screen shows what is cut.
 */
export class SequenceLimit {
  /** The end of what was passed on, which holds the start of anything that is still going. */
  #tail = "";

  pass(text: string): string {
    const whole = (this.#tail + text).replace(OVERLONG, "$1$2$3");
    const passed = whole.slice(this.#tail.length);
    this.#tail = whole.slice(-TAIL_LENGTH);
    return passed;
  }
}
