import { setImmediate, setTimeout } from "node:timers/promises";
import type { WebSocket } from "ws";
import type { PortholeError } from "../../../kernel/errors";
import type { CallContext } from "../../../kernel/tool";
import type { StreamName, TerminalSize } from "../../../output/format";
import { type Chunk, endOf, type LogReader } from "../../../output/log-reader";
import { lastChunks } from "../../../output/pages";
import { giveWayMs, MIN_FLOOD_BYTES, noteKey } from "../../../output/typing";
import type { TrackedRun } from "../tracked-run";
import { type Audience, LAG_BYTES } from "./audience";
import type { PresenceFrame, ServerFrame, StreamQuery } from "./frames";

const NORMAL_CLOSURE = 1000;
const CTRL_C = 0x03;
const HURRY_MS = 1000;

/** Where a viewer picks up, and the screen that it must be shown first. */
interface Position extends TerminalSize {
  offset: number;
  snapshot?: string;
}

/**
 * One socket's place in a run's log. It pulls, and is never pushed to: however slowly the peer reads, this
 * holds one frame, and the process never notices.
 */
export class Viewer {
  #offset = 0;
  #stream: StreamName = "stdout";
  #size: TerminalSize = { cols: 0, rows: 0 };
  /** Sent and not yet acknowledged, oldest first. A gap takes none of the window. */
  readonly #unacknowledged: { from: number; to: number }[] = [];
  /** Ends the wait for output or an acknowledgement. */
  #wake = (): void => {};
  /** Only the latest is worth sending, so a peer that is not reading holds one. */
  #presence?: PresenceFrame;
  #isQuiet = true;
  #hasEnded = false;
  #hurriedUntil = 0;

  constructor(
    private readonly socket: WebSocket,
    private readonly run: TrackedRun,
    private readonly query: StreamQuery,
    private readonly audience: Audience,
    private readonly context: Pick<CallContext, "signal" | "host">,
  ) {}

  /** Sends the output until the run has ended and all of it is out. */
  async follow(): Promise<void> {
    // Listening anew for each wait would be a good part of a key's echo.
    const wake = (): void => this.#wake();
    const stopListening = this.run.onChange(wake);
    this.context.signal.addEventListener("abort", wake);
    await this.#sendAll().finally(stopListening);
  }

  async #sendAll(): Promise<void> {
    const { offset, skip, leftovers } = this.query;
    const { signal: closed } = this.context;
    const start = offset === undefined ? await this.#present() : this.#positionAt(this.run.log(), offset);
    this.#size = start;
    void this.#send({ type: "hello", offset: start.offset, cols: start.cols, rows: start.rows });
    void this.#sendPresence();
    await this.#moveTo(start);

    let finalOffset: number | undefined;
    for (;;) {
      closed.throwIfAborted();
      const { state } = this.run;
      // Leftovers may print for ever, so the output that belongs before `exit` is fixed once.
      if (state.end && (state.outputClosed || !leftovers)) finalOffset ??= state.outputEnd;
      const lag = (finalOffset ?? state.outputEnd) - this.#offset;
      const waitMs = lag < MIN_FLOOD_BYTES ? 0 : giveWayMs(this.run);

      if (lag <= 0 && finalOffset !== undefined) break;
      if (lag <= 0 && differ(this.#size, state)) await this.#announceSize(state);
      else if (lag <= 0 || this.#room() === 0) await new Promise<void>((resolve) => (this.#wake = resolve));
      else if (waitMs > 0) await setTimeout(waitMs);
      else if (lag > this.#maxLagBytes() && (offset === undefined || skip)) await this.#skipAhead();
      else await this.#sendNext();
    }

    const { status, exit_code, end_reason, signal } = this.run.info;
    this.#hasEnded = true;
    await this.#send({ type: "exit", status, exit_code, end_reason, signal });
    this.socket.close(NORMAL_CLOSURE);
  }

  acknowledge(offset: number): void {
    const pending = this.#unacknowledged;
    while (pending[0] && pending[0].to <= offset) pending.shift();
    if (pending[0]) pending[0].from = Math.max(pending[0].from, offset);
    this.#wake();
  }

  /** Whoever presses Ctrl-C in a flood wants to see it act, and not the flood's last megabytes first. */
  noteInput(keys: Buffer): void {
    noteKey(this.run);
    if (keys.includes(CTRL_C)) this.#hurriedUntil = performance.now() + HURRY_MS;
  }

  tell(presence: PresenceFrame): void {
    this.#presence = presence;
    if (!this.#isQuiet) void this.#sendPresence();
  }

  refuse({ code, message }: PortholeError): Promise<void> {
    return this.#send({ type: "error", code, message });
  }

  /** Nothing is sent before `hello`, while another is on its way, or after `exit`. */
  async #sendPresence(): Promise<void> {
    this.#isQuiet = true;
    for (let frame = this.#presence; frame && !this.#hasEnded; frame = this.#presence) {
      this.#presence = undefined;
      await this.#send(frame);
    }
    this.#isQuiet = false;
  }

  #maxLagBytes(): number {
    return performance.now() < this.#hurriedUntil ? LAG_BYTES.least : this.audience.maxLagBytes;
  }

  #room(): number {
    const inFlight = this.#unacknowledged.reduce((sum, { from, to }) => sum + to - from, 0);
    return (this.query.window ?? Infinity) - inFlight;
  }

  async #sendNext(): Promise<void> {
    const { readBytes, frameBytes } = this.audience.portionAt(this.#offset, this.context.host !== undefined);
    await this.audience.read(this.#offset, Math.min(readBytes, this.#room()), async (chunks) => {
      let flushed = chunks.length === 0 ? this.#announceGap(this.run.state.outputEnd, "dropped") : undefined;
      for (const chunk of chunks) {
        for (let at = 0; at < chunk.bytes.length; at += frameBytes) {
          if (at > 0) await flushed?.then(() => this.#letOthersGo());
          flushed = this.#sendChunk(partOf(chunk, at, frameBytes));
        }
      }
      await flushed;
    });
    if (this.#offset < this.run.state.outputEnd) await this.#letOthersGo();
  }

  /** A write that the kernel takes at once never yields, and other sockets need their turn. */
  async #letOthersGo(): Promise<void> {
    await setImmediate();
    const waitMs = giveWayMs(this.run);
    if (waitMs > 0) await setTimeout(waitMs);
  }

  #sendChunk(chunk: Chunk): Promise<void> {
    if (chunk.offset > this.#offset) void this.#announceGap(chunk.offset, "dropped");
    if (differ(this.#size, chunk)) void this.#announceSize(chunk);
    if (chunk.stream !== this.#stream) void this.#send({ type: "stream", name: chunk.stream });
    this.#stream = chunk.stream;
    this.#offset = endOf(chunk);

    if (this.query.window !== undefined) {
      const last = this.#unacknowledged.at(-1);
      if (last?.to === chunk.offset) last.to = this.#offset;
      else this.#unacknowledged.push({ from: chunk.offset, to: this.#offset });
    }
    return this.#send(chunk.bytes);
  }

  async #skipAhead(): Promise<void> {
    const present = await this.#present();
    if (present.offset <= this.#offset) return this.#sendNext();
    void this.#announceGap(present.offset, "skipped");
    await this.#moveTo(present);
  }

  /** The latest place from which a viewer can be shown the right screen. */
  async #present(): Promise<Position> {
    const maxBytes = Math.min(Math.floor(this.audience.maxLagBytes / 4), this.query.replay ?? 0);
    const log = this.run.log();
    // A terminal's screen depends on all that came before. Lines on a pipe do not.
    if (maxBytes > 0 && (!this.run.state.terminal || (log.start === 0 && log.end <= maxBytes))) {
      return this.#positionAt(log, lastChunks(log, { maxBytes }).chunks[0]?.offset ?? 0);
    }
    const { data, ...position } = await this.audience.screen();
    return { ...position, snapshot: data };
  }

  #positionAt(log: LogReader, offset: number): Position {
    const { cols, rows } = log.read({ from: offset, maxBytes: 1 })[0] ?? this.run.state;
    return { offset, cols, rows };
  }

  async #moveTo(position: Position): Promise<void> {
    const { offset, snapshot } = position;
    this.#offset = offset;
    if (differ(this.#size, position)) await this.#announceSize(position);
    if (snapshot !== undefined) await this.#send({ type: "snapshot", data: snapshot, offset });
  }

  #announceGap(to: number, reason: "skipped" | "dropped"): Promise<void> {
    const from = this.#offset;
    this.#offset = to;
    return this.#send({ type: "gap", from, to, reason });
  }

  #announceSize({ cols, rows }: TerminalSize): Promise<void> {
    this.#size = { cols, rows };
    return this.#send({ type: "resize", cols, rows });
  }

  /** Resolves when the frame has left this process, or the socket has failed and is about to abort its context. */
  #send(frame: ServerFrame | Buffer): Promise<void> {
    return new Promise((resolve) => {
      this.socket.send(Buffer.isBuffer(frame) ? frame : JSON.stringify(frame), (error) => {
        if (error) this.socket.terminate();
        resolve();
      });
    });
  }
}

function differ(a: TerminalSize, b: TerminalSize): boolean {
  return a.cols !== b.cols || a.rows !== b.rows;
}

function partOf(chunk: Chunk, from: number, maxBytes: number): Chunk {
  if (chunk.bytes.length <= maxBytes) return chunk;
  return { ...chunk, offset: chunk.offset + from, bytes: chunk.bytes.subarray(from, from + maxBytes) };
}
