import { NEWLINE, unfinishedText } from "../../../output/boundaries";
import type { StreamName } from "../../../output/format";
import type { Chunk } from "../../../output/log-reader";
import { renderLine } from "../../../output/text";

const MAX_LINE_BYTES = 4096;

export interface Line {
  offset: number;
  time: number;
  stream: StreamName;
  bytes: Buffer;
  /** How many bytes came after those that are kept. */
  cut: number;
  isWhole: boolean;
}

/** Gathers a run's chunks into lines. Each stream has its own, so that one cannot break into the other's. */
export class LineSplitter {
  readonly #unfinished = new Map<StreamName, Line>();

  /** The lines that the chunks begin or add to. */
  split(chunks: readonly Chunk[]): Line[] {
    const touched = new Set<Line>();
    for (const { offset, time, stream, bytes } of chunks) {
      for (let start = 0; start < bytes.length;) {
        const newline = bytes.indexOf(NEWLINE, start);
        const end = newline < 0 ? bytes.length : newline;
        const fresh = {
          offset: offset + start,
          time,
          stream,
          bytes: Buffer.alloc(0),
          cut: 0,
          isWhole: false,
        };
        const line = this.#unfinished.get(stream) ?? fresh;
        extend(line, bytes.subarray(start, end));
        line.isWhole = newline >= 0;
        if (line.isWhole) this.#unfinished.delete(stream);
        else this.#unfinished.set(stream, line);
        touched.add(line);
        start = end + 1;
      }
    }
    return [...touched];
  }

  /** What comes next does not continue what came before. */
  interrupt(): void {
    this.#unfinished.clear();
  }
}

function extend(line: Line, more: Buffer): void {
  if (line.cut > 0) {
    line.cut += more.length;
    return;
  }
  const bytes = Buffer.concat([line.bytes, more]);
  // A progress bar redraws one line without end, and only its last state matters.
  const redraw = bytes.length > MAX_LINE_BYTES ? Math.max(0, bytes.lastIndexOf("\r", -2)) : 0;
  line.bytes = Buffer.from(bytes.subarray(redraw, redraw + MAX_LINE_BYTES));
  line.cut = bytes.length - redraw - line.bytes.length;
}

export function textOf({ bytes, cut, isWhole }: Line): string {
  const unfinished = isWhole && cut === 0 ? 0 : unfinishedText(bytes);
  return renderLine(bytes.toString("utf8", 0, bytes.length - unfinished)).slice(0, MAX_LINE_BYTES);
}

/** The offset after each line break. */
export function lineEnds(chunks: readonly Chunk[]): number[] {
  const ends: number[] = [];
  for (const { offset, bytes } of chunks) {
    for (let at = bytes.indexOf(NEWLINE); at >= 0; at = bytes.indexOf(NEWLINE, at + 1))
      ends.push(offset + at + 1);
  }
  return ends;
}
