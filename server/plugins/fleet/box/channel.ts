import { Duplex } from "node:stream";
import type { Delayable } from "../../../kernel/delays";
import { type BoxReply, MAX_CHUNK_BYTES, type Send } from "../protocol";

const MAX_UNPULLED_BYTES = 2 * MAX_CHUNK_BYTES;

export type Respond = (reply: BoxReply, ...bytes: Buffer[]) => void;

/**
 * The box's end of one connection from the hub. Each request names its offset, so it can be repeated freely.
 * Bytes are kept until a pull has passed them, and the gateway waits while too many are.
 */
export class BoxChannel {
  lastHeard = performance.now();
  /** What the gateway serves. */
  readonly connection: Duplex & Delayable = Object.assign(
    new Duplex({
      highWaterMark: MAX_CHUNK_BYTES,
      read: () => this.#acceptSend({ held: true }),
      writev: (chunks: { chunk: Buffer }[], done) =>
        this.#queue(Buffer.concat(chunks.map(({ chunk }) => chunk)), done),
    }),
    { isDelayed: () => this.#receivedBytes - this.connection.readableLength <= this.#delayedEnd },
  );

  #receivedBytes = 0;
  /** The offset after the last bytes that were held up. */
  #delayedEnd = 0;
  #isFull = false;
  #waitingSend?: Respond;

  #unpulled: Buffer[] = [];
  /** The offsets of the start and end of what is unpulled. */
  #start = 0;
  #end = 0;
  #hasEnded = false;
  #problem?: string;
  #waitingPull?: { maxBytes: number; respond: Respond };
  #waitingWrite?: () => void;

  constructor() {
    const end = (): void => {
      this.#hasEnded = true;
      this.#acceptSend();
      this.#answerPull();
    };
    this.connection.once("finish", end).once("close", end).on("error", end);
  }

  /** Ends it before anything has been served, with a reason for the hub's caller. */
  refuse(problem: string): void {
    this.#problem = problem;
    this.connection.destroy();
  }

  send({ offset, good_until = Infinity, delayed }: Send, bytes: Buffer, now: number, respond: Respond): void {
    if (offset === this.#receivedBytes && !this.#hasEnded) {
      if (now > good_until) return respond({ late: true });
      this.#receivedBytes += bytes.length;
      if (delayed) this.#delayedEnd = this.#receivedBytes;
      this.#isFull = !this.connection.push(bytes);
    }
    this.#waitingSend = respond;
    if (!this.#isFull || this.#hasEnded) this.#acceptSend();
  }

  pull(offset: number, maxBytes: number, respond: Respond): void {
    // A late repeat of a pull that has been answered.
    if (offset < this.#start || offset > this.#end) return;
    this.#dropBefore(offset);
    this.#waitingPull = { maxBytes, respond };
    this.#answerPull();
    this.#resumeWriting();
  }

  #acceptSend(reply: BoxReply = {}): void {
    this.#isFull = false;
    this.#waitingSend?.(reply);
    this.#waitingSend = undefined;
  }

  #queue(bytes: Buffer, done: () => void): void {
    this.#unpulled.push(bytes);
    this.#end += bytes.length;
    this.#waitingWrite = done;
    this.#resumeWriting();
    // What else is written in this turn, and the end, go out in the same reply.
    if (this.#waitingPull) setImmediate(() => this.#answerPull());
  }

  #resumeWriting(): void {
    if (this.#end - this.#start >= MAX_UNPULLED_BYTES) return;
    const done = this.#waitingWrite;
    this.#waitingWrite = undefined;
    done?.();
  }

  #answerPull(): void {
    if (!this.#waitingPull || (this.#end === this.#start && !this.#hasEnded)) return;
    const { maxBytes, respond } = this.#waitingPull;
    this.#waitingPull = undefined;
    const parts: Buffer[] = [];
    let room = maxBytes;
    for (const bytes of this.#unpulled) {
      if (room <= 0) break;
      parts.push(bytes.subarray(0, room));
      room -= bytes.length;
    }
    respond(
      { ended: this.#hasEnded && this.#end - this.#start <= maxBytes, problem: this.#problem },
      ...parts,
    );
  }

  #dropBefore(offset: number): void {
    let position = this.#start;
    this.#unpulled = this.#unpulled.flatMap((bytes) => {
      const passed = Math.max(0, offset - position);
      position += bytes.length;
      return passed >= bytes.length ? [] : [bytes.subarray(passed)];
    });
    this.#start = offset;
  }
}
