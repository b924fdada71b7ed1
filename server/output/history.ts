import { NEWLINE } from "./boundaries";
import { decode, decodeUnrendered } from "./decode";
import type { StreamName } from "./format";
import { type Chunk, endOf, type LogReader } from "./log-reader";
import { firstChunks, lastChunks } from "./pages";
import { lineSources } from "./text";

export const HISTORY_PAGE_BYTES = 64 * 1024;
// Each block costs a look back into the log, and a program may switch streams at every byte.
const MAX_BLOCKS = 2000;

export interface HistoryRequest {
  direction: "backward" | "forward";
  offset?: number;
  /** Where a forward page ends at the latest. */
  to?: number;
  maxBytes: number;
  withLineOffsets?: boolean;
}

export interface HistoryPage {
  blocks: { stream: StreamName; text: string; line_offsets?: number[] }[];
  from: number;
  to: number;
  kept_from: number;
  kept_to: number;
}

/** A page of text with both streams in order of arrival. */
export function readHistory(log: LogReader, request: HistoryRequest): HistoryPage {
  const { direction, offset, to, maxBytes, withLineOffsets } = request;
  const groups =
    direction === "forward"
      ? groupByStream(firstChunks(log, { from: offset, to, maxBytes }, "text").chunks).slice(0, MAX_BLOCKS)
      : groupByStream(lastChunks(log, { to: offset, maxBytes }).chunks).slice(-MAX_BLOCKS);

  const first = groups[0]?.chunks[0];
  const last = groups.at(-1)?.chunks.at(-1);
  const emptyAt = direction === "forward" ? log.end : log.start;
  return {
    blocks: groups.map(({ stream, chunks }) => ({
      stream,
      text: decode(log, chunks, "text"),
      line_offsets: withLineOffsets ? lineOffsets(log, chunks) : undefined,
    })),
    from: first?.offset ?? emptyAt,
    to: last ? endOf(last) : emptyAt,
    kept_from: log.start,
    kept_to: log.end,
  };
}

/** Where in the log each line of these chunks' text comes from. */
function lineOffsets(log: LogReader, chunks: Chunk[]): number[] {
  const starts = [chunks[0]?.offset ?? 0];
  for (const { offset, bytes } of chunks) {
    for (let at = bytes.indexOf(NEWLINE); at !== -1; at = bytes.indexOf(NEWLINE, at + 1)) {
      starts.push(offset + at + 1);
    }
  }
  return lineSources(decodeUnrendered(log, chunks, "text")).map((source) => starts[source] ?? 0);
}

function groupByStream(chunks: Chunk[]): { stream: StreamName; chunks: Chunk[] }[] {
  const groups: { stream: StreamName; chunks: Chunk[] }[] = [];
  for (const chunk of chunks) {
    const group = groups.at(-1);
    if (group?.stream === chunk.stream) group.chunks.push(chunk);
    else groups.push({ stream: chunk.stream, chunks: [chunk] });
  }
  return groups;
}
