/**
 * A log is read in blocks, each by itself, so that the newest is as quick to reach as the oldest. A record belongs
 * to the block in which it starts. Each block is read with a margin on both sides, which shows whether its first
 * lines go on from an earlier record, and how its last record ends.
 */
import { NEWLINE } from "../../../output/boundaries";
import type { StreamName } from "../../../output/format";
import { bytesOf, type Chunk, type LogReader } from "../../../output/log-reader";

export const BLOCK_BYTES = 1024 * 1024;
/** So this is also the longest line or trace that is sure to be seen whole. */
export const MARGIN_BYTES = 128 * 1024;

/** One stream's bytes in a block and its margins. Each stream is read by itself, since one can cut into the other's line. */
export class StreamBlock {
  readonly bytes: Buffer;
  readonly #chunks: Chunk[];
  #chunk = 0;
  #chunkStart = 0;

  constructor(log: LogReader, stream: StreamName, start: number) {
    const [streams, end] = [[stream], start + BLOCK_BYTES];
    const own = log.readByTime({ from: start, to: end, streams, maxBytes: BLOCK_BYTES });
    // A margin stays within the next block, so that two blocks agree on what each sees of the other.
    const margin = { streams, maxBytes: MARGIN_BYTES };
    const isRead = own.length > 0;
    const before = isRead
      ? log.readLast({ ...margin, from: Math.max(0, start - BLOCK_BYTES), to: start })
      : [];
    const after = isRead ? log.read({ ...margin, from: end, to: end + BLOCK_BYTES }) : [];
    this.#chunks = [...before, ...own, ...after];
    const bytes = bytesOf(this.#chunks);
    // Where the margin itself cuts a line, that line is of no use.
    const wholeLines = bytes.lastIndexOf(NEWLINE) + 1;
    const isCut = after.reduce((sum, chunk) => sum + chunk.bytes.length, 0) === MARGIN_BYTES;
    this.bytes = isCut && wholeLines > bytes.length - MARGIN_BYTES ? bytes.subarray(0, wholeLines) : bytes;
  }

  /** Where in the log a position of `bytes` is. Ask in rising order. */
  placeOf(position: number): { offset: number; time: number } {
    for (let chunk; (chunk = this.#chunks[this.#chunk]); this.#chunk += 1) {
      if (position < this.#chunkStart + chunk.bytes.length)
        return { offset: chunk.offset + position - this.#chunkStart, time: chunk.time };
      this.#chunkStart += chunk.bytes.length;
    }
    throw new RangeError("The position is past the block's end.");
  }
}
