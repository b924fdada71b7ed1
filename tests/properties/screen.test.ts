import fc from "fast-check";
import { expect, test } from "vitest";
import { Screen } from "../../server/output/screen";
import { textOf } from "../support/properties";

const SIZE = { cols: 10, rows: 4 };
const TEXT = ["a", "word ", "0123456789", "界", "é", "\r\n", "\r\n", "\n", "\r", "\b", "\t"];
const CONTROLS = "31m 44m 1m 0m A 2B 3C D H 3;4H K 1K J 2J L M P 2;3r r 4h ?7l ?25l ?6h ?1049h ?1049l s u 3g";
const ESCAPES = ["7", "8", "H", "M", "(0", "(B"];
const output = textOf([
  ...TEXT,
  ...TEXT,
  ...TEXT,
  ...CONTROLS.split(" ").map((control) => `\x1b[${control}`),
  ...ESCAPES.map((escape) => `\x1b${escape}`),
]);

function screenAfter(text: string) {
  const screen = new Screen(SIZE, { scrollback: 20 });
  screen.write(Buffer.from(text));
  return screen;
}

/** The mark shows where the cursor is. */
async function textAfter(text: string) {
  return (await screenAfter(`${text}@`).capture("text", 0)).data;
}

test("a screen that is rebuilt from its replica goes on as the original does", async () => {
  const property = fc.asyncProperty(output, output, async (before, after) => {
    const screen = screenAfter(before);
    await screen.capture("text", 0);
    const replica = screen.replica();
    fc.pre(replica !== undefined);
    expect(await textAfter(replica + after)).toBe(await textAfter(before + after));
  });
  await fc.assert(property);
});
