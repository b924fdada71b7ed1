import { unfinishedText } from "../output/boundaries";
import type { TerminalSize } from "../output/format";
import { Screen, type ScreenCapture, type ScreenFormat } from "../output/screen";
import { UnparsedOutput, KEPT_BYTES, MAX_UNPARSED_BYTES } from "./unparsed-output";

const SCROLLBACK_LINES = 200;
// Parsing all of a flood would cut throughput to a third, and only its end stays on the screen.
const BUDGET_BYTES = KEPT_BYTES;
const BUDGET_INTERVAL_MS = 50;

/** The screen of a live terminal, kept up to date at a bounded cost. It alone answers the program's queries. */
export class LiveScreen {
  readonly #screen: Screen;
  #unparsed?: UnparsedOutput;
  #spentBytes = 0;
  #bytesInInterval = 0;
  #interval?: NodeJS.Timeout;
  /** The start of a character or sequence, if what was parsed stops in the middle of one. */
  #unfinished: Buffer = Buffer.alloc(0);

  constructor(size: TerminalSize, onReply: (reply: string) => void) {
    this.#screen = new Screen(size, { scrollback: SCROLLBACK_LINES });
    this.#screen.onReply(onReply);
  }

  /** `bytes` is copied, and is at most 64 KB. */
  write(bytes: Buffer): void {
    this.#bytesInInterval += bytes.length;
    if (this.#spentBytes < BUDGET_BYTES) return this.#parse(Buffer.from(bytes));
    this.#unparsed ??= new UnparsedOutput(this.#unfinished);
    this.#unparsed.add(bytes);
  }

  resize(size: TerminalSize): void {
    this.#catchUp();
    this.#screen.resize(size);
  }

  /** `end` is the offset after the last byte written. */
  capture(format: ScreenFormat, end: number): Promise<ScreenCapture> {
    this.#catchUp();
    // A viewer goes on from the capture's offset, so it must get the whole of an unfinished sequence.
    return this.#screen.capture(format, end - this.#unfinished.length);
  }

  dispose(): void {
    clearTimeout(this.#interval);
    this.#unparsed = undefined;
    this.#screen.dispose();
  }

  #parse(bytes: Buffer): void {
    this.#screen.write(bytes);
    const latest = this.#unfinished.length > 0 ? Buffer.concat([this.#unfinished, bytes]) : bytes;
    this.#unfinished = Buffer.from(latest.subarray(latest.length - unfinishedText(latest)));
    this.#spentBytes += bytes.length;
    // Output that is slow to draw must wait where it is bounded, and not in xterm's queue.
    this.#interval ??= setTimeout(
      () => this.#screen.whenDrawn(() => this.#renewBudget()),
      BUDGET_INTERVAL_MS,
    );
  }

  #renewBudget(): void {
    const flooding = this.#unparsed?.hasSkipped && this.#bytesInInterval > MAX_UNPARSED_BYTES;
    this.#bytesInInterval = 0;
    // While a flood lasts, its end is about to be skipped as well, and parsing it would stall the program.
    if (flooding && !this.#unparsed?.hasSkippedQuery) return void this.#interval?.refresh();

    this.#interval = undefined;
    this.#spentBytes = 0;
    this.#catchUp();
  }

  #catchUp(): void {
    if (this.#unparsed) this.#parse(this.#unparsed.contents());
    this.#unparsed = undefined;
  }
}
