import { FitAddon } from "@xterm/addon-fit";
import type { Terminal } from "@xterm/xterm";
import type { PresenceFrame, ServerFrame } from "@/server/plugins/processes/stream/frames";
import type { Client } from "../api/client";
import { formatBytes } from "../ui/format";
import { createTerminal, SCROLLBACK_LINES } from "./create-terminal";
import { LocalEcho } from "./echo/local-echo";
import { followCursor } from "./follow-cursor";
import { leaveStream, takeStream } from "./idle-streams";
import { Keyboard, otherHolder } from "./keyboard";
import { createPipeDecoder, createPtyDecoder, type OutputDecoder } from "./output-decoder";
import type { OutputStream } from "./output-stream";
import { markStderr } from "./stderr-marks";
import { onUserInput } from "./user-input";

/** Abandons any unfinished sequence, then resets everything. */
const RESET = "\x18\x1bc\x1b[?25h";
const HIDE_CURSOR = "\x1b[?25l";
const STOP_MOUSE_REPORTS = "\x1b[?1000l";
const MAX_DIMENSION = 1000;
/** Dragging a divider would otherwise make the program redraw at every pixel. */
const RESIZE_PAUSE_MS = 50;

type Gap = Extract<ServerFrame, { type: "gap" }>;

interface Size {
  cols: number;
  rows: number;
}

export interface SessionState {
  phase: "connecting" | "live" | "reconnecting" | "ended";
  hasOutput: boolean;
  /** The run printed things before the first line that the terminal holds. */
  hasOlderOutput: boolean;
  /** The latest stretch of output that this viewer did not get. */
  gap?: Gap;
  presence?: PresenceFrame;
}

export const INITIAL_STATE: SessionState = { phase: "connecting", hasOutput: false, hasOlderOutput: false };

interface SessionOptions {
  container: HTMLElement;
  urls: Client["urls"];
  processId: string;
  isPty: boolean;
  /** False for someone who only watches, and so sends neither keys nor a size. */
  mayType: boolean;
  /** One of many small terminals on a page. */
  isTile: boolean;
  /** Ends the session. */
  signal: AbortSignal;
  onState: (state: SessionState) => void;
  onRefused: (message: string) => void;
  onKeyIgnored: (reason: string) => void;
}

/** One run shown in one terminal: draws its stream in order, and sends back keys and the pane's size. */
export class TerminalSession {
  readonly terminal: Terminal;
  readonly stream: OutputStream;
  readonly keyboard: Keyboard;
  readonly #options: SessionOptions;
  readonly #fit = new FitAddon();
  readonly #decoder: OutputDecoder;
  #state = INITIAL_STATE;

  constructor(options: SessionOptions) {
    const { container, isPty, signal } = options;
    this.#options = options;
    this.#decoder = isPty ? createPtyDecoder() : createPipeDecoder();
    this.terminal = createTerminal(container, signal, options.isTile);
    this.terminal.loadAddon(this.#fit);
    this.stream = takeStream(options.urls, options.processId);
    this.keyboard = new Keyboard(this.stream, () => this.#fitToPane());
    signal.addEventListener("abort", () => leaveStream(this.stream));

    if (!isPty) this.#showAsLog();
    else if (options.mayType) this.#forwardInput();
    else this.terminal.options.disableStdin = true;
    this.#followPaneSize();
    this.terminal.textarea?.addEventListener("keydown", (event) => this.#explainIgnored(event));
    followCursor(this.terminal, container, () => this.#isLivePty && !this.interactive);
    this.terminal.onWriteParsed(() => {
      const scrollbackIsFull = this.terminal.buffer.normal.baseY >= SCROLLBACK_LINES;
      if (scrollbackIsFull) this.#update({ hasOlderOutput: true });
    });
    this.stream.listen({
      onOpen: (hello, resumed) => this.#onOpen(hello, resumed),
      onBytes: (bytes, stream, drawn) => {
        this.terminal.write(this.#decoder.decode(bytes, stream), drawn);
        this.#update({ hasOutput: true });
      },
      onFrame: (frame) => this.#onFrame(frame),
      onLost: () => {
        this.keyboard.forget();
        this.#update({ phase: "reconnecting", presence: undefined });
      },
    });
  }

  /** Whether keys go to a program. */
  get interactive(): boolean {
    return this.#isLivePty && this.#options.mayType && !otherHolder(this.#state.presence);
  }

  get #isLivePty(): boolean {
    return this.#options.isPty && this.#state.phase !== "ended";
  }

  #forwardInput(): void {
    const echo = new LocalEcho(this.terminal);
    onUserInput(this.terminal, (bytes) => {
      if (!this.interactive || this.#state.phase === "reconnecting") return;
      this.keyboard.type(bytes);
      echo.onKey(bytes);
    });
    this.terminal.onKey(() => this.#reclaimSize());
    this.terminal.textarea?.addEventListener("focus", () => this.#reclaimSize());
  }

  #explainIgnored({ key, ctrlKey, metaKey }: KeyboardEvent): void {
    const isTyping = (key.length === 1 || key === "Enter") && !ctrlKey && !metaKey;
    if (!isTyping || !this.#isLivePty || this.interactive) return;
    const { mayType, isTile, onKeyIgnored } = this.#options;
    const holder = otherHolder(this.#state.presence);
    if (mayType && holder) onKeyIgnored(`${holder.name} has the keyboard. Ask for it, or take it.`);
    else
      onKeyIgnored(
        isTile ? "A tile only shows its run." : "You can watch this terminal, but not type in it.",
      );
  }

  #showAsLog(): void {
    this.terminal.options.convertEol = true;
    this.#makeReadOnly();
    markStderr(this.terminal);
    this.#fitToPane();
  }

  #makeReadOnly(): void {
    this.terminal.options = { disableStdin: true, cursorInactiveStyle: "none", reflowCursorLine: true };
    this.terminal.write(HIDE_CURSOR + STOP_MOUSE_REPORTS);
  }

  #followPaneSize(): void {
    let timer: number | undefined;
    const observer = new ResizeObserver(() => {
      clearTimeout(timer);
      timer = window.setTimeout(() => this.#fitToPane(), RESIZE_PAUSE_MS);
    });
    // The border box stays put when another viewer's size brings scroll bars, so viewers cannot fight.
    observer.observe(this.#options.container, { box: "border-box" });
    this.#options.signal.addEventListener("abort", () => {
      observer.disconnect();
      clearTimeout(timer);
    });
  }

  #paneSize(): Size | undefined {
    const size = this.#fit.proposeDimensions();
    if (!size || !(size.cols >= 2 && size.rows >= 2)) return undefined;
    return { cols: Math.min(size.cols, MAX_DIMENSION), rows: Math.min(size.rows, MAX_DIMENSION) };
  }

  #fitToPane(): void {
    const size = this.#paneSize();
    if (!size || (this.#isLivePty && !this.interactive)) return;
    // A live terminal changes size only when the stream says so, at the byte where the program's did.
    if (this.interactive) this.keyboard.resize(size);
    // A full-screen picture cannot be reflowed, only cut off, so it is left to be scrolled.
    else if (this.terminal.buffer.active.type === "normal") this.terminal.resize(size.cols, size.rows);
  }

  /** Of the holder's tabs, the one in use decides the size. */
  #reclaimSize(): void {
    const size = this.#paneSize();
    if (size?.cols !== this.terminal.cols || size.rows !== this.terminal.rows) this.#fitToPane();
  }

  #onOpen(hello: Size & { offset: number }, resumed: boolean): void {
    this.#update({ phase: "live" });
    if (!resumed) this.#update({ hasOlderOutput: hello.offset > 0 });
    if (this.#options.isPty) this.#resizeInOrder(hello);
  }

  #onFrame(frame: ServerFrame): void {
    switch (frame.type) {
      case "resize":
        if (this.#options.isPty) this.#resizeInOrder(frame);
        break;
      case "snapshot":
        this.#decoder.flush();
        this.terminal.write(RESET + frame.data);
        if (frame.offset > 0) this.#update({ hasOutput: true, hasOlderOutput: true });
        break;
      case "gap":
        this.terminal.write(this.#decoder.flush() + gapLine(frame));
        this.#update({ gap: frame });
        break;
      case "presence":
        this.#update({ presence: frame });
        this.keyboard.onPresence(frame);
        break;
      case "error":
        this.#options.onRefused(frame.message);
        break;
      case "exit":
        this.terminal.write(this.#decoder.flush());
        this.#inOrder(() => this.#end());
        break;
    }
  }

  #end(): void {
    this.#update({ phase: "ended" });
    this.#makeReadOnly();
    this.#fitToPane();
  }

  #resizeInOrder({ cols, rows }: Size): void {
    this.#inOrder(() => this.terminal.resize(cols, rows));
  }

  /** xterm parses what it is given later, in slices. This waits for all that it has been given so far. */
  #inOrder(action: () => void): void {
    this.terminal.write("", () => {
      if (!this.#options.signal.aborted) action();
    });
  }

  #update(change: Partial<SessionState>): void {
    const keys = Object.keys(change) as (keyof SessionState)[];
    if (keys.every((key) => change[key] === this.#state[key])) return;
    this.#state = { ...this.#state, ...change };
    this.#options.onState(this.#state);
  }
}

/** Near black on amber, in both schemes. xterm's contrast correction greys out inverse video. */
const MARKER_COLOURS = "\x1b[0;38;2;27;29;35;48;2;255;224;138m";

function gapLine({ from, to, reason }: Gap): string {
  const fate = reason === "skipped" ? "skipped to keep up: see History" : "dropped (size limit or full disk)";
  return `\x18\r\n${MARKER_COLOURS} ${formatBytes(to - from)} of output ${fate} \x1b[0m\r\n`;
}
