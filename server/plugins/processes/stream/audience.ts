import type { Chunk, LogReader, Selection } from "../../../output/log-reader";
import type { ScreenCapture } from "../../../output/screen";
import type { TrackedRun } from "../tracked-run";

/** How much is read from the log at once, and how much of that is sent at once. */
interface Portion {
  readBytes: number;
  frameBytes: number;
}

const KB = 1024;
const MB = KB * KB;
/** What one viewer may be behind, what all together may be, and the least that each is allowed. */
export const LAG_BYTES = { most: 4 * MB, together: 32 * MB, least: 256 * KB };
/** In a flood, viewers drift apart by as much as their sockets hold. One read is kept for each, up to this many. */
const MAX_KEPT_READS = 32;
const MAX_FRAME_BYTES = 256 * KB;
/** A terminal holds only about 12 KB, so its program stalls while a large frame has the server and the viewer busy. */
const LIVE: Portion = { readBytes: 64 * KB, frameBytes: 8 * KB };
const BULK: Portion = { readBytes: MAX_FRAME_BYTES, frameBytes: MAX_FRAME_BYTES };
const MAX_SPARE_BUFFERS = 4;

/** A new buffer for each frame of a flood brings on a full garbage collection every second. */
const spareBuffers: Buffer[] = [];

/** The viewers of one run. They mostly want the same bytes and the same screen at once, which are fetched once. */
export class Audience {
  static readonly #audiences = new Map<TrackedRun, Audience>();
  #size = 0;
  /** The latest reads, by the offset that was asked for. */
  readonly #reads = new Map<number, { chunks: Chunk[]; length: number }>();
  #log?: LogReader;
  #liveScreen?: Promise<ScreenCapture>;
  #finalScreen?: ScreenCapture;

  private constructor(
    private readonly run: TrackedRun,
    private readonly capture: () => Promise<ScreenCapture>,
  ) {}

  /** Each call needs a `leave`. */
  static join(run: TrackedRun, capture: () => Promise<ScreenCapture>): Audience {
    const audience = this.#audiences.get(run) ?? new Audience(run, capture);
    this.#audiences.set(run, audience);
    audience.#size += 1;
    return audience;
  }

  leave(): void {
    this.#size -= 1;
    if (this.#size === 0) Audience.#audiences.delete(this.run);
  }

  /** A viewer that wants the present, and is this far from it, is skipped ahead. A crowd takes longer to catch up. */
  get maxLagBytes(): number {
    return Math.min(LAG_BYTES.most, Math.max(LAG_BYTES.least, Math.floor(LAG_BYTES.together / this.#size)));
  }

  /** Large frames cost less, which matters to a crowd, to a viewer that is behind, and where a hub asks for each. */
  portionAt(offset: number, isRelayed: boolean): Portion {
    const { terminal, end, outputEnd } = this.run.state;
    const keepsUpAlone = this.#size === 1 && outputEnd - offset < LAG_BYTES.most / 2;
    return terminal && !end && keepsUpAlone && !isRelayed ? LIVE : BULK;
  }

  /** Lends `send` up to `maxBytes` until it is done, and nothing only if nothing from there on is kept. */
  async read(from: number, maxBytes: number, send: (chunks: Chunk[]) => Promise<void>): Promise<void> {
    const { echo } = this.run;
    if (echo?.offset === from && echo.bytes.length <= maxBytes) return send([echo]);
    if (this.#size > 1) return send(this.#readShared(from, maxBytes));
    const into = spareBuffers.pop() ?? Buffer.allocUnsafe(MAX_FRAME_BYTES);
    await send(this.#readLog({ from, maxBytes, into }));
    if (spareBuffers.length < MAX_SPARE_BUFFERS) spareBuffers.push(into);
  }

  #readShared(from: number, maxBytes: number): Chunk[] {
    const known = this.#reads.get(from);
    if (known && known.length <= maxBytes) return known.chunks;

    const chunks = this.#readLog({ from, maxBytes });
    const length = chunks.reduce((sum, { bytes }) => sum + bytes.length, 0);
    if (length > 0) this.#reads.set(from, { chunks, length });
    const kept = Math.min(MAX_KEPT_READS, this.#size);
    for (const oldest of this.#reads.keys()) if (this.#reads.size > kept) this.#reads.delete(oldest);
    return chunks;
  }

  /** Listing the log's segments takes longer than reading a frame, so a list is used for as long as it serves. */
  #readLog(selection: Selection & { from: number }): Chunk[] {
    const chunks = this.#log && selection.from < this.#log.end ? this.#log.read(selection) : [];
    if (chunks.length > 0) return chunks;
    this.#log = this.run.log();
    return this.#log.read(selection);
  }

  /** It may have been asked for a moment ago, and so be older than what the caller has already sent. */
  async screen(): Promise<ScreenCapture> {
    const { end, outputEnd } = this.run.state;
    if (this.#finalScreen?.offset === outputEnd) return this.#finalScreen;
    this.#liveScreen ??= this.capture().finally(() => (this.#liveScreen = undefined));
    const screen = await this.#liveScreen;
    if (end) this.#finalScreen = screen;
    return screen;
  }
}
