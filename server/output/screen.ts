import serializeAddon from "@xterm/addon-serialize";
import unicodeAddon from "@xterm/addon-unicode11";
import headless, { type Terminal } from "@xterm/headless";
import { limitCounts } from "../../shared/limit-counts";
import type { TerminalSize } from "./format";
import { SequenceLimit } from "./sequence-limit";

export type ScreenFormat = "ansi" | "text";

export interface ScreenCapture extends TerminalSize {
  data: string;
  /** The offset that the screen is drawn up to. */
  offset: number;
}

const LINK_SEQUENCE = 8;
const CURSOR_VISIBLE_MODE = 25;
const MOUSE_ENCODING_MODES = new Set([1005, 1006, 1015, 1016]);
// xterm lets other work run only between writes, and some sequences cost thousands of times their size.
const SLICE_LENGTH = 1024;
/** Sequences that save the cursor, change tab stops or choose line drawing. No capture shows what they did. */
const HIDDEN_STATE = {
  escapes: [
    { final: "7" },
    { final: "H" },
    { intermediates: "(", final: "0" },
    { intermediates: ")", final: "0" },
  ],
  controls: [{ final: "s" }, { final: "g" }],
  modes: new Set([1048, 1049]),
};

const PARSER_GROUND_STATE = 0;

/** xterm's private core. The serializer leaves this state out, and a full-screen program sets it only once. */
interface Core {
  buffer: { scrollTop: number; scrollBottom: number };
  coreService: { isCursorHidden: boolean };
  _inputHandler: { _parser: { currentState: number } };
}

/** A terminal with no display, which can say what it shows. */
export class Screen {
  readonly #terminal: Terminal;
  readonly #serializer = new serializeAddon.SerializeAddon();
  // xterm's own decoder loses a character that is split after a 0x80 byte.
  readonly #decoder = new TextDecoder();
  readonly #limit = new SequenceLimit();
  readonly #core: Core;
  /** xterm knows only some of the encodings, and a viewer's own terminal may know the rest. */
  #mouseEncoding?: number;
  #hasHiddenState = false;

  constructor(size: TerminalSize, options: { scrollback: number; convertEol?: boolean }) {
    const { cols, rows } = size;
    this.#terminal = new headless.Terminal({
      cols,
      rows,
      ...options,
      allowProposedApi: true,
      logLevel: "off",
    });
    ({ _core: this.#core } = this.#terminal as unknown as { _core: Core });
    this.#terminal.loadAddon(this.#serializer);
    this.#terminal.loadAddon(new unicodeAddon.Unicode11Addon());
    this.#terminal.unicode.activeVersion = "11";
    this.#trackUnserializedState();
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
        resolve({ data: format === "ansi" ? this.#asAnsi() : this.#asText(), offset, cols, rows });
      });
    });
  }

  /** What would make a new screen of this size go on as this one does, unless it has state that a capture lacks. */
  replica(): string | undefined {
    const { type, cursorX } = this.#terminal.buffer.active;
    const isAboutToWrap = cursorX >= this.#terminal.cols;
    const { originMode, wraparoundMode } = this.#terminal.modes;
    const hasOddMode = !wraparoundMode || originMode || this.#terminal.options.convertEol;
    const {
      _inputHandler: { _parser: parser },
    } = this.#core;
    if (type !== "normal" || hasOddMode || this.#hasHiddenState) return undefined;
    if (isAboutToWrap || parser.currentState !== PARSER_GROUND_STATE) return undefined;
    return this.#wrapsAtGap() || this.#overhangsEdge() ? undefined : this.#asAnsi();
  }

  /** Captures that were already asked for still arrive. */
  dispose(): void {
    this.#terminal.write("", () => setImmediate(() => this.#terminal.dispose()));
  }

  /** The serializer forces such a wrap with dashes, and does not always erase them. */
  #wrapsAtGap(): boolean {
    const buffer = this.#terminal.buffer.active;
    const isGap = (row: number, column: number): boolean => {
      const cell = buffer.getLine(row)?.getCell(column);
      return cell?.getChars() === "" && cell.getWidth() > 0;
    };
    for (let row = 1; row < buffer.length; row += 1) {
      if (buffer.getLine(row)?.isWrapped && (isGap(row - 1, this.#terminal.cols - 1) || isGap(row, 0)))
        return true;
    }
    return false;
  }

  /** A resize does not reflow the cursor's line, and may cut a wide character there. Written again, it would wrap. */
  #overhangsEdge(): boolean {
    const buffer = this.#terminal.buffer.active;
    for (let row = 0; row < buffer.length; row += 1) {
      if (
        buffer
          .getLine(row)
          ?.getCell(this.#terminal.cols - 1)
          ?.getWidth() === 2
      )
        return true;
    }
    return false;
  }

  #asText(): string {
    const buffer = this.#terminal.buffer.active;
    const lines = Array.from({ length: this.#terminal.rows }, (_, row) =>
      (buffer.getLine(buffer.baseY + row)?.translateToString(true) ?? "").trimEnd(),
    );
    return lines.join("\n").trimEnd();
  }

  #asAnsi(): string {
    const { cursorX, cursorY } = this.#terminal.buffer.active;
    const isAboutToWrap = cursorX >= this.#terminal.cols;
    const { scrollTop, scrollBottom } = this.#core.buffer;
    const hasRegion = scrollTop > 0 || scrollBottom < this.#terminal.rows - 1;
    return [
      this.#serializer.serialize(),
      hasRegion ? `\x1b[${scrollTop + 1};${scrollBottom + 1}r` : "",
      // Setting the region sends the cursor home, and after a full line the serializer puts it a column short.
      hasRegion || !isAboutToWrap ? `\x1b[${cursorY + 1};${cursorX + 1}H` : "",
      this.#mouseEncoding ? `\x1b[?${this.#mouseEncoding}h` : "",
      this.#core.coreService.isCursorHidden ? `\x1b[?${CURSOR_VISIBLE_MODE}l` : "",
    ].join("");
  }

  /** Each handler returns false, which lets the terminal handle the sequence as well. */
  #trackUnserializedState(): void {
    const { parser } = this.#terminal;
    const setModes = (enabled: boolean) => (modes: (number | number[])[]) => {
      for (const mode of modes.flat()) {
        if (MOUSE_ENCODING_MODES.has(mode)) this.#mouseEncoding = enabled ? mode : undefined;
        if (HIDDEN_STATE.modes.has(mode)) this.#hasHiddenState = true;
      }
      return false;
    };
    parser.registerCsiHandler({ prefix: "?", final: "h" }, setModes(true));
    parser.registerCsiHandler({ prefix: "?", final: "l" }, setModes(false));
    parser.registerEscHandler({ final: "c" }, () => {
      this.#mouseEncoding = undefined;
      return false;
    });
    const noteHiddenState = (): boolean => {
      this.#hasHiddenState = true;
      return false;
    };
    for (const id of HIDDEN_STATE.escapes) parser.registerEscHandler(id, noteHiddenState);
    for (const id of HIDDEN_STATE.controls) parser.registerCsiHandler(id, noteHiddenState);
  }
}
