/**
 * Escape codes that draw a terminal's state on a freshly reset one. xterm's own serializer leaves dashes where it
 * forces a line to wrap, loses bold beside dim, and gives the alternate screen the colours of what is printed next.
 */
import type { IBuffer, IBufferLine, Terminal } from "@xterm/headless";
import { backgroundOf, type CellStyle, styleOf } from "./cell-style";

const CSI = "\x1b[";
const MOUSE_MODES = { none: "", x10: "?9h", vt200: "?1000h", drag: "?1002h", any: "?1003h" };

/** What xterm has no public way to read. A full-screen program sets these only once. */
interface Core {
  buffer: { scrollTop: number; scrollBottom: number };
  coreService: { isCursorHidden: boolean };
  _inputHandler: { _curAttrData: CellStyle };
}

interface Cell {
  /** Empty where nothing was printed, or it was erased. */
  text: string;
  column: number;
  width: number;
  style: string;
}

export function snapshotOf(terminal: Terminal, mouseEncoding: number | undefined): string {
  const { _core: core } = terminal as unknown as { _core: Core };
  const { _inputHandler: input, buffer: region, coreService } = core;
  const { _curAttrData: nextStyle } = input;
  const { modes, buffer } = terminal;
  const drawing = new Drawing(terminal.cols, terminal.rows);

  drawing.lines(buffer.normal);
  if (buffer.active.type === "alternate") {
    drawing.cursor(buffer.normal, 0);
    drawing.useStyle("");
    drawing.control("?1049h", "H");
    drawing.lines(buffer.alternate);
  }
  // Each of these sends the cursor home.
  drawing.control(
    (region.scrollTop > 0 || region.scrollBottom < terminal.rows - 1) &&
      `${region.scrollTop + 1};${region.scrollBottom + 1}r`,
    modes.originMode && "?6h",
  );
  drawing.cursor(buffer.active, modes.originMode ? region.scrollTop : 0);
  drawing.useStyle(styleOf(nextStyle));
  drawing.control(
    modes.applicationCursorKeysMode && "?1h",
    modes.applicationKeypadMode && "?66h",
    modes.bracketedPasteMode && "?2004h",
    modes.insertMode && "4h",
    modes.reverseWraparoundMode && "?45h",
    modes.sendFocusMode && "?1004h",
    !modes.wraparoundMode && "?7l",
    MOUSE_MODES[modes.mouseTrackingMode],
    mouseEncoding !== undefined && `?${mouseEncoding}h`,
    coreService.isCursorHidden && "?25l",
  );
  return drawing.codes;
}

class Drawing {
  codes = "";
  #style = "";

  constructor(
    private readonly cols: number,
    private readonly rows: number,
  ) {}

  control(...sequences: (string | false)[]): void {
    for (const sequence of sequences) if (sequence) this.codes += CSI + sequence;
  }

  useStyle(style: string): void {
    if (style !== this.#style) this.control(`${[this.#style && "0", style].filter(Boolean).join(";")}m`);
    this.#style = style;
  }

  lines(buffer: IBuffer): void {
    let drawnLength = this.codes.length;
    const lastRow = buffer.baseY + this.rows - 1;
    for (let row = 0; row <= lastRow; row += 1) {
      const [line, next] = [buffer.getLine(row), row < lastRow ? buffer.getLine(row + 1) : undefined];
      const cells = this.#cellsOf(line, buffer);
      if (next?.isWrapped) {
        this.#printUpToWrap(cells, next);
        continue;
      }
      this.#printAndErase(cells, line?.isWrapped ?? false);
      // A line that scrolls into view takes the present background.
      this.useStyle("");
      if (!this.codes.endsWith("\n")) drawnLength = this.codes.length;
      if (next) this.codes += "\r\n";
    }
    // Blank rows at the end would scroll the screen of a viewer with fewer rows.
    if (buffer.baseY === 0) this.codes = this.codes.slice(0, drawnLength);
  }

  /** `top` is the row from which positions count. */
  cursor(buffer: IBuffer, top: number): void {
    const { cursorX, cursorY, baseY } = buffer;
    // Only printing a line's last character leaves the cursor about to wrap.
    const last = cursorX < this.cols ? [] : this.#cellsOf(buffer.getLine(baseY + cursorY), buffer).slice(-1);
    this.control(`${Math.max(0, cursorY - top) + 1};${(last[0]?.column ?? cursorX) + 1}H`);
    this.#print(last);
  }

  /** Only a full line wraps, or one whose last column is too narrow for the wide character that comes next. */
  #printUpToWrap(cells: Cell[], next: IBufferLine): void {
    const [last, first] = [cells.at(-1), next.getCell(0)];
    const leavesGap = last?.text === "" && first?.getWidth() === 2 && last.style === backgroundOf(first);
    this.#print(leavesGap ? cells.slice(0, -1) : cells);
  }

  /** The end of a line is erased, since spaces there would wrap in a narrower window. */
  #printAndErase(cells: Cell[], isContinuation: boolean): void {
    const length = Math.max(cells.findLastIndex(({ text }) => text) + 1, isContinuation ? 1 : 0);
    this.#print(cells.slice(0, length));
    // Wrapping filled the line with the background of its first character.
    let background = isContinuation && cells[0]?.style ? undefined : "";
    for (const { column, style } of cells.slice(length)) {
      if (style === background) continue;
      this.useStyle((background = style));
      this.control(`${column + 1}G`, `${this.cols - column}X`);
    }
  }

  #print(cells: Cell[]): void {
    for (const { text, style } of cells) {
      this.useStyle(style);
      this.codes += text || " ";
    }
  }

  #cellsOf(line: IBufferLine | undefined, buffer: IBuffer): Cell[] {
    const cells: Cell[] = [];
    const cell = buffer.getNullCell();
    for (let column = 0; column < this.cols; column += cells.at(-1)?.width ?? 1) {
      line?.getCell(column, cell);
      const width = cell.getWidth();
      // A resize or an edit may have left half of a wide character.
      const text = width > 0 && column + width <= this.cols ? cell.getChars() : "";
      cells.push({ text, column, width: text ? width : 1, style: text ? styleOf(cell) : backgroundOf(cell) });
    }
    return cells;
  }
}
