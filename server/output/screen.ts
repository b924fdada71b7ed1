import unicodeAddon from "@xterm/addon-unicode11";
import headless, { type Terminal } from "@xterm/headless";
import { limitCounts } from "../../shared/limit-counts";
import type { TerminalSize } from "./format";
import { SequenceLimit } from "./sequence-limit";
import { snapshotOf } from "./snapshot";

export type ScreenFormat = "ansi" | "text";

export interface ScreenCapture extends TerminalSize {
  data: string;
  /** The offset that the screen is drawn up to. */
  offset: number;
}

const LINK_SEQUENCE = 8;
const MOUSE_ENCODING_MODES = new Set([1005, 1006, 1015, 1016]);
// xterm lets other work run only between writes, and some sequences cost thousands of times their size.
const SLICE_LENGTH = 1024;

/** A terminal with no display, which can say what it shows. */
export class Screen {
  readonly #terminal: Terminal;
  // xterm's own decoder loses a character that is split after a 0x80 byte.
  readonly #decoder = new TextDecoder();
  readonly #limit = new SequenceLimit();
  /** xterm knows only some of the encodings, and a viewer's own terminal may know the rest. */
  #mouseEncoding?: number;

  constructor(size: TerminalSize, options: { scrollback: number; convertEol?: boolean }) {
    const { cols, rows } = size;
    this.#terminal = new headless.Terminal({
      cols,
      rows,
      ...options,
      allowProposedApi: true,
      logLevel: "off",
    });
    this.#terminal.loadAddon(new unicodeAddon.Unicode11Addon());
    this.#terminal.unicode.activeVersion = "11";
    this.#trackMouseEncoding();
    limitCounts(this.#terminal);
    // xterm keeps each link until its line scrolls away, which a progress line never does. No capture has links.
    this.#terminal.parser.registerOscHandler(LINK_SEQUENCE, () => true);
  }

  /** Calls back with the terminal's answers to queries, such as where the cursor is. */
  onReply(listener: (reply: string) => void): void {
    this.#terminal.onData(listener);
  }

  write(bytes: Uint8Array): void {
    const text = this.#limit.pass(this.#decoder.decode(bytes, { stream: true }));
    for (let start = 0; start < text.length; start += SLICE_LENGTH)
      this.#terminal.write(text.slice(start, start + SLICE_LENGTH));
  }

  /** Calls back once what was written before this call has been drawn. */
  whenDrawn(listener: () => void): void {
    this.#terminal.write("", listener);
  }

  /** Takes effect after what was written before it. */
  resize({ cols, rows }: TerminalSize): void {
    this.#terminal.write("", () => this.#terminal.resize(cols, rows));
  }

  /** The screen after what was written before this call, and nothing that is written later. */
  capture(format: ScreenFormat, offset: number): Promise<ScreenCapture> {
    return new Promise((resolve) => {
      this.#terminal.write("", () => {
        const { cols, rows } = this.#terminal;
        const data = format === "ansi" ? snapshotOf(this.#terminal, this.#mouseEncoding) : this.#asText();
        resolve({ data, offset, cols, rows });
      });
    });
  }

  /** Captures that were already asked for still arrive. */
  dispose(): void {
    this.#terminal.write("", () => setImmediate(() => this.#terminal.dispose()));
  }

  #asText(): string {
    const buffer = this.#terminal.buffer.active;
    const lines = Array.from({ length: this.#terminal.rows }, (_, row) =>
      (buffer.getLine(buffer.baseY + row)?.translateToString(true) ?? "").trimEnd(),
    );
    return lines.join("\n").trimEnd();
  }

  /** Each handler returns false, which lets the terminal handle the sequence as well. */
  #trackMouseEncoding(): void {
    const { parser } = this.#terminal;
    const setModes = (enabled: boolean) => (modes: (number | number[])[]) => {
      for (const mode of modes.flat()) {
        if (MOUSE_ENCODING_MODES.has(mode)) this.#mouseEncoding = enabled ? mode : undefined;
      }
      return false;
    };
    parser.registerCsiHandler({ prefix: "?", final: "h" }, setModes(true));
    parser.registerCsiHandler({ prefix: "?", final: "l" }, setModes(false));
    parser.registerEscHandler({ final: "c" }, () => {
      this.#mouseEncoding = undefined;
      return false;
    });
  }
}
