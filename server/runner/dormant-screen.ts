import type { TerminalSize } from "../output/format";
import type { ScreenCapture, ScreenFormat } from "../output/screen";
import { LiveScreen } from "./live-screen";

const MAX_HELD_BYTES = 16 * 1024;
/** Anything but colours, erasing and moving the cursor may be a query, which needs its answer at once. */
// oxlint-disable-next-line no-control-regex
const MAY_ASK = /\x1b(?!\[[\d;]*[mA-HJK])|\x9b/;
/** Waking and resting take milliseconds, so a screen that is soon needed again stays awake ever longer. */
const AWAKE_MS = { least: 500, most: 10 * 60_000 };
const WORTHWHILE_REST_MS = 30_000;

/**
 * A live screen takes a quarter of a megabyte. While none is needed, what would rebuild it is kept instead, with
 * the little that was printed since.
 */
export class DormantScreen {
  #screen?: LiveScreen;
  #replica = "";
  /** As Latin-1, because small buffers would each keep a larger pool alive. */
  #held = "";
  #uses = 0;
  #awakeMs = AWAKE_MS.least;
  #restingSince = -Infinity;
  #nextRest?: NodeJS.Timeout;

  constructor(
    private size: TerminalSize,
    private readonly onReply: (reply: string) => void,
  ) {}

  write(bytes: Buffer): void {
    if (!this.#screen && this.#held.length + bytes.length <= MAX_HELD_BYTES) {
      const text = bytes.toString("latin1");
      if (!MAY_ASK.test(text)) return void (this.#held += text);
    }
    this.#woken().write(bytes);
  }

  resize(size: TerminalSize): void {
    this.#woken().resize(size);
    this.size = size;
  }

  capture(format: ScreenFormat, end: number): Promise<ScreenCapture> {
    return this.#woken().capture(format, end);
  }

  dispose(): void {
    clearTimeout(this.#nextRest);
    this.#screen?.dispose();
    this.#screen = undefined;
  }

  #woken(): LiveScreen {
    this.#uses += 1;
    if (this.#screen) return this.#screen;
    this.#screen = new LiveScreen(this.size, this.onReply);
    this.#screen.write(Buffer.concat([Buffer.from(this.#replica), Buffer.from(this.#held, "latin1")]));
    this.#replica = "";
    this.#held = "";
    if (performance.now() - this.#restingSince < WORTHWHILE_REST_MS) this.#restLater();
    else this.#restAfter(AWAKE_MS.least);
    return this.#screen;
  }

  #restLater(): void {
    this.#restAfter(Math.min(AWAKE_MS.most, 2 * this.#awakeMs));
  }

  #restAfter(delayMs: number): void {
    this.#awakeMs = delayMs;
    this.#nextRest = setTimeout(() => this.#rest(), delayMs);
  }

  #rest(): void {
    const uses = this.#uses;
    this.#screen?.replicate((replica) => {
      if (!this.#screen) return;
      if (replica === undefined || this.#uses !== uses) return this.#restLater();
      this.dispose();
      this.#replica = replica;
      this.#restingSince = performance.now();
    });
  }
}
