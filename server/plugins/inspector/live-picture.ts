import { createHash } from "node:crypto";
import pTimeout from "p-timeout";
import { unless } from "./failures";
import type { InspectedPage } from "./page";
import type { Size } from "./schemas";

const JPEG = { format: "jpeg", quality: 80 } as const;
const FIRST_FRAME_MS = 1500;

export interface LiveFrame extends Size {
  /** Base64. */
  jpeg: string;
  digest: string;
}

const pictures = new WeakMap<InspectedPage, LivePicture>();

export function livePictureOf(inspected: InspectedPage): LivePicture {
  const picture = pictures.get(inspected) ?? new LivePicture(inspected);
  pictures.set(inspected, picture);
  return picture;
}

/**
 * Chromium casts a frame when casting starts, and then one whenever the page repaints. It casts only while a
 * call waits, so a slow viewer is sent fewer frames, and a page that nobody watches costs nothing.
 */
class LivePicture {
  #latest?: LiveFrame;
  /** Outlasts the watchers, since a page that a dialog has stopped casts nothing. */
  #last?: LiveFrame;
  #watchers = 0;

  constructor(private readonly inspected: InspectedPage) {
    const { session, changes } = inspected;
    session.on("Page.screencastFrame", ({ data, metadata, sessionId }) => {
      session.send("Page.screencastFrameAck", { sessionId }).catch(() => {});
      if (this.#watchers === 0) return;
      this.#latest = frameOf(data, { width: metadata.deviceWidth, height: metadata.deviceHeight });
      changes.emit("change");
    });
  }

  /** Makes sure of a frame to show behind a dialog. */
  async prime(signal: AbortSignal): Promise<void> {
    if (!this.#last && !this.#latest) await this.next(() => true, 0, signal);
  }

  /** The current frame, once `isNews` says so or `waitMs` have passed. */
  async next(isNews: (frame: LiveFrame) => boolean, waitMs: number, signal: AbortSignal): Promise<LiveFrame> {
    const { session } = this.inspected;
    this.#watchers += 1;
    try {
      if (this.#watchers === 1) session.send("Page.startScreencast", JPEG).catch(() => {});
      // A tab in the background casts nothing, and a page that hangs is found out here.
      const first = (await this.#until(() => true, FIRST_FRAME_MS, signal)) ?? (await this.#still(signal));
      if (isNews(first)) return first;
      return (await this.#until(isNews, waitMs, signal)) ?? this.#latest ?? first;
    } finally {
      this.#watchers -= 1;
      if (this.#watchers === 0) {
        this.#last = this.#latest ?? this.#last;
        this.#latest = undefined;
        session.send("Page.stopScreencast").catch(() => {});
      }
    }
  }

  async #until(
    passes: (frame: LiveFrame) => boolean,
    ms: number,
    signal: AbortSignal,
  ): Promise<LiveFrame | undefined> {
    const { changes, dialogs, ended } = this.inspected;
    let check = (): void => {};
    const passed = new Promise<LiveFrame>((resolve) => {
      check = () => {
        const frame = this.#latest ?? (dialogs.held && this.#last);
        if (frame && passes(frame)) resolve(frame);
      };
    });
    changes.on("change", check);
    check();
    try {
      // A caller may ask for no wait, and p-timeout refuses 0.
      return await unless(ended, pTimeout(passed, { milliseconds: Math.max(1, ms), message: false, signal }));
    } finally {
      changes.off("change", check);
    }
  }

  #still(signal: AbortSignal): Promise<LiveFrame> {
    const { session, page } = this.inspected;
    return this.inspected.run(signal, async () => {
      const size = await page.evaluate(() => ({ width: innerWidth, height: innerHeight }));
      this.#latest = frameOf((await session.send("Page.captureScreenshot", JPEG)).data, size);
      return this.#latest;
    });
  }
}

function frameOf(jpeg: string, size: Size): LiveFrame {
  return { jpeg, ...size, digest: createHash("sha256").update(jpeg).digest("hex").slice(0, 16) };
}
