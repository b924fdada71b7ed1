import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll, expect } from "vitest";
import { PortholeError } from "../../server/kernel/errors";

const RUNS = Number(process.env.PROPERTY_RUNS ?? 100);
/** Under a test's timeout, which cannot stop a search. A longer search gets longer. */
const TIME_LIMIT_MS = 45_000 * Math.max(1, RUNS / 100);

// A failure can shrink for many minutes, so it is reported as it stands at the limit. An unfinished search fails too.
fc.installGlobalPlugin(fc.interruptAfterTimeLimit(TIME_LIMIT_MS, { failOnInterrupt: true }));

export function useDefaultSearch() {
  fc.configureGlobal({ seed: Number(process.env.PROPERTY_SEED ?? 1), numRuns: RUNS });
}

/** Text made of these pieces. A format's own punctuation finds more than random characters do. */
export const textOf = (pieces: string[], maxLength = 12) =>
  fc.string({ unit: fc.constantFrom(...pieces), maxLength, size: "max" });

/** JavaScript's `.` and `$` take U+2028 for the end of a line, and no file format does. */
export const ODD_CHARACTERS = ["é", "😀", "\u2028"];

/** The ways in which editors save the same text. */
export const waysToSave = fc
  .record({ newline: fc.constantFrom("\n", "\r\n"), mark: fc.constantFrom("", "\ufeff"), ends: fc.boolean() })
  .map(
    ({ newline, mark, ends }) =>
      (text: string) =>
        mark + (ends ? `${text}\n` : text).replaceAll("\n", newline),
  );

/** `text` after a few slips, each of which replaces a short stretch with one of `pieces`. */
export const damaged = (text: string, pieces: string[]) =>
  fc
    .array(fc.tuple(fc.nat(text.length), fc.nat(6), fc.constantFrom("", ...pieces)), {
      minLength: 1,
      maxLength: 3,
    })
    .map((slips) =>
      slips.reduce(
        (whole, [at, length, piece]) => whole.slice(0, at) + piece + whole.slice(at + length),
        text,
      ),
    );

/** `whole` cut at each of `places`, which wrap around. */
export function cutAt(whole: Buffer, places: number[]) {
  const cuts = places.map((place) => place % (whole.length + 1)).toSorted((a, b) => a - b);
  return [0, ...cuts].map((from, index) => whole.subarray(from, cuts[index]));
}

/** Fails unless `read` returns, or refuses its input in words of our own. */
export function expectResultOrRefusal(read: () => unknown, message: RegExp) {
  try {
    read();
  } catch (error) {
    if (!(error instanceof PortholeError)) throw error;
    expect(error).toMatchObject({ code: "invalid_input", message: expect.stringMatching(message) });
    expect(error.message).not.toMatch(/call stack|Cannot read prop|is not a function|in JSON at|circular/);
  }
}

/** Gives a function that saves a file in a scratch folder, and returns its path. */
export function scratchFiles() {
  const folder = mkdtempSync(join(tmpdir(), "porthole-test-"));
  afterAll(() => rmSync(folder, { recursive: true }));
  return (name: string, content: string) => {
    writeFileSync(join(folder, name), content);
    return join(folder, name);
  };
}
