import { MAX_SEQUENCE_LENGTH } from "../../shared/escapes";
import { NEWLINE, unfinishedCharacter, unfinishedLine, unfinishedText } from "./boundaries";
import { bytesOf, type Chunk, endOf, type LogReader } from "./log-reader";
import { renderText } from "./text";

export type TextFormat = "text" | "raw";

const UNFINISHED = { text: unfinishedText, raw: unfinishedCharacter };

/**
 * Decodes chunks of one stream. A character or escape sequence that a cut runs through belongs to the side
 * on which it ends, so any series of cuts gives every character exactly once.
 */
export function decode(log: LogReader, chunks: readonly Chunk[], format: TextFormat): string {
  const output = decodeUnrendered(log, chunks, format);
  return format === "text" ? renderText(output) : output;
}

/** As `decode`, with the escape codes still in it. */
export function decodeUnrendered(log: LogReader, chunks: readonly Chunk[], format: TextFormat): string {
  const first = chunks[0];
  const last = chunks.at(-1);
  if (!first || !last) return "";
  const streams = [first.stream];
  const unfinished = UNFINISHED[format];

  const before = bytesOf(log.readLast({ to: first.offset, streams, maxBytes: MAX_SEQUENCE_LENGTH }));
  const bytes = Buffer.concat([before.subarray(before.length - unfinished(before)), bytesOf(chunks)]);
  const pending = unfinished(bytes);
  const willFinish =
    pending > 0 && (!log.closed || log.read({ from: endOf(last), streams, maxBytes: 1 }).length > 0);

  return bytes.toString("utf8", 0, bytes.length - (willFinish ? pending : 0));
}

/** Shortens the last chunk so that a page which has more after it ends on a whole line or character. */
export function withCleanEnd(chunks: readonly Chunk[], format: TextFormat): Chunk[] {
  const last = chunks.at(-1);
  if (!last) return [];
  const ofStream = bytesOf(chunks, last.stream);
  const lineRest = format === "text" ? unfinishedLine(ofStream) : undefined;
  const excess = Math.min(last.bytes.length, lineRest ?? UNFINISHED[format](ofStream));
  const shortened = { ...last, bytes: last.bytes.subarray(0, last.bytes.length - excess) };
  if (shortened.bytes.length > 0) return [...chunks.slice(0, -1), shortened];
  return chunks.length > 1 ? chunks.slice(0, -1) : [last];
}

/** Shortens the first chunk so that a page which has more before it starts on a line, if it can. */
export function withCleanStart(chunks: readonly Chunk[]): Chunk[] {
  const [first, ...rest] = chunks;
  if (!first) return [];
  const skipped = first.bytes.indexOf(NEWLINE) + 1;
  // Better to start inside a very long line than to give up most of the page.
  if (skipped > bytesOf(chunks).length / 2) return [...chunks];
  if (skipped === first.bytes.length) return rest;
  return [{ ...first, offset: first.offset + skipped, bytes: first.bytes.subarray(skipped) }, ...rest];
}
