import { closeSync, openSync, readFileSync, readSync, statSync } from "node:fs";
import {
  countMarks,
  decodeMark,
  listSegments,
  type Mark,
  segmentPath,
  type StreamName,
  STREAMS,
  type TerminalSize,
  unlessMissing,
} from "./format";

/** Consecutive bytes of one stream, written at one terminal size. */
export interface Chunk extends TerminalSize {
  offset: number;
  /** When its first byte was written, as nearly as the marks say. */
  time: number;
  stream: StreamName;
  bytes: Buffer;
}

export interface Selection {
  from?: number;
  to?: number;
  streams?: readonly StreamName[];
  maxBytes: number;
  /** For `read`: room for `maxBytes`, where the chunks are put one after another. It spares a scan new memory. */
  into?: Buffer;
}

interface Span extends Mark {
  end: number;
  segment: number;
}

export function endOf(chunk: Chunk): number {
  return chunk.offset + chunk.bytes.length;
}

export function bytesOf(chunks: readonly Chunk[], stream?: StreamName): Buffer {
  const chosen = stream ? chunks.filter((chunk) => chunk.stream === stream) : chunks;
  return Buffer.concat(chosen.map((chunk) => chunk.bytes));
}

/**
 * A run's log as it stood when this was made. Reads are synchronous and bounded by `maxBytes`: from the
 * page cache that takes less time than handing the read to a thread.
 */
export class LogReader {
  /** The oldest byte that is still kept. */
  readonly start: number;
  readonly end: number;
  /** No more output will come. */
  readonly closed: boolean;
  readonly #segments: number[];

  constructor(
    private readonly directory: string,
    /** How much the run is known to have printed, kept or not. */
    known: { end: number; closed: boolean },
  ) {
    this.#segments = listSegments(directory);
    const last = this.#segments.at(-1);
    this.end = Math.max(known.end, last === undefined ? 0 : this.#segmentEnd(last));
    this.start = this.#segments[0] ?? this.end;
    this.closed = known.closed;
  }

  /** The first `maxBytes` of the selection. Where bytes were dropped, the chunks' offsets jump. */
  read(selection: Selection): Chunk[] {
    return this.#load(joinAlike(this.#select(selection, "forward")), selection.into);
  }

  /** The last `maxBytes` of the selection, oldest first. */
  readLast(selection: Selection): Chunk[] {
    return this.#load(joinAlike(this.#select(selection, "backward").toReversed()));
  }

  /** As `read`, with a chunk for each mark, so that all its bytes share its time. */
  readByTime(selection: Selection): Chunk[] {
    return this.#load(this.#select(selection, "forward"));
  }

  /** The same for `readLast`. */
  readLastByTime(selection: Selection): Chunk[] {
    return this.#load(this.#select(selection, "backward").toReversed());
  }

  /** How many bytes of the range are no longer on disk. */
  droppedBetween(from: number, to: number): number {
    const kept = this.#segmentsBetween(from, to).reduce(
      (sum, start) => sum + Math.max(0, Math.min(to, this.#segmentEnd(start)) - Math.max(from, start)),
      0,
    );
    return to - from - kept;
  }

  #select(selection: Selection, direction: "forward" | "backward"): Span[] {
    const { from = 0, streams = STREAMS } = selection;
    const to = Math.min(selection.to ?? this.end, this.end);
    const forward = direction === "forward";
    const segments = this.#segmentsBetween(from, to);
    const selected: Span[] = [];
    let room = selection.maxBytes;

    for (const segment of forward ? segments : segments.toReversed()) {
      for (const span of this.#spans(segment, from, to, forward)) {
        if (!streams.includes(span.stream)) continue;
        const length = Math.min(room, span.end - span.offset);
        selected.push(
          forward ? { ...span, end: span.offset + length } : { ...span, offset: span.end - length },
        );
        room -= length;
        if (room === 0) return selected;
      }
    }
    return selected;
  }

  #segmentsBetween(from: number, to: number): number[] {
    return this.#segments.filter((start, position) => {
      const next = this.#segments[position + 1] ?? Infinity;
      return start < to && next > from;
    });
  }

  /** A segment's spans, cut to the range. */
  *#spans(segment: number, from: number, to: number, forward: boolean): Generator<Span> {
    // The size is taken first. Marks are written before their bytes, so the index then covers it.
    const end = Math.min(to, this.#segmentEnd(segment));
    const index = unlessMissing(() => readFileSync(segmentPath(this.directory, segment, "idx")));
    const count = index ? countMarks(index) : 0;
    // A power cut can keep a segment's bytes and lose its index. They are still output.
    const markAt = (position: number): Mark =>
      index && count > 0
        ? decodeMark(index, position)
        : { offset: segment, time: 0, stream: "stdout", cols: 80, rows: 24 };

    const first = lastAtOrBefore(from, count, markAt);
    const last = lastAtOrBefore(end - 1, count, markAt);
    for (let step = 0; step <= last - first; step += 1) {
      const position = forward ? first + step : last - step;
      const mark = markAt(position);
      const spanEnd = position === last ? end : markAt(position + 1).offset;
      const offset = Math.max(from, mark.offset);
      if (offset < spanEnd) yield { ...mark, offset, end: spanEnd, segment };
    }
  }

  #load(spans: Span[], into?: Buffer): Chunk[] {
    const chunks: Chunk[] = [];
    let filled = 0;
    let open: { segment: number; fd: number | undefined } | undefined;
    const close = (): void => {
      if (open?.fd !== undefined) closeSync(open.fd);
      open = undefined;
    };
    try {
      for (const { segment, offset, end, time, stream, cols, rows } of spans) {
        if (open?.segment !== segment) {
          close();
          open = {
            segment,
            fd: unlessMissing(() => openSync(segmentPath(this.directory, segment, "log"), "r")),
          };
        }
        if (open.fd === undefined) continue;
        const buffer = into?.subarray(filled, filled + end - offset) ?? Buffer.allocUnsafe(end - offset);
        const length = readSync(open.fd, buffer, 0, buffer.length, offset - segment);
        filled += length;
        if (length > 0) chunks.push({ offset, time, stream, cols, rows, bytes: buffer.subarray(0, length) });
      }
    } finally {
      close();
    }
    return chunks;
  }

  #segmentEnd(start: number): number {
    const stats = statSync(segmentPath(this.directory, start, "log"), { throwIfNoEntry: false });
    return start + (stats?.size ?? 0);
  }
}

/** The position of the mark that covers `offset`, or 0 if they all come later. */
function lastAtOrBefore(offset: number, count: number, markAt: (position: number) => Mark): number {
  let low = 0;
  let high = count - 1;
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (markAt(middle).offset <= offset) low = middle;
    else high = middle - 1;
  }
  return low;
}

/** Joins neighbours that differ only in their time. */
function joinAlike(spans: Span[]): Span[] {
  const joined: Span[] = [];
  for (const span of spans) {
    const previous = joined.at(-1);
    const continues =
      previous?.end === span.offset &&
      previous.segment === span.segment &&
      previous.stream === span.stream &&
      previous.cols === span.cols &&
      previous.rows === span.rows;
    if (continues) previous.end = span.end;
    else joined.push(span);
  }
  return joined;
}
