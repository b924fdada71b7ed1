import unicodeAddon from "@xterm/addon-unicode11";
import headless from "@xterm/headless";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Screen } from "../../server/output/screen";
import { LazyScreen } from "../../server/runner/lazy-screen";
import { KEPT_BYTES, MAX_UNPARSED_BYTES, UnparsedOutput } from "../../server/runner/unparsed-output";
import { cutAt, textOf } from "../support/properties";

const SIZE = { cols: 10, rows: 4 };
const SCROLLBACK = 20;
const TEXT = ["a", "word ", "0123456789", "界", "é", "e\u0301", "\r\n", "\r\n", "\n", "\r", "\b", "\t"];
const STYLES = "0m 1m 2m 22m 3m 4m 5m 7m 8m 9m 53m 31m 92m 44m 103m 38;5;200m 48;2;1;2;3m 39m 49m";
const CONTROLS = "A 2B 3C D H 3;4H K 1K 2X J 2J L M P @ 2;3r 3;3r r 4h ?7l ?25l ?6h ?1049h ?1049l !p";
const output = textOf(
  [
    ...TEXT,
    ...TEXT,
    ...TEXT,
    ...`${STYLES} ${CONTROLS}`.split(" ").map((control) => `\x1b[${control}`),
    "\x1bM",
  ],
  30,
);
const FLAGS = [
  "Bold",
  "Dim",
  "Italic",
  "Underline",
  "Blink",
  "Inverse",
  "Invisible",
  "Strikethrough",
  "Overline",
];

function screenAfter(text: string | Buffer) {
  const screen = new Screen(SIZE, { scrollback: SCROLLBACK });
  screen.write(Buffer.from(text));
  return screen;
}

/** What a viewer's terminal looks like after `steps`, each of which is output or a new size. */
async function lookAfter(size, ...steps) {
  const terminal = new headless.Terminal({ ...size, scrollback: SCROLLBACK, allowProposedApi: true });
  terminal.loadAddon(new unicodeAddon.Unicode11Addon());
  terminal.unicode.activeVersion = "11";
  for (const step of steps) {
    if (typeof step === "string") await new Promise((resolve) => terminal.write(step, resolve));
    else terminal.resize(step.cols, step.rows);
  }
  const { normal, active } = terminal.buffer;
  // After a reflow, xterm may keep a line below the screen, where nobody sees it.
  const rowsOf = (buffer) =>
    Array.from({ length: buffer.baseY + terminal.rows }, (_, row) => lookOf(buffer, row, terminal.cols));
  return {
    normal: rowsOf(normal),
    active: rowsOf(active),
    modes: terminal.modes,
    cursor: [active.cursorX, active.cursorY],
  };
}

function lookOf(buffer, row, cols) {
  const line = buffer.getLine(row);
  let look = row > 0 && line.isWrapped ? "↪" : "";
  for (let column = 0; column < cols; column += 1) {
    const cell = line.getCell(column);
    const isWhole = cell.getWidth() > 0 && column + cell.getWidth() <= cols;
    const text = isWhole ? cell.getChars() : "";
    const flags = text ? FLAGS.filter((flag) => cell[`is${flag}`]()) : [];
    const colours = [
      text && !cell.isFgDefault() && `fg${cell.getFgColor()}`,
      !cell.isBgDefault() && `bg${cell.getBgColor()}`,
    ];
    const style = [...flags, ...colours].filter(Boolean).join();
    look += (text || " ") + (style && `(${style})`);
    if (text && cell.getWidth() === 2) column += 1;
  }
  return look;
}

test("a snapshot draws every cell, wrap and mode, and what is printed next looks the same", async () => {
  const sizes = fc.constantFrom(SIZE, SIZE, { cols: 7, rows: 3 }, { cols: 14, rows: 7 });
  const property = fc.asyncProperty(output, sizes, async (text, size) => {
    const screen = screenAfter(text);
    screen.resize(size);
    const { data } = await screen.capture("ansi", 0);
    for (const next of ["", "next\r\n\n\n@"])
      expect(await lookAfter(size, data, next)).toEqual(await lookAfter(SIZE, text, size, next));
  });
  await fc.assert(property, {
    examples: [
      ["0123456789ab\x1b[A\x1b[2K", SIZE],
      ["0123456789\x1b[44mab\x1b[m\r\x1b[X", SIZE],
      ["\x1b[2mdim\x1b[22;1mbold\x1b[2mboth\x1b[22;2mdim", SIZE],
      ["plain\x1b[?1049hother\x1b[31m", SIZE],
      ["\x1b[2;3r\x1b[?6h\x1b[2;2H", SIZE],
      ["0123456789\x1b[2;3r\x1b[H01234567界", SIZE],
      ["界界界界", { cols: 7, rows: 3 }],
    ],
  });
});

test("a screen that is made late has what was printed before", async () => {
  const screen = new LazyScreen(SIZE, expect.unreachable);
  screen.write(Buffer.from("one\r\n\x1b[31mtwo"));
  expect(await screen.capture("ansi", 0)).toEqual(await screenAfter("one\r\n\x1b[31mtwo").capture("ansi", 0));
  screen.dispose();
});

/** What a screen answers to `bytes`, and the sequences of a capture that are neither text nor colour. */
async function effectsOf(bytes: Buffer) {
  const screen = screenAfter(bytes);
  const replies = new Set<string>();
  screen.onReply((reply) => replies.add(reply));
  screen.write(Buffer.from("\x1b[m\x1b[2J\x1b[3J\x1b[H"));
  const { data } = await screen.capture("ansi", 0);
  return { replies, modes: data.split("\x1b").filter((sequence) => /^\[[?\d;]*[hlr]$/.test(sequence)) };
}

test("what is kept of a flood leaves its modes and gets its answers, however it arrives", async () => {
  const controls = "?1h ?1l ?25l ?25h ?2004h ?2004l ?1000;1006h ?1000l 4h 4l 2;3r r !p 5n c >c 31m";
  const sequences = [...controls.split(" ").map((control) => `\x1b[${control}`), "\x1b=", "\x1b>"];
  // Terminals ignore NUL, so a flood of it is quick to parse whole.
  const filler = (bytes: number) => "\0".repeat(bytes);
  const start = textOf([...sequences, "text\r\n", filler(KEPT_BYTES / 2)], 20);
  const property = fc.asyncProperty(start, fc.array(fc.nat()), async (text, cuts) => {
    const flood = Buffer.from(text + filler(MAX_UNPARSED_BYTES + 1));
    const everyRead = Array.from({ length: flood.length / KEPT_BYTES + 1 }, (_, read) => read * KEPT_BYTES);
    const unparsed = new UnparsedOutput(Buffer.alloc(0));
    for (const bytes of cutAt(flood, [...everyRead, ...cuts])) unparsed.add(bytes);
    expect(unparsed.hasSkipped).toBe(true);
    expect(await effectsOf(unparsed.contents())).toEqual(await effectsOf(flood));
  });
  await fc.assert(property);
});
