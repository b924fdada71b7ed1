import type { IBufferCell, Terminal } from "@xterm/xterm";
import { Predictions } from "./predictions";
import type { Prompt } from "./prompt";

/** An echo that is quicker than this comes within two frames by itself. */
const SLOW_MS = 30;

/**
 * Shows typed characters ahead of their echo, on a slow link. They are drawn over the terminal and never written into
 * it, so a wrong guess leaves no trace.
 */
export class LocalEcho {
  readonly #predictions = new Predictions(roundTripOfPage());
  readonly #overlay = document.createElement("div");
  readonly #decoder = new TextDecoder();
  #timer?: number;

  constructor(private readonly terminal: Terminal) {
    // A row may end between two pixels. The shadow covers what would be left of the real cursor.
    this.#overlay.className =
      "pointer-events-none absolute z-10 flex bg-canvas font-mono text-muted shadow-[0_1px] shadow-canvas";
    this.#overlay.ariaHidden = "true";
    this.#overlay.dataset.unconfirmed = "";
    terminal.element?.querySelector(".xterm-screen")?.append(this.#overlay);
    terminal.onWriteParsed(() => {
      this.#predictions.onOutput(this.#prompt(), performance.now());
      this.#update();
    });
    terminal.onResize(() => this.#giveUp());
    terminal.onScroll(() => this.#draw());
  }

  onKey(bytes: Uint8Array): void {
    this.#predictions.onKey(this.#decoder.decode(bytes), this.#prompt(), performance.now());
    this.#update();
  }

  #giveUp(): void {
    this.#predictions.giveUp();
    this.#update();
  }

  #update(): void {
    const { deadline } = this.#predictions;
    clearTimeout(this.#timer);
    if (deadline !== undefined)
      this.#timer = window.setTimeout(() => this.#giveUp(), deadline - performance.now());
    this.#draw();
  }

  #prompt(): Prompt {
    const { buffer, cols, modes } = this.terminal;
    const { baseY, cursorX, cursorY, type } = buffer.active;
    const row = baseY + cursorY;
    const line = buffer.active.getLine(row);
    let end = cursorX;
    while (end < cols && isFree(line?.getCell(end))) end += 1;
    return {
      text: line?.translateToString(false, 0, cursorX) ?? "",
      above: (row > 0 && buffer.active.getLine(row - 1)?.translateToString(true)) || "",
      row,
      room: end - cursorX,
      isFullScreen: type === "alternate",
      isLineEditor: modes.bracketedPasteMode,
    };
  }

  #draw(): void {
    const { expected, roundTripMs } = this.#predictions;
    const { buffer, cols, rows, options } = this.terminal;
    const { baseY, viewportY, cursorX, cursorY } = buffer.active;
    this.#overlay.replaceChildren();
    this.#overlay.hidden = expected === undefined || roundTripMs < SLOW_MS || viewportY !== baseY;
    if (expected === undefined || this.#overlay.hidden) return;

    const { text } = this.#prompt();
    let kept = 0;
    while (kept < text.length && text[kept] === expected[kept]) kept += 1;
    const [typed, erased] = [expected.slice(kept), text.length - kept];
    // It ends with a cursor of its own, and covers the real one.
    const cells = [
      ...Array.from(typed, (character) => cell(character, "underline")),
      cell("", "bg-accent"),
      ...Array.from({ length: Math.max(0, erased - typed.length) }, () => cell("", "")),
    ];
    Object.assign(this.#overlay.style, {
      left: `${(100 * (cursorX - erased)) / cols}%`,
      width: `${(100 * cells.length) / cols}%`,
      top: `${(100 * cursorY) / rows}%`,
      height: `${100 / rows}%`,
      fontSize: `${options.fontSize}px`,
    });
    this.#overlay.append(...cells);
  }
}

function cell(textContent: string, look: string): HTMLElement {
  const className = `flex min-w-0 flex-1 items-center whitespace-pre ${look}`;
  return Object.assign(document.createElement("span"), { className, textContent });
}

/** A shell's greyed suggestion gives way to a key. Other text would be pushed along. */
function isFree(at: IBufferCell | undefined): boolean {
  return at !== undefined && (at.getChars().trim() === "" || !at.isFgDefault() || at.isDim() !== 0);
}

/** The estimate until a key has been echoed. */
function roundTripOfPage(): number {
  const [visit] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
  return visit ? visit.responseStart - visit.requestStart : 0;
}
