import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { HISTORY_PAGE_BYTES, readHistory } from "../../server/output/history";
import { LogReader } from "../../server/output/log-reader";
import { LogWriter } from "../../server/output/log-writer";
import { renderText } from "../../server/output/text";
import { Matcher } from "../../server/plugins/search/matcher";
import { PIECE_BYTES } from "../../server/plugins/search/pieces";
import { toRegExp } from "../../server/plugins/search/query";
import { scanLog } from "../../server/plugins/search/scan";
import { literalPattern } from "../../shared/pattern-signs";

const SEED = 20_270_101;
const BLOCK_BYTES = 1024 * 1024;

const scratch = mkdtempSync(join(tmpdir(), "porthole-test-"));
afterAll(() => rmSync(scratch, { recursive: true }));

function record(writes) {
  const directory = mkdtempSync(join(scratch, "log-"));
  const writer = new LogWriter(directory, 100 * BLOCK_BYTES, { cols: 80, rows: 24 }, expect.unreachable);
  for (const [stream, bytes] of writes) writer.append(stream, Buffer.from(bytes));
  writer.close();
  const log = new LogReader(directory, { end: writer.end, closed: true });
  const linesOn = (request) =>
    readHistory(log, {
      direction: "forward",
      maxBytes: 4 * BLOCK_BYTES,
      withLineOffsets: true,
      ...request,
    }).blocks.flatMap(({ stream, text, line_offsets }) =>
      (text.match(/[^\n]*\n|[^\n]+/g) ?? []).map((line, row) => ({
        stream,
        text: line.replace("\n", ""),
        offset: line_offsets[row],
      })),
    );
  return {
    linesOn,
    search: (query, { from = 0, limit = 1000 } = {}) =>
      scanLog(
        { directory, from, limit },
        new Matcher({ regex: false, ignore_case: false, ...query }),
        () => {},
      ),
    /** The text of the line that is marked on the page that a hit opens. */
    opened({ offset, shown_by }) {
      const page = shown_by
        ? { offset: shown_by.from, to: shown_by.to }
        : { offset, maxBytes: HISTORY_PAGE_BYTES };
      const lines = linesOn(page);
      const marked = Math.min(...lines.map((line) => line.offset).filter((each) => each >= offset));
      return lines.filter((line) => line.offset === marked).map(({ text }) => text);
    },
    [Symbol.dispose]: () => rmSync(directory, { recursive: true }),
  };
}

const printed = (text: string) => record([["stdout", text]]);

const TEXT = [
  "a",
  "b",
  "ab",
  "Cd",
  "m",
  "[",
  "]",
  "-",
  "\\",
  ".",
  " ",
  "\t",
  "é",
  "É",
  "e\u0301",
  "ß",
  "日本",
  "😀",
  "\n",
  "\r\n",
];
const INVALID = [[0xff], [0xc3], [0xe2, 0x80], [0x80]];
const SILENT = [
  "\x07",
  "\0",
  "\x7f",
  "\x0e",
  "\x1b",
  "\x1b=",
  "\x1b(B",
  "\x1b[1;31m",
  "\x1b[?25l",
  "\x1b[2 q",
];
const STRINGS = ["\x1b]0;ab\x07", "\x1b]8;;ab\x1b\\", "\x1bPab\x1b\\", "\x1b_ab\x07"];
const IN_LINE = ["\r", "\b", "\b \b", ...["K", "1K", "2K", "2C", "D", "3G"].map((code) => `\x1b[${code}`)];
const ACROSS_LINES = [
  "\x1b7",
  "\x1b8",
  "\x1bc",
  ..."A 2A B E F H 2;3H 2;2f J 2J s u".split(" ").map((code) => `\x1b[${code}`),
];

/** Mostly text, with codes of a few kinds: one that is always there would hide the short cuts that it turns off. */
const outputWith = (codes) =>
  fc.subarray(codes, { maxLength: 3 }).chain((chosen) =>
    fc
      .array(fc.oneof({ arbitrary: fc.constantFrom(...TEXT), weight: 3 }, fc.constantFrom("a", ...chosen)), {
        minLength: 4,
        maxLength: 40,
        size: "max",
      })
      .map((parts) => Buffer.concat(parts.map((part) => Buffer.from(part)))),
  );
const output = outputWith([...INVALID, ...SILENT, ...STRINGS, ...IN_LINE, ...ACROSS_LINES]);

/** The writes of a program that prints on both streams, cut anywhere. */
const writes = fc
  .tuple(
    output,
    fc.oneof(fc.constant(Buffer.alloc(0)), output),
    fc.infiniteStream(fc.tuple(fc.constantFrom("stdout", "stderr"), fc.integer({ min: 1, max: 20 }))),
  )
  .map(([stdout, stderr, cuts]) => {
    const left = { stdout, stderr };
    const parts = [];
    while (left.stdout.length + left.stderr.length > 0) {
      const [stream, length] = cuts.next().value;
      if (left[stream].length > 0) parts.push([stream, left[stream].subarray(0, length)]);
      left[stream] = left[stream].subarray(length);
    }
    return parts;
  });

/** The ways to ask for a line: by all or part of it, as text or as a pattern, and in other letter case. */
function queriesFor(text: string, cut: number) {
  const characters = Array.from(text);
  const part = characters
    .slice(cut % characters.length)
    .slice(0, 4)
    .join("");
  const otherCase = part.replaceAll(/[a-zé]/g, (letter) => letter.toUpperCase());
  return [
    { query: text },
    { query: part },
    { query: otherCase, ignore_case: true },
    { query: `^${literalPattern(text)}$`, regex: true },
    { query: `(${literalPattern(otherCase)}|never)`, regex: true, ignore_case: true },
  ];
}

test("Search finds each line that History shows", () => {
  const property = fc.property(writes, fc.nat(), (parts, cut) => {
    using run = record(parts);
    const lines = run.linesOn({});
    const everyLine = run.search({ query: "", regex: true });
    for (const { stream, text, offset } of lines.filter((line) => line.text !== "")) {
      // The parts of a line that the other stream cut into may be one hit.
      const start = everyLine.findLast((hit) => hit.stream === stream && hit.start <= offset)?.start;
      for (const query of queriesFor(text, cut)) {
        const isOfLine = (hit) => hit.stream === stream && hit.start >= start && hit.start <= offset;
        expect(run.search(query).some(isOfLine), JSON.stringify(query)).toBe(true);
      }
    }
  });
  fc.assert(property, { seed: SEED, numRuns: 120 });
});

test("in one stream it finds no other line, and each hit opens a page that shows it", () => {
  const property = fc.property(output, fc.nat(), (bytes, cut) => {
    using run = record([["stdout", bytes]]);
    const lines = run.linesOn({});
    const asPrinted = bytes.toString().split("\n");
    for (const text of new Set([...lines.map((line) => line.text), ...asPrinted].filter(Boolean))) {
      for (const query of queriesFor(text, cut)) {
        const pattern = toRegExp(query);
        const shown = lines.filter((line) => pattern.test(line.text)).map(({ offset }) => offset);
        const hits = run.search(query);
        expect(hits.map(({ offset }) => offset)).toEqual([...new Set(shown)].toSorted((a, b) => a - b));
        for (const hit of hits) expect(run.opened(hit)).toContain(hit.line);
      }
    }
  });
  fc.assert(property, { seed: SEED, numRuns: 60 });
});

test("a word is found however it was pieced together", () => {
  const parts = fc.constantFrom(
    "abcd",
    "ef",
    "g",
    "hij",
    "é-",
    "\r",
    "\b",
    "\b\b\b",
    "\x1b[2G",
    "\x1b[C",
    "\n\x1b[A",
  );
  const property = fc.property(fc.string({ unit: parts }), fc.boolean(), (drawing, ignore_case) => {
    const [text] = renderText(drawing).split("\n");
    for (let start = 0; start < text.length; start += 1) {
      const word = text.slice(start, start + 4);
      const matcher = new Matcher({
        query: ignore_case ? word.toUpperCase() : word,
        regex: false,
        ignore_case,
      });
      expect(Array.from(matcher.matches(Buffer.from(drawing)), ({ line }) => line)).toEqual([text]);
    }
  });
  fc.assert(property, { seed: SEED, numRuns: 500 });
});

test.each([
  ["piece", PIECE_BYTES, 30],
  ["block", BLOCK_BYTES, 8],
])("lines are found where one %s of the search ends and the next begins", (_, size, numRuns) => {
  // The codes that go by the top of the screen depend on where a page starts, so History has no one answer for them.
  const relative = outputWith([...INVALID, ...STRINGS, ...IN_LINE, "\x1b[A", "\x1b[2A", "\x1b[F"]);
  const property = fc.property(relative, fc.nat(), (bytes, cut) => {
    const filler = Buffer.alloc(size - (cut % bytes.length), `${"~".repeat(999)}\n`).fill(
      "\n",
      size - (cut % bytes.length) - 50,
    );
    using run = record([["stdout", Buffer.concat([filler, bytes])]]);
    for (const { text, offset } of run
      .linesOn({ offset: filler.length - 50 })
      .filter((line) => line.text !== "")) {
      const hit = run.search({ query: text }).find((each) => each.offset === offset);
      expect(hit && run.opened(hit)).toContain(text);
    }
  });
  fc.assert(property, { seed: SEED, numRuns });
});

test("a line is found as a later piece has left it, though neither piece has all of it", () => {
  using run = printed(`web Starting\n${`${"~".repeat(199)}\n`.repeat(300)}\x1b[301A\x1b[5GHealthy \n`);
  const hits = run.search({ query: "web Healthy" });
  expect(hits.map((hit) => run.opened(hit))).toEqual([["web Healthy "]]);
  expect(run.search({ query: "web Healthy" }, { from: hits[0].start })).toMatchObject([
    { line: "web Healthy " },
  ]);
});

test.each([
  ["plain text", "0123456789"],
  ["wide characters", "日本語😀"],
  ["colours", "\x1b[38;2;10;20;30mx\x1b[0m"],
  ["bytes that are not UTF-8", Buffer.from([0xff, 0x78])],
  ["a progress bar", "\r\x1b[Kfetching 42%"],
])("a hit far into a line of %s opens at the hit", (_, unit) => {
  for (const depth of [3000, 200_000, BLOCK_BYTES - 3, 2_500_000]) {
    const filler = Buffer.alloc(depth - (depth % Buffer.byteLength(unit)), unit);
    using run = record([
      ["stdout", "first\n"],
      ["stdout", filler],
      ["stdout", `nee\x1b[1mdlx\be${"-".repeat(100_000)}\n`],
    ]);
    const [hit, ...others] = run.search({ query: "needle" });
    expect(others).toEqual([]);
    expect(run.opened(hit)).toEqual([expect.stringMatching(/^.{0,1024}needle.{0,1024}$/)]);
    expect(run.linesOn({ offset: hit.offset, to: hit.offset + 16_384 })[0].text).toContain("needle");
    expect(run.search({ query: "needle" }, { from: hit.start })).toMatchObject([{ start: 6 }]);
    expect(run.search({ query: "needle" }, { from: hit.start + 1 })).toEqual([]);
  }
});

test("a line that the other stream cuts into is one hit, which opens at the part with the match", () => {
  using run = record([
    ["stdout", "GET /a "],
    ["stderr", "noise\n".repeat(20_000)],
    ["stdout", "failed\n"],
  ]);
  const hits = run.search({ query: "failed" });
  expect(hits).toMatchObject([{ line: "GET /a failed" }]);
  expect(run.opened(hits[0])).toEqual(["failed"]);
  expect(run.search({ query: "a" })).toMatchObject([{ offset: 0, line: "GET /a failed" }]);
});

test("pages of hits add up to all of them", () => {
  const property = fc.property(writes, (parts) => {
    using run = record(parts);
    const paged = [];
    for (let from = 0; from !== undefined;) {
      const [hit, next] = run.search({ query: "a" }, { from, limit: 2 });
      if (hit) paged.push(hit);
      from = next?.start;
    }
    expect(paged).toEqual(run.search({ query: "a" }));
  });
  fc.assert(property, { seed: SEED, numRuns: 30 });
});
