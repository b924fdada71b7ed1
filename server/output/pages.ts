import { decode, type TextFormat, withCleanEnd, withCleanStart } from "./decode";
import type { StreamName } from "./format";
import { bytesOf, type Chunk, endOf, type LogReader, type Selection } from "./log-reader";

export interface PageRequest {
  offset: number;
  maxBytes: number;
  format: TextFormat;
  streams: readonly StreamName[];
}

export interface Page {
  stdout: string;
  stderr: string;
  has_more: boolean;
  next_offset: number;
  dropped_bytes?: number;
  /** A tail has fewer lines than were asked for, since no more fitted. */
  truncated?: boolean;
}

/** The start of a selection, and whether more of it follows. */
export function firstChunks(
  log: LogReader,
  selection: Selection,
  format: TextFormat,
): { chunks: Chunk[]; hasMore: boolean } {
  const chunks = log.read(selection);
  const last = chunks.at(-1);
  const hasMore = last !== undefined && log.read({ ...selection, from: endOf(last), maxBytes: 1 }).length > 0;
  return { chunks: hasMore ? withCleanEnd(chunks, format) : chunks, hasMore };
}

/** The end of a selection, and whether more of it comes before. */
export function lastChunks(log: LogReader, selection: Selection): { chunks: Chunk[]; hasMore: boolean } {
  const chunks = log.readLast(selection);
  const first = chunks[0];
  const [byteBefore] = first ? log.readLast({ ...selection, to: first.offset, maxBytes: 1 }) : [];
  const startsMidLine = byteBefore !== undefined && byteBefore.bytes.toString() !== "\n";
  return { chunks: startsMidLine ? withCleanStart(chunks) : chunks, hasMore: byteBefore !== undefined };
}

export function readPage(log: LogReader, { offset, maxBytes, format, streams }: PageRequest): Page {
  const { chunks, hasMore } = firstChunks(log, { from: offset, streams, maxBytes }, format);
  const last = chunks.at(-1);
  const nextOffset = hasMore && last ? endOf(last) : log.end;
  const textOf = (stream: StreamName): string =>
    decode(
      log,
      chunks.filter((chunk) => chunk.stream === stream),
      format,
    );
  return {
    stdout: textOf("stdout"),
    stderr: textOf("stderr"),
    has_more: hasMore,
    next_offset: nextOffset,
    dropped_bytes: log.droppedBetween(offset, nextOffset) || undefined,
  };
}

/** The last `lines` lines of each stream, within `maxBytes` for both. */
export function readTail(log: LogReader, request: PageRequest, lines: number): Page {
  const { offset, maxBytes, format, streams } = request;
  const tailOf = (stream: StreamName, budget: number): Chunk[] =>
    streams.includes(stream) && budget > 0
      ? lastChunks(log, { from: offset, streams: [stream], maxBytes: budget }).chunks
      : [];
  const isCut = (stream: StreamName, [first]: Chunk[], text: string): boolean =>
    streams.includes(stream) &&
    countLines(text) < lines &&
    log.readLast({ from: offset, to: first?.offset, streams: [stream], maxBytes: 1 }).length > 0;

  // A noisy stream may not crowd out the other: each is sure of half, and takes what the other leaves.
  const stdoutShare = bytesOf(tailOf("stdout", Math.ceil(maxBytes / 2))).length;
  const stderr = tailOf("stderr", maxBytes - stdoutShare);
  const stdout = tailOf("stdout", maxBytes - bytesOf(stderr).length);
  const texts = {
    stdout: lastLines(decode(log, stdout, format), lines),
    stderr: lastLines(decode(log, stderr, format), lines),
  };
  const dropped = isShortOf(lines, texts) ? log.droppedBetween(offset, log.end) : 0;
  const truncated =
    isCut("stdout", stdout, texts.stdout) || isCut("stderr", stderr, texts.stderr) || undefined;
  return { ...texts, has_more: false, next_offset: log.end, dropped_bytes: dropped || undefined, truncated };
}

/** Whether neither stream has as many lines as were asked for. */
export function isShortOf(lines: number, { stdout, stderr }: Pick<Page, "stdout" | "stderr">): boolean {
  return [stdout, stderr].every((text) => countLines(text) < lines);
}

export function countLines(text: string): number {
  return text === "" ? 0 : text.replace(/\n$/, "").split("\n").length;
}

function lastLines(text: string, count: number): string {
  const endsInNewline = text.endsWith("\n");
  return text
    .split("\n")
    .slice(endsInNewline ? -count - 1 : -count)
    .join("\n");
}
