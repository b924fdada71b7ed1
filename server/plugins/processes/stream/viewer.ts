import { setImmediate } from "node:timers/promises";
import type { StreamName, TerminalSize } from "../../../output/format";
import { type Chunk, endOf } from "../../../output/log-reader";
import type { TrackedRun } from "../tracked-run";
import { type Audience, LAG_BYTES } from "./audience";
import type { FrameSender } from "./frame-sender";
import type { StreamQuery } from "./frames";
import { type Position, positionAt, presentOf } from "./position";
import { SendWindow } from "./send-window";

const MAX_FRAME_BYTES = 256 * 1024;
const CTRL_C = 0x03;
const HURRY_MS = 1000;

/**
 * One socket's place in a run's log. It pulls, and is never pushed to: however slowly the peer reads, this
 * holds one frame, and the process never notices.
 */
export class Viewer {
  readonly #window: SendWindow;
  #offset = 0;
  #stream: StreamName = "stdout";
  #size: TerminalSize = { cols: 0, rows: 0 };
  /** Ends the wait for output or an acknowledgement. */
  #wake = (): void => {};
  #hurriedUntil = 0;

  constructor(
    private readonly frames: FrameSender,
    private readonly run: TrackedRun,
    private readonly query: StreamQuery,
    private readonly audience: Audience,
    private readonly closed: AbortSignal,
  ) {
    this.#window = new SendWindow(query.window);
  }

  /** Sends the output until the run has ended and all of it is out. */
  async follow(): Promise<void> {
    const wake = (): void => this.#wake();
    const stopListening = this.run.onChange(wake);
    this.closed.addEventListener("abort", wake);
    await this.#sendAll().finally(stopListening);
  }

  acknowledge(offset: number): void {
    this.#window.acknowledge(offset);
    this.#wake();
  }

  /** Whoever presses Ctrl-C in a flood wants to see it act, and not the flood's last megabytes first. */
  noteInput(keys: Buffer): void {
    if (keys.includes(CTRL_C)) this.#hurriedUntil = performance.now() + HURRY_MS;
  }

  async #sendAll(): Promise<void> {
    const { offset, skip, leftovers } = this.query;
    const start = offset === undefined ? await this.#present() : positionAt(this.run, offset);
    this.#size = start;
    this.frames.begin({ type: "hello", offset: start.offset, cols: start.cols, rows: start.rows });
    await this.#moveTo(start);

    let finalOffset: number | undefined;
    for (;;) {
      this.closed.throwIfAborted();
      const { state } = this.run;
      // Leftovers may print for ever, so the output that belongs before `exit` is fixed once.
      if (state.end && (state.outputClosed || !leftovers)) finalOffset ??= state.outputEnd;
      const lag = (finalOffset ?? state.outputEnd) - this.#offset;

      if (lag <= 0 && finalOffset !== undefined) break;
      if (lag <= 0 && differ(this.#size, state)) await this.#announceSize(state);
      else if (lag <= 0 || this.#window.room === 0)
        await new Promise<void>((resolve) => (this.#wake = resolve));
      else if (lag > this.#maxLagBytes() && (offset === undefined || skip)) await this.#skipAhead();
      else await this.#sendNext();
    }

    const { status, exit_code, end_reason, signal } = this.run.info;
    await this.frames.end({ type: "exit", status, exit_code, end_reason, signal });
  }

  #maxLagBytes(): number {
    return performance.now() < this.#hurriedUntil ? LAG_BYTES.least : this.audience.maxLagBytes;
  }

  async #sendNext(): Promise<void> {
    const [from, maxBytes] = [this.#offset, Math.min(MAX_FRAME_BYTES, this.#window.room)];
    const chunks = this.query.times
      ? this.run.log().readByTime({ from, maxBytes })
      : this.audience.read(from, maxBytes);
    if (chunks.length === 0) await this.#announceGap(this.run.state.outputEnd, "dropped");
    await Promise.all(chunks.map((chunk) => this.#sendChunk(chunk)));
    // A write that the kernel takes at once never yields, and other sockets need their turn.
    if (this.#offset < this.run.state.outputEnd) await setImmediate();
  }

  #sendChunk(chunk: Chunk): Promise<void> {
    if (chunk.offset > this.#offset) void this.#announceGap(chunk.offset, "dropped");
    if (differ(this.#size, chunk)) void this.#announceSize(chunk);
    if (chunk.stream !== this.#stream) void this.frames.send({ type: "stream", name: chunk.stream });
    if (this.query.times) void this.frames.send({ type: "time", time: chunk.time });
    this.#stream = chunk.stream;
    this.#offset = endOf(chunk);
    this.#window.noteSent(chunk.offset, this.#offset);
    return this.frames.send(chunk.bytes);
  }

  async #skipAhead(): Promise<void> {
    const present = await this.#present();
    if (present.offset <= this.#offset) return this.#sendNext();
    void this.#announceGap(present.offset, "skipped");
    await this.#moveTo(present);
  }

  #present(): Promise<Position> {
    return presentOf(this.run, this.audience, this.query.replay);
  }

  async #moveTo(position: Position): Promise<void> {
    const { offset, snapshot } = position;
    this.#offset = offset;
    if (differ(this.#size, position)) await this.#announceSize(position);
    if (snapshot !== undefined) await this.frames.send({ type: "snapshot", data: snapshot, offset });
  }

  #announceGap(to: number, reason: "skipped" | "dropped"): Promise<void> {
    const from = this.#offset;
    this.#offset = to;
    return this.frames.send({ type: "gap", from, to, reason });
  }

  #announceSize({ cols, rows }: TerminalSize): Promise<void> {
    this.#size = { cols, rows };
    return this.frames.send({ type: "resize", cols, rows });
  }
}

function differ(a: TerminalSize, b: TerminalSize): boolean {
  return a.cols !== b.cols || a.rows !== b.rows;
}
