/** Renders terminal output as the plain text that a reader would be left with. */

// oxlint-disable no-control-regex
const NEEDS_RENDERING = /[\0-\x08\x0b-\x1f\x7f]/;
const CODES = [
  /\x1b\[(?<parameters>[0-?]*)[ -/]*(?<command>[@-~])?/,
  /\x1b[\]PX^_][^\x07\x1b\n]*(?:\x07|\x1b\\)?/,
  /\x1b[ -/]*(?<escape>[0-~])?/,
  /(?<control>[\0-\x08\x0a-\x1f\x7f])/,
]
  .map((part) => part.source)
  .join("|");
const TOKEN = new RegExp(`${/(?<text>[^\0-\x08\x0a-\x1f\x7f]+)/.source}|${CODES}`, "g");
const CODE = new RegExp(CODES, "g");
/** A code that may take the cursor to another line, or erase one. Without any, each line can be drawn by itself. */
export const LEAVES_LINE = /\x1b(?:\[[0-?]*[ -/]*[ABEFHJfsu]|[ -/]*[78c])/;
// oxlint-enable no-control-regex

/** The source of a pattern for colours, modes, and the erasing of a line's rest that gcc and grep send with each. */
export const STYLE = String.raw`\x1b(?:\[[0-?]*[mhl]|\[0?K|\(B)`;
const PRINTED_BYTES = String.raw`[ -~\x80-\xff\t\n]*`;
/** The same for as many bytes, read as Latin-1, as redraw nothing: their text is what is left without each `STYLE`. */
export const AS_PRINTED = String.raw`${PRINTED_BYTES}(?:(?:\r+\n|${STYLE})${PRINTED_BYTES})*`;

// A few bytes can move the cursor any distance. These bound the blank space that they can make.
const MAX_MOVE = 500;
const BLANKS_PER_INPUT_CHARACTER = 4;
const MIN_BLANKS = 100_000;

/**
 * Drops escape codes, and applies those that redraw: carriage returns, backspaces, erasing and cursor
 * moves. Clearing the screen starts afresh below, so text that was once whole is never lost.
 */
export function renderText(output: string): string {
  const plain = output.replaceAll("\r\n", "\n");
  return NEEDS_RENDERING.test(plain) ? draw(plain).toString() : plain;
}

/** The same for what is to stay one line. Cursor moves can make rows and blanks out of a few bytes. */
export function renderLine(output: string): string {
  return renderText(output)
    .split("\n")
    .filter(Boolean)
    .join(" ")
    .replaceAll(/ {200,}/g, " ");
}

/** For each line of `renderText(output)`, the number of the line of `output` that last wrote to it. */
export function lineSources(output: string): number[] {
  return draw(output.replaceAll("\r\n", "\n")).sources();
}

/** Each stretch of text that `output` prints between two codes, on a line of its own. */
export function printedStretches(output: string): string {
  return output.replaceAll(CODE, "\n");
}

function draw(plain: string): Sheet {
  const sheet = new Sheet(MIN_BLANKS + plain.length * BLANKS_PER_INPUT_CHARACTER);
  for (const { groups = {} } of plain.matchAll(TOKEN)) {
    const { text, command, parameters = "", escape, control } = groups;
    if (text) sheet.print(text);
    else if (command) applySequence(sheet, command, parameters);
    else if (escape === "c") sheet.clearScreen();
    else if (escape === "7") sheet.saveCursor();
    else if (escape === "8") sheet.restoreCursor();
    else if (control === "\n") sheet.newLine();
    else if (control === "\r") sheet.moveTo(sheet.row, 0);
    else if (control === "\b") sheet.moveTo(sheet.row, sheet.column - 1);
  }
  return sheet;
}

function applySequence(sheet: Sheet, command: string, parameters: string): void {
  if (command === "m" || /^[<-?]/.test(parameters)) return;
  const [first = 0, second = 0] = parameters.split(";").map((part) => Math.min(MAX_MOVE, Number(part) || 0));
  const count = Math.max(1, first);
  const { row, column } = sheet;
  switch (command) {
    case "A":
      return sheet.moveTo(row - count, column);
    case "B":
      return sheet.moveTo(row + count, column);
    case "C":
      return sheet.moveTo(row, column + count);
    case "D":
      return sheet.moveTo(row, column - count);
    case "E":
      return sheet.moveTo(row + count, 0);
    case "F":
      return sheet.moveTo(row - count, 0);
    case "G":
      return sheet.moveTo(row, count - 1);
    case "H":
    case "f":
      return sheet.moveOnScreen(count - 1, Math.max(1, second) - 1);
    case "J":
      return first === 0 ? sheet.eraseBelow() : sheet.clearScreen();
    case "K":
      return sheet.eraseLine(first);
    case "s":
      return sheet.saveCursor();
    case "u":
      return sheet.restoreCursor();
    default:
  }
}

/** Lines of any length with a cursor. Unlike a terminal it never wraps or scrolls. */
class Sheet {
  row = 0;
  column = 0;
  readonly #lines: string[][] = [[]];
  /** The line that is the top of the screen, once a program has shown where that is. */
  #top?: number;
  #saved = { row: 0, column: 0 };
  #source = 0;
  readonly #sources: number[] = [];

  constructor(private blanksLeft: number) {}

  print(text: string): void {
    const line = this.#line();
    if (this.column > line.length) this.column = line.length + this.#takeBlanks(this.column - line.length);
    while (line.length < this.column) line.push(" ");
    for (const character of text) line[this.column++] = character;
    this.#sources[this.row] = this.#source;
  }

  newLine(): void {
    this.#sources[this.row] ??= this.#source;
    this.#source += 1;
    this.moveTo(this.row + 1, 0);
  }

  /** A line that the cursor only passed over counts with the one above it. */
  sources(): number[] {
    let source = 0;
    return this.#lines.map((_line, row) => (source = this.#sources[row] ?? source));
  }

  moveTo(row: number, column: number): void {
    const lastRow = this.#lines.length - 1;
    this.row =
      row > lastRow + 1 ? lastRow + 1 + this.#takeBlanks(row - lastRow - 1) : Math.max(row, this.#top ?? 0);
    this.column = Math.max(0, column);
    while (this.#lines.length <= this.row) this.#lines.push([]);
  }

  moveOnScreen(row: number, column: number): void {
    this.#top ??= this.#firstUnusedRow();
    this.moveTo(this.#top + row, column);
  }

  clearScreen(): void {
    this.#top = this.#firstUnusedRow();
    this.moveTo(this.#top, 0);
  }

  eraseBelow(): void {
    // `clear` goes to the top and erases from there, and means what clearing the screen means.
    if (this.row === this.#top && this.column === 0) return this.clearScreen();
    this.#lines.length = this.row + 1;
    this.eraseLine(0);
  }

  eraseLine(mode: number): void {
    const line = this.#line();
    if (mode === 0) line.length = Math.min(line.length, this.column);
    else if (mode === 2 || this.column >= line.length - 1) line.length = 0;
    else line.fill(" ", 0, this.#takeBlanks(this.column + 1));
  }

  saveCursor(): void {
    this.#saved = { row: this.row, column: this.column };
  }

  restoreCursor(): void {
    this.moveTo(this.#saved.row, this.#saved.column);
  }

  toString(): string {
    return this.#lines.map((line) => line.join("")).join("\n");
  }

  #line(): string[] {
    return (this.#lines[this.row] ??= []);
  }

  #firstUnusedRow(): number {
    return this.#lines.length - (this.#lines.at(-1)?.length === 0 ? 1 : 0);
  }

  #takeBlanks(wanted: number): number {
    const granted = Math.min(wanted, this.blanksLeft);
    this.blanksLeft -= granted;
    return granted;
  }
}
