import { setTimeout as delay } from "node:timers/promises";
import pTimeout from "p-timeout";
import type { Bounds, View } from "../inspector/plugin";
import type { Jvm } from "../jvm/plugin";
import { layoutOf, paint } from "./camera";

const MAX_SIDE = 2560;
const LOOK_MS = 50;
/** Each picture is painted on the UI thread, so a pause is several times as long as the painting was. */
const PAUSE_FACTOR = 4;
const MIN_PAUSE_MS = 100;
/** The pause grows to this while nothing changes. */
const IDLE_PAUSE_MS = 1000;

interface Frame {
  area: Bounds;
  digest: string;
  png: string;
}

/** Swing does not tell when it repaints, so pictures are compared. All watchers share them, and none is taken unless one waits. */
export class LivePicture {
  #latest?: Frame;
  #taking?: Promise<Frame>;
  #dueTime = 0;
  #changeTime = 0;

  constructor(private readonly jvm: Jvm) {}

  /** After an action, the next picture is taken at once. */
  expectChange(): void {
    this.#dueTime = 0;
    this.#changeTime = performance.now();
  }

  async next(after: string, waitMs: number, signal: AbortSignal): Promise<View> {
    const deadline = performance.now() + waitMs;
    for (;;) {
      const { area, digest, png } = await pTimeout(this.#current(), { milliseconds: Infinity, signal });
      const version = [digest, area.x, area.y, area.width, area.height].join(".");
      if (version !== after || performance.now() >= deadline) {
        const picture = after.startsWith(digest) ? undefined : { data: png, mimeType: "image/png" };
        return { ...area, version, console_sequence: 0, picture };
      }
      await delay(LOOK_MS, undefined, { signal });
    }
  }

  async #current(): Promise<Frame> {
    this.jvm.ended.throwIfAborted();
    if (this.#latest && performance.now() < this.#dueTime) return this.#latest;
    return (this.#taking ??= this.#take().finally(() => (this.#taking = undefined)));
  }

  async #take(): Promise<Frame> {
    const start = performance.now();
    const area = (await layoutOf(this.jvm)).all_frames;
    const scale = Math.min(1, MAX_SIDE / Math.max(area.width, area.height));
    const { digest, png } = await paint(this.jvm, { area }, { scale, known_digest: this.#latest?.digest });
    const now = performance.now();
    const wasOvertaken = this.#changeTime > start;
    if (png) this.#changeTime = now;
    // A picture that waited for a frozen UI thread says nothing of how long painting takes.
    const pause = Math.max(
      MIN_PAUSE_MS,
      PAUSE_FACTOR * Math.min(now - start, IDLE_PAUSE_MS),
      Math.min((now - this.#changeTime) / 2, IDLE_PAUSE_MS),
    );
    this.#dueTime = wasOvertaken ? 0 : now + pause;
    this.#latest = { area, digest, png: png ?? this.#latest?.png ?? "" };
    return this.#latest;
  }
}
