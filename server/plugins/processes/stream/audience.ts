import { LRUCache } from "lru-cache";
import type { Chunk } from "../../../output/log-reader";
import type { ScreenCapture } from "../../../output/screen";
import type { TrackedRun } from "../tracked-run";

const KB = 1024;
const MB = KB * KB;
/** What one viewer may be behind, what all together may be, and the least that each is allowed. */
export const LAG_BYTES = { most: 4 * MB, together: 32 * MB, least: 256 * KB };

/** The latest reads for runs with several viewers, which in a flood drift apart by as much as their sockets hold. */
const sharedReads = new LRUCache<string, { chunks: Chunk[]; length: number }>({ max: 64 });

/** The viewers of one run. They mostly want the same bytes and the same screen at once, which are fetched once. */
export class Audience {
  static readonly #audiences = new Map<TrackedRun, Audience>();
  #size = 0;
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

  /** Up to `maxBytes`, and nothing only if nothing from there on is kept. */
  read(from: number, maxBytes: number): Chunk[] {
    if (this.#size === 1) return this.run.log().read({ from, maxBytes });
    const key = `${this.run.id} ${from}`;
    const known = sharedReads.get(key);
    if (known && known.length <= maxBytes) return known.chunks;

    const chunks = this.run.log().read({ from, maxBytes });
    const length = chunks.reduce((sum, { bytes }) => sum + bytes.length, 0);
    if (length > 0) sharedReads.set(key, { chunks, length });
    return chunks;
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
