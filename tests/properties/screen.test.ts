import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { Screen } from "../../server/output/screen";
import { Backlog, KEPT_BYTES, MAX_BACKLOG_BYTES } from "../../server/runner/backlog";
import { DormantScreen } from "../../server/runner/dormant-screen";
import { cutAt, textOf } from "../support/properties";

const SIZE = { cols: 10, rows: 4 };
const TEXT = ["a", "word ", "0123456789", "界", "é", "\r\n", "\r\n", "\n", "\r", "\b", "\t"];
const CONTROLS = "31m 44m 1m 0m A 2B 3C D H 3;4H K 1K J 2J L M P 2;3r 3;3r r s u 3g";
const MODES = "4h 20h ?7l ?25l ?6h ?1049h ?1049l !p";
const ESCAPES = ["7", "8", "H", "M", "(0", "(B"];
const RESTORES = ["\x1b8", "\x1b[u", "\x1b[?1049l"];
const output = textOf([
  ...TEXT,
  ...TEXT,
  ...TEXT,
  ...`${CONTROLS} ${MODES}`.split(" ").map((control) => `\x1b[${control}`),
  ...ESCAPES.map((escape) => `\x1b${escape}`),
]);

function screenAfter(text: string | Buffer, size = SIZE) {
  const screen = new Screen(size, { scrollback: 20 });
  screen.write(Buffer.from(text));
  return screen;
}

/** The mark shows where the cursor is. */
async function textAfter(screen: Screen, text: string) {
  screen.write(Buffer.from(`${text}@`));
  return (await screen.capture("text", 0)).data;
}

test("a screen that is rebuilt from its replica goes on as the original does", async () => {
  const sizes = fc.constantFrom(SIZE, SIZE, { cols: 7, rows: 3 }, { cols: 14, rows: 7 });
  const property = fc.asyncProperty(output, sizes, output, async (before, size, after) => {
    // Restoring a cursor that was never saved goes home in a replica. After a reflow, xterm itself goes elsewhere.
    fc.pre(size === SIZE || !RESTORES.some((restore) => after.includes(restore)));
    const screen = screenAfter(before);
    screen.resize(size);
    await screen.capture("text", 0);
    const replica = screen.replica();
    fc.pre(replica !== undefined);
    expect(await textAfter(screenAfter(replica, size), after)).toBe(await textAfter(screen, after));
  });
  await fc.assert(property, {
    examples: [
      ["界界界界", { cols: 7, rows: 3 }, "\r\x1b[K"],
      ["\x1b[1;2r\x1b[!p", SIZE, "1\r\n2\r\n3"],
      ["\x1b[1;2r\x1b[3;3r", SIZE, "1\r\n2\r\n3"],
      ["\x1b[20h", SIZE, "1\n2"],
      [`\x1b]52;c;${"Q".repeat(3000)}`, SIZE, "QQ\x07"],
    ],
  });
});

test("a quiet screen is put away, and shows the same when it is next needed", async () => {
  using putAway = vi.spyOn(Screen.prototype, "dispose");
  const screen = new DormantScreen(SIZE, expect.unreachable);
  screen.write(Buffer.from("\x1b[?25lone\r\n\x1b[31mtwo"));
  const awake = await screen.capture("ansi", 0);
  await expect.poll(() => putAway.mock.calls).toHaveLength(1);
  expect(await screen.capture("ansi", 0)).toEqual(awake);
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
    const flood = Buffer.from(text + filler(MAX_BACKLOG_BYTES + 1));
    const everyRead = Array.from({ length: flood.length / KEPT_BYTES + 1 }, (_, read) => read * KEPT_BYTES);
    const backlog = new Backlog(Buffer.alloc(0));
    for (const bytes of cutAt(flood, [...everyRead, ...cuts])) backlog.add(bytes);
    expect(backlog.hasSkipped).toBe(true);
    expect(await effectsOf(backlog.contents())).toEqual(await effectsOf(flood));
  });
  await fc.assert(property);
});
