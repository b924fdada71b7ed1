import { cleanCut } from "../../output/boundaries";
import type { StreamName } from "../../output/format";
import { endOf, type LogReader } from "../../output/log-reader";
import type { Range } from "./pieces";

const BLOCK_BYTES = 1024 * 1024;

const memory = Buffer.allocUnsafe(BLOCK_BYTES);

/** The next bytes of one stream, side by side. They last until another block is read. */
export class Block {
  readonly bytes: Buffer;
  readonly isLast: boolean;
  /** The stretches that lie unbroken in the log: where each starts here, and there. */
  readonly #stretches: { position: number; offset: number }[] = [];

  constructor(log: LogReader, stream: StreamName, from: number) {
    let length = 0;
    let end: number | undefined;
    for (const chunk of log.read({ from, streams: [stream], maxBytes: BLOCK_BYTES, into: memory })) {
      if (chunk.offset !== end) this.#stretches.push({ position: length, offset: chunk.offset });
      length += chunk.bytes.length;
      end = endOf(chunk);
    }
    this.bytes = memory.subarray(0, length);
    this.isLast = length < BLOCK_BYTES;
  }

  /** The positions before `end` at which the other stream cut in. */
  breaksBefore(end: number): number[] {
    return this.#stretches
      .map(({ position }) => position)
      .filter((position) => position > 0 && position < end);
  }

  offsetAt(position: number): number {
    const stretch = this.#stretches.findLast((each) => each.position <= position);
    return stretch ? stretch.offset + position - stretch.position : 0;
  }

  /** Where a range lies in the log. A character or escape code that a break runs through counts as after it. */
  inLog({ from, to }: Range): Range {
    let start = from;
    for (const { position } of this.#stretches) {
      if (position <= from) continue;
      if (position >= to || cleanCut(this.bytes, position) > from) break;
      start = position;
    }
    return { from: this.offsetAt(start), to: this.offsetAt(to - 1) + 1 };
  }
}
