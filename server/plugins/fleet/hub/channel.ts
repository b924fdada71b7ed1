import { Duplex } from "node:stream";
import { PortholeError } from "../../../kernel/errors";
import { newId } from "../../../kernel/ids";
import { type BoxReply, encode, FRESH_MS, type HubMessage, MAX_CHUNK_BYTES, type Opening } from "../protocol";

const MIN_CHUNK_BYTES = 16 * 1024;
/** A chunk holds up the box's beats, so on a slow link chunks stay small. */
const CHUNK_MS = { quick: 250, slow: 1000 };
/** The slowest link on which a large chunk does not count as held up. */
const SLOWEST_BYTES_PER_MS = 16;

type OnReply = (reply: BoxReply, bytes: Buffer) => void;

export interface Request {
  message: Buffer;
  /** What to send in its place, if it seems to have been lost. */
  repeat?: () => Buffer;
  onReply: OnReply;
}

/** What a channel needs of its line. */
interface Wire {
  name: string;
  channels: Set<HubChannel>;
  roomBytes: number;
  boxTime(): number;
  tell(message: HubMessage): void;
  ask(request: Request): string;
  forget(subject: string | undefined): void;
}

/** The hub's end of one connection to a box. It pulls by offset, and only as fast as its own reader reads. */
export class HubChannel extends Duplex {
  readonly id = newId();
  #opening?: Opening;
  #sentBytes = 0;
  /** The offsets of the write that is under way, and of the end of what has waited for the link. */
  #writeStart = 0;
  #delayedEnd = 0;
  #pulledBytes = 0;
  #chunkBytes = 4 * MIN_CHUNK_BYTES;
  readonly #waiting: { send?: string; pull?: string } = {};

  constructor(
    private readonly line: Wire,
    opening: Opening,
  ) {
    super({ highWaterMark: MAX_CHUNK_BYTES });
    this.#opening = opening;
    line.channels.add(this);
  }

  get hasAnswer(): boolean {
    return this.#pulledBytes > 0;
  }

  override _writev(chunks: { chunk: Buffer }[], done: () => void): void {
    this.#writeStart = this.#sentBytes;
    this.#send(Buffer.concat(chunks.map(({ chunk }) => chunk)), done);
  }

  override _read(): void {
    const startedAt = performance.now();
    const max_bytes = Math.min(this.#chunkBytes, this.line.roomBytes);
    const pull = { type: "pull", ...this.#at(this.#pulledBytes), max_bytes } as const;
    this.#ask("pull", { message: encode(pull) }, ({ ended }, bytes) => {
      this.#pulledBytes += bytes.length;
      if (bytes.length >= max_bytes) this.#adjustChunk(performance.now() - startedAt);
      this.push(bytes);
      if (ended) this.push(null);
    });
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    this.line.channels.delete(this);
    for (const subject of Object.values(this.#waiting)) this.line.forget(subject);
    this.line.tell({ type: "close", channel: this.id });
    done(error);
  }

  #send(bytes: Buffer, done: () => void): void {
    if (bytes.length === 0) return done();
    const room = this.line.roomBytes - (this.#opening ? Buffer.byteLength(JSON.stringify(this.#opening)) : 0);
    const part = bytes.subarray(0, Math.min(this.#chunkBytes, Math.max(1, room)));
    this.#sendPart(part, FRESH_MS + part.length / SLOWEST_BYTES_PER_MS, () => {
      this.#sentBytes += part.length;
      this.#send(bytes.subarray(part.length), done);
    });
  }

  /**
   * The box takes bytes only within `allowedMs`, so that nothing runs long after its caller has been told that it
   * failed. If they are still wanted they are sent anew, marked as delayed, as is all that has queued behind them.
   */
  #sendPart(part: Buffer, allowedMs: number, onTaken: () => void): void {
    const startedAt = performance.now();
    const head = {
      type: "send",
      ...this.#at(this.#sentBytes),
      delayed: this.#sentBytes < this.#delayedEnd,
    } as const;
    const message = encode({ ...head, good_until: this.line.boxTime() + allowedMs }, part);
    let wasRepeated = false;
    // A repeat only finds out whether they were taken.
    const repeat = (): Buffer => {
      wasRepeated = true;
      return encode({ ...head, good_until: 0 }, part);
    };
    this.#ask("send", { message, repeat }, ({ late, held }) => {
      const hasStalled = !held && (wasRepeated || performance.now() - startedAt > allowedMs);
      if (late || hasStalled) this.#delayedEnd = this.#writeStart + this.writableLength;
      // With more time, or on a very slow link they would never get through.
      if (late) this.#sendPart(part, wasRepeated ? allowedMs : 2 * allowedMs, onTaken);
      else onTaken();
    });
  }

  #at(offset: number): { channel: string; offset: number; opening?: Opening } {
    return { channel: this.id, offset, opening: this.#opening };
  }

  #ask(kind: "send" | "pull", request: Omit<Request, "onReply">, onAnswer: OnReply): void {
    const onReply: OnReply = (reply, bytes) => {
      this.#opening = undefined;
      if (reply.problem === undefined) return onAnswer(reply, bytes);
      this.destroy(
        new PortholeError("unavailable", `The box ${this.line.name} did not serve this. ${reply.problem}`),
      );
    };
    if (!this.destroyed) this.#waiting[kind] = this.line.ask({ ...request, onReply });
  }

  #adjustChunk(tookMs: number): void {
    if (tookMs < CHUNK_MS.quick) this.#chunkBytes = Math.min(MAX_CHUNK_BYTES, 2 * this.#chunkBytes);
    if (tookMs > CHUNK_MS.slow) this.#chunkBytes = Math.max(MIN_CHUNK_BYTES, this.#chunkBytes / 2);
  }
}
