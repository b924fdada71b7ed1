import { literalPattern } from "../../../shared/pattern-signs";
import { NEWLINE } from "../../output/boundaries";
import { printedStretches, STYLE } from "../../output/text";
import type { Piece } from "./pieces";
import { type Query, toRegExp } from "./query";

const MIN_LITERAL_LENGTH = 3;
const MAX_WORDS = 4;
const MAX_WORD_LENGTH = 12;
const STYLES = new RegExp(STYLE, "g");
/** A pattern with none of these stays within a line, so it can be tried on many lines at once. */
const MAY_LEAVE_LINE = /\[\^|\\[sWDnxucpP\d]|\(\?|\n|\[[^\]]*\\t-/;
/** Any bytes that are not UTF-8 read as the first, and the second is half of a character. */
const HAS_NO_BYTES = /[\ufffd\p{Surrogate}]/u;

/**
 * Rendering a line as text is slow, so these tests on the raw bytes pick the few lines that are worth it. They may
 * pass a line that does not match, and must never hold back one that does.
 */
export class Prefilter {
  readonly #inText?: RegExp;
  /** For text that every match has, on bytes read as Latin-1: as it is, and with colour codes between its characters. */
  readonly #inBytes?: { plain: RegExp; coloured: RegExp };
  /** The bytes of that text, each in the letter cases that it may have. */
  readonly #neededBytes: number[][] = [];
  readonly #tracesOfWords: RegExp[];

  constructor(query: Query) {
    const literal = query.regex ? requiredLiteral(query.query) : query.query;
    const words = literal.match(/[^ \p{Surrogate}]+/gu) ?? [];
    this.#tracesOfWords = words
      .toSorted((a, b) => b.length - a.length)
      .slice(0, MAX_WORDS)
      .map((word) => new RegExp(traceOf(word), query.ignore_case ? "im" : "m"));
    const characters = Array.from(literal);
    const hasSimpleCase = !query.ignore_case || characters.every((character) => character < "\x80");
    if (literal && hasSimpleCase && !HAS_NO_BYTES.test(literal)) {
      const parts = characters.map((character) => literalPattern(Buffer.from(character).toString("latin1")));
      const flags = query.ignore_case ? "gi" : "g";
      this.#inBytes = {
        plain: new RegExp(parts.join(""), flags),
        coloured: new RegExp(parts.join(`(?:${STYLE})*`), flags),
      };
      // A move of the cursor makes spaces that were never printed.
      this.#neededBytes = Array.from(new Set(Buffer.from(literal.replaceAll(" ", ""))), (byte) =>
        query.ignore_case ? casesOf(byte) : [byte],
      );
    } else if (!query.regex || !MAY_LEAVE_LINE.test(query.query)) {
      this.#inText = toRegExp(query, "m");
    }
  }

  /** Seeking one byte is many times faster than any pattern, and logs often lack one of a rare text's. */
  mayMatch(bytes: Buffer): boolean {
    return this.#neededBytes.every((cases) => cases.some((byte) => bytes.includes(byte)));
  }

  /** Whether any redrawing of this output could leave a match. It takes a tenth of the time that drawing does. */
  mayBeDrawn(bytes: Buffer): boolean {
    if (this.#tracesOfWords.length === 0) return true;
    if (!this.mayMatch(bytes)) return false;
    const stretches = printedStretches(bytes.toString());
    return this.#tracesOfWords.every((trace) => trace.test(stretches));
  }

  /** Where each line that may match starts and ends in the piece, whose cursor must keep to its line. */
  *lines(piece: Piece): Generator<[start: number, end: number]> {
    const { bytes } = piece;
    const nextAsPrinted = this.#asPrintedIn(piece);
    let asPrinted = -1;
    let redrawn = -1;
    for (let from = 0; from < bytes.length;) {
      if (asPrinted < from) asPrinted = nextAsPrinted(from);
      if (redrawn < from) redrawn = piece.nextRedraw(from);
      const candidate = Math.min(asPrinted, redrawn);
      if (candidate === Infinity) return;
      const start = candidate === 0 ? 0 : bytes.lastIndexOf(NEWLINE, candidate - 1) + 1;
      from = bytes.indexOf(NEWLINE, candidate) + 1 || bytes.length;
      if (candidate === asPrinted || this.mayBeDrawn(bytes.subarray(start, from))) yield [start, from];
    }
  }

  /** Gives the next place from `from` on where the text, less its colours, may match. */
  #asPrintedIn({ bytes, latin1, hasEscapes }: Piece): (from: number) => number {
    if (!this.#inBytes) {
      const mayMatch =
        this.#inText?.test(hasEscapes ? bytes.toString().replaceAll(STYLES, "") : bytes.toString()) ?? true;
      return (from) => (mayMatch ? from : Infinity);
    }
    const pattern = hasEscapes ? this.#inBytes.coloured : this.#inBytes.plain;
    return (from) => {
      pattern.lastIndex = from;
      return pattern.exec(latin1)?.index ?? Infinity;
    };
  }
}

/**
 * A pattern for the last stretch of text that was printed over any part of a word. That stretch has all of the word,
 * starts with its end, ends with its start, or lies inside it.
 */
function traceOf(word: string): string {
  const letters = Array.from(word, literalPattern).slice(0, MAX_WORD_LENGTH);
  const starts = letters.map((_, index) => letters.slice(0, index + 1).join(""));
  const ends = letters.map((_, index) => letters.slice(index).join(""));
  const inside = `[${letters.join("").replaceAll("-", "\\-")}]+$`;
  return `${letters.join("")}|^(?:${ends.join("|")}|${inside})|(?:${starts.join("|")})$`;
}

/** The longest plain text that every match of a pattern must have, if that is long enough to be worth seeking. */
function requiredLiteral(source: string): string {
  const runs = [""];
  let depth = 0;
  for (const [token] of source.matchAll(
    /\\(?:[xuckpP\d][\w{},<>=]*|[^])|\[(?:\\[^]|[^\]\\])*\]|\{[\d,]*\}|[^]/gu,
  )) {
    if (token === "|" && depth === 0) return "";
    if (token === "(") depth += 1;
    if (token === ")") depth -= 1;
    const run = runs.pop() ?? "";
    if (depth === 0 && /^(\\[^\w]|[\w !"#%&',/:;<=>@`~-])$/.test(token)) runs.push(run + token.slice(-1));
    // A repeat makes the character before it uncertain.
    else runs.push(/^[*?{]/.test(token) ? run.slice(0, -1) : run, "");
  }
  const longest = runs.reduce((best, run) => (run.length > best.length ? run : best));
  return longest.length >= MIN_LITERAL_LENGTH ? longest : "";
}

function casesOf(asciiByte: number): number[] {
  const character = String.fromCharCode(asciiByte);
  return [...new Set(Buffer.from(character.toLowerCase() + character.toUpperCase()))];
}
