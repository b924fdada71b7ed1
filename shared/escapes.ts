/** An unfinished sequence longer than this is taken for stray bytes. A hyperlink's may hold a long URL. */
export const MAX_SEQUENCE_LENGTH = 2048;

// The start of a control sequence, of a string sequence such as a title, or of a short escape.
// oxlint-disable-next-line no-control-regex
const UNFINISHED_ESCAPE = /\x1b(?:\[[0-?]*[ -/]*|[\]PX^_][^\x07\x1b\n]*\x1b?|[ -/]*)$/;

/** The escape sequence that the text ends in the middle of, if any. */
export function unfinishedEscape(text: string): string | undefined {
  return UNFINISHED_ESCAPE.exec(text.slice(-MAX_SEQUENCE_LENGTH))?.[0];
}
