import { cleanCut, ESCAPE, NEWLINE } from "../../output/boundaries";
import { AS_PRINTED, LEAVES_LINE } from "../../output/text";

// A string of this size is made in memory that is reused, several times faster than a larger one.
export const PIECE_BYTES = 48 * 1024;
// Passing over what is harmless is three times as fast as seeking what is not.
const UP_TO_REDRAW = new RegExp(AS_PRINTED, "y");
const CONTROL_BYTES = [...Array(0x80).keys()].filter((byte) => /[^ -~\t\n]/.test(String.fromCharCode(byte)));

export interface Range {
  from: number;
  to: number;
}

/** A part of a block. What is known of it takes a pass over its bytes, so each fact is found once, when asked for. */
export class Piece implements Range {
  readonly from: number;
  readonly to: number;
  readonly bytes: Buffer;
  #latin1?: string;
  #hasEscapes?: boolean;
  #firstRedraw?: number;
  #leavesLine?: boolean;

  constructor(block: Buffer, { from, to }: Range) {
    this.from = from;
    this.to = to;
    this.bytes = block.subarray(from, to);
  }

  get latin1(): string {
    return (this.#latin1 ??= this.bytes.toString("latin1"));
  }

  get hasEscapes(): boolean {
    return (this.#hasEscapes ??= this.bytes.includes(ESCAPE));
  }

  get leavesLine(): boolean {
    return (this.#leavesLine ??=
      this.hasEscapes && this.nextRedraw(0) < Infinity && LEAVES_LINE.test(this.latin1));
  }

  /** The next place in the piece where its text may be other than what is printed. */
  nextRedraw(from: number): number {
    // Most output has no control character at all, and seeking each in turn is faster than any pattern.
    this.#firstRedraw ??=
      this.hasEscapes || CONTROL_BYTES.some((byte) => this.bytes.includes(byte))
        ? this.#seekRedraw(0)
        : Infinity;
    return from <= this.#firstRedraw ? this.#firstRedraw : this.#seekRedraw(from);
  }

  #seekRedraw(from: number): number {
    UP_TO_REDRAW.lastIndex = from;
    UP_TO_REDRAW.test(this.latin1);
    return UP_TO_REDRAW.lastIndex < this.bytes.length ? UP_TO_REDRAW.lastIndex : Infinity;
  }
}

/**
 * Cuts a block into pieces of whole lines, from `from` on. Each comes with the piece above it, which its cursor can
 * reach. The history draws afresh after a break, so a piece ends there and the next has none above it.
 */
export function* piecesOf(block: Buffer, from: number, breaks: number[]): Generator<[Piece, Piece?]> {
  let start = 0;
  for (const end of [...breaks.map((position) => cleanCut(block, position)), block.length]) {
    const stretch = block.subarray(0, end);
    let above = start < from && from < end ? new Piece(block, { from: start, to: from }) : undefined;
    for (let at = Math.max(start, from); at < end;) {
      const piece = new Piece(block, { from: at, to: stretch.indexOf(NEWLINE, at + PIECE_BYTES) + 1 || end });
      yield [piece, above];
      above = piece;
      at = piece.to;
    }
    start = Math.max(start, end);
  }
}

/** The lines from `from` on that have a break inside them. */
export function* cutLines(block: Buffer, from: number, breaks: number[]): Generator<Range> {
  let to = from;
  for (const position of breaks) {
    if (position <= to || block[position - 1] === NEWLINE) continue;
    const start = Math.max(from, block.lastIndexOf(NEWLINE, position - 1) + 1);
    to = block.indexOf(NEWLINE, position) + 1 || block.length;
    yield { from: start, to };
  }
}
