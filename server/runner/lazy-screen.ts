import type { TerminalSize } from "../output/format";
import type { ScreenCapture, ScreenFormat } from "../output/screen";
import { LiveScreen } from "./live-screen";

const MAX_HELD_BYTES = 64 * 1024;
/** Anything but colours, erasing and moving the cursor may be a query, which needs its answer at once. */
// oxlint-disable-next-line no-control-regex
const MAY_ASK = /\x1b(?!\[[\d;]*[mA-HJK])|\x9b/;

/** A live screen takes up to half a megabyte, so none is made while a run has printed little and nobody looks. */
export class LazyScreen {
  #screen?: LiveScreen;
  /** As Latin-1, because small buffers would each keep a larger pool alive. */
  #held = "";

  constructor(
    private readonly initialSize: TerminalSize,
    private readonly onReply: (reply: string) => void,
  ) {}

  write(bytes: Buffer): void {
    if (!this.#screen && this.#held.length + bytes.length <= MAX_HELD_BYTES) {
      const text = bytes.toString("latin1");
      if (!MAY_ASK.test(text)) return void (this.#held += text);
    }
    this.#live().write(bytes);
  }

  resize(size: TerminalSize): void {
    this.#live().resize(size);
  }

  capture(format: ScreenFormat, end: number): Promise<ScreenCapture> {
    return this.#live().capture(format, end);
  }

  dispose(): void {
    this.#screen?.dispose();
  }

  #live(): LiveScreen {
    if (this.#screen) return this.#screen;
    this.#screen = new LiveScreen(this.initialSize, this.onReply);
    this.#screen.write(Buffer.from(this.#held, "latin1"));
    this.#held = "";
    return this.#screen;
  }
}
