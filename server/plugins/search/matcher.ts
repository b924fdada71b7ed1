import { NEWLINE } from "../../output/boundaries";
import { lineSources, renderText } from "../../output/text";
import { cutLines, Piece, piecesOf, type Range } from "./pieces";
import { Prefilter } from "./prefilter";
import { type Query, toRegExp } from "./query";

/** All ranges count from the start of the block. */
export interface LineMatch {
  /** Where the line starts, which gives it its place among the others. */
  position: number;
  /** Its text, cut around the match if it is long. */
  line: string;
  /** The match alone, and with a little of the text on each side. */
  found: { text: string; inContext: string };
  /** The line of output that last wrote to it. */
  source: Range;
  /** All the output that it was drawn from, if the cursor moves between lines there. */
  drawnFrom?: Range;
}

type TextMatch = Pick<LineMatch, "line" | "found">;

const MAX_LINE_LENGTH = 500;
const CONTEXT_BEFORE = 200;
const MAX_FOUND_LENGTH = 1000;
const FOUND_CONTEXT = 20;

/** Finds the lines of a block of one stream whose text, as the history shows it, matches. */
export class Matcher {
  readonly #pattern: RegExp;
  readonly #prefilter: Prefilter;

  constructor(query: Query) {
    this.#pattern = toRegExp(query);
    this.#prefilter = new Prefilter(query);
  }

  /** Bytes before `from` are only there to be drawn over. `breaks` are where the other stream cuts in. */
  *matches(block: Buffer, from = 0, breaks: number[] = []): Generator<LineMatch> {
    if (!this.#prefilter.mayMatch(block)) return;
    // The history shows a line that was cut into as several. If the whole matches, it stands for its parts.
    const wholes = this.#inCutLines(block, from, breaks);
    let whole = wholes.next().value;
    let coveredTo = 0;
    for (const match of this.#inPieces(block, from, breaks)) {
      for (; whole && whole.source.to <= match.position; whole = wholes.next().value) yield whole;
      if (whole && whole.position <= match.position) {
        yield { ...match, position: whole.position, line: whole.line };
        coveredTo = whole.source.to;
        whole = wholes.next().value;
      } else if (match.position >= coveredTo) yield match;
    }
    if (whole) yield whole;
    yield* wholes;
  }

  *#inCutLines(block: Buffer, from: number, breaks: number[]): Generator<LineMatch, undefined> {
    for (const range of cutLines(block, from, breaks)) {
      const line = new Piece(block, range);
      if (this.#prefilter.mayMatch(line.bytes) && !line.leavesLine) yield* this.#lineByLine(line);
    }
  }

  *#inPieces(block: Buffer, from: number, breaks: number[]): Generator<LineMatch> {
    for (const [piece, above] of piecesOf(block, from, breaks)) {
      const reach = { from: (above ?? piece).from, to: piece.to };
      if (!this.#prefilter.mayMatch(block.subarray(reach.from, reach.to))) continue;
      if (piece.leavesLine || above?.leavesLine) yield* this.#drawnTogether(block, reach, piece.from);
      else yield* this.#lineByLine(piece);
    }
  }

  *#lineByLine(piece: Piece): Generator<LineMatch> {
    for (const [start, end] of this.#prefilter.lines(piece)) {
      const [text] = linesOf(piece.bytes.toString("utf8", start, end));
      const match = text === undefined ? undefined : this.#inText(text);
      const source = { from: piece.from + start, to: piece.from + end };
      if (match) yield { ...match, position: source.from, source };
    }
  }

  /** One match for each line of output from `from` on that was the last to write to a matching line. */
  #drawnTogether(block: Buffer, drawnFrom: Range, from: number): LineMatch[] {
    const bytes = block.subarray(0, drawnFrom.to);
    if (!this.#prefilter.mayBeDrawn(bytes.subarray(drawnFrom.from))) return [];
    const output = bytes.toString("utf8", drawnFrom.from);
    const inRows = linesOf(output).map((text) => this.#inText(text));
    if (!inRows.some(Boolean)) return [];

    const starts = [drawnFrom.from];
    for (let at = drawnFrom.from; (at = bytes.indexOf(NEWLINE, at) + 1) > 0;) starts.push(at);
    const matches = new Map<number, LineMatch>();
    for (const [row, index] of lineSources(output).entries()) {
      const match = inRows[row];
      const source = { from: starts[index] ?? 0, to: starts[index + 1] ?? drawnFrom.to };
      if (match && source.to > from && source.from < source.to && !matches.has(index))
        matches.set(index, { ...match, position: Math.max(from, source.from), source, drawnFrom });
    }
    return [...matches.values()].toSorted((a, b) => a.position - b.position);
  }

  #inText(text: string): TextMatch | undefined {
    const match = this.#pattern.exec(text);
    if (!match) return undefined;
    const { index } = match;
    const found = match[0].slice(0, MAX_FOUND_LENGTH);
    const inContext = text.slice(Math.max(0, index - FOUND_CONTEXT), index + found.length + FOUND_CONTEXT);
    return { line: around(text, index), found: { text: found, inContext } };
  }
}

function linesOf(output: string): string[] {
  const lines = renderText(output).split("\n");
  return lines.at(-1) === "" ? lines.slice(0, -1) : lines;
}

function around(text: string, index: number): string {
  if (text.length <= MAX_LINE_LENGTH) return text;
  const start = Math.max(0, index - CONTEXT_BEFORE);
  const part = text.slice(start, start + MAX_LINE_LENGTH).replace(/^[\udc00-\udfff]|[\ud800-\udbff]$/g, "");
  return `${start > 0 ? "…" : ""}${part}${start + MAX_LINE_LENGTH < text.length ? "…" : ""}`;
}
