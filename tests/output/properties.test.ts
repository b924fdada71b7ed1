import { mkdtempSync, readdirSync, rmSync, statSync, truncateSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { createPipeDecoder } from "../../components/terminal/output-decoder";
import { segmentPath } from "../../server/output/format";
import { readHistory } from "../../server/output/history";
import { bytesOf, LogReader } from "../../server/output/log-reader";
import { LogWriter } from "../../server/output/log-writer";
import { readPage, readTail } from "../../server/output/pages";
import { renderText } from "../../server/output/text";
import { Matcher } from "../../server/plugins/search/matcher";

fc.configureGlobal({ seed: 20_261_225, numRuns: 60 });

const scratch = mkdtempSync(join(tmpdir(), "porthole-test-"));
afterAll(() => rmSync(scratch, { recursive: true }));

/** The smallest limit that gives the smallest segments, so that few bytes cross many of them. */
const LIMIT_BYTES = 32 * 1024;
const stream = fc.constantFrom("stdout", "stderr");
const writes = fc.array(fc.tuple(stream, fc.uint8Array({ minLength: 1, maxLength: 6000, size: "max" })), {
  minLength: 1,
  maxLength: 30,
  size: "max",
});

function record(parts) {
  const directory = mkdtempSync(join(scratch, "log-"));
  const writer = new LogWriter(directory, LIMIT_BYTES, { cols: 80, rows: 24 }, expect.unreachable);
  for (const [name, bytes] of parts) writer.append(name, Buffer.from(bytes));
  writer.close();
  return { directory, open: () => new LogReader(directory, { end: writer.end, closed: true }) };
}

test("any range of a log reads back as it was written, less what its limit dropped", () => {
  const property = fc.property(
    writes,
    fc.nat(),
    fc.integer({ min: 1, max: 20_000 }),
    (parts, at, maxBytes) => {
      const { directory, open } = record(parts);
      const log = open();
      const all = Buffer.concat(parts.map(([, bytes]) => bytes));
      const from = at % all.length;
      const kept = all.subarray(Math.max(from, log.start));

      const lengths = readdirSync(directory).map((name) => statSync(join(directory, name)).size);
      expect(lengths.reduce((sum, length) => sum + length, 0)).toBeLessThanOrEqual(LIMIT_BYTES + 100);
      expect(log.end - log.start).toBeGreaterThanOrEqual(Math.min(all.length, LIMIT_BYTES * 0.8));
      expect(log.droppedBetween(from, log.end)).toBe(all.length - from - kept.length);
      expect(bytesOf(log.read({ from, maxBytes })).equals(kept.subarray(0, maxBytes))).toBe(true);
      expect(bytesOf(log.readLast({ from, maxBytes })).equals(kept.subarray(-maxBytes))).toBe(true);
    },
  );
  fc.assert(property);
});

/** A text for each stream, and the writes of a process that prints both a few bytes at a time. */
function interleaved(pieces: string[]) {
  const text = fc.string({ unit: fc.constantFrom(...pieces), maxLength: 60, size: "max" });
  const cuts = fc.infiniteStream(fc.tuple(stream, fc.integer({ min: 1, max: 5 })));
  return fc.tuple(text, text, cuts).map(([stdout, stderr, next]) => {
    const left = { stdout: Buffer.from(stdout), stderr: Buffer.from(stderr) };
    const parts = [];
    while (left.stdout.length + left.stderr.length > 0) {
      const [name, length] = next.next().value;
      parts.push([name, left[name].subarray(0, length)]);
      left[name] = left[name].subarray(length);
    }
    return { texts: { stdout, stderr }, parts };
  });
}

const LETTERS = ["a", "\n", "é", "…", "😀"];
const BOTH_RAW = { format: "raw", streams: ["stdout", "stderr"] };
const pageSize = fc.integer({ min: 1, max: 40 });

test("pages of any size add up to each stream's text, however its characters were split", () => {
  const property = fc.property(interleaved(LETTERS), pageSize, ({ texts, parts }, maxBytes) => {
    const log = record(parts).open();
    const read = { stdout: "", stderr: "" };
    for (let page = { has_more: true, next_offset: 0 }; page.has_more;) {
      page = readPage(log, { offset: page.next_offset, maxBytes, ...BOTH_RAW });
      read.stdout += page.stdout;
      read.stderr += page.stderr;
    }
    expect(read).toEqual(texts);
  });
  fc.assert(property);
});

test.each(["forward", "backward"])("so do the pages of its history, read %s", (direction) => {
  const property = fc.property(interleaved(LETTERS), pageSize, ({ texts, parts }, maxBytes) => {
    const log = record(parts).open();
    const isForward = direction === "forward";
    const [first, last] = isForward ? [log.start, log.end] : [log.end, log.start];
    let blocks = [];
    for (let offset = first; offset !== last;) {
      const page = readHistory(log, { direction, offset, maxBytes });
      expect(page.to).toBeGreaterThan(page.from);
      blocks = isForward ? [...blocks, ...page.blocks] : [...page.blocks, ...blocks];
      offset = isForward ? page.to : page.from;
    }
    const read = { stdout: "", stderr: "" };
    for (const block of blocks) read[block.stream] += block.text;
    expect(read).toEqual(texts);
  });
  fc.assert(property);
});

test("a tail of any size is the end of each stream's text", () => {
  const property = fc.property(interleaved(LETTERS), pageSize, ({ texts, parts }, maxBytes) => {
    const log = record(parts).open();
    const tail = readTail(log, { maxBytes, ...BOTH_RAW }, 1000);
    expect(texts.stdout.endsWith(tail.stdout) && texts.stderr.endsWith(tail.stderr)).toBe(true);
    expect(readTail(log, { maxBytes: 1000, ...BOTH_RAW }, 1000)).toMatchObject(texts);
  });
  fc.assert(property);
});

test("the dashboard keeps each stream's characters and sequences whole, and tags them as its own", () => {
  const [STDOUT_TAG, STDERR_TAG] = ["\x1b[25m", "\x1b[5m"];
  const sequences = ["\x1b[31m", "\x1b[0m", "\x1b[2K", "\x1b]0;title\x07", "\x1b]8;;link\x1b\\"];
  const property = fc.property(interleaved([...LETTERS, ...sequences]), ({ texts, parts }) => {
    const decoder = createPipeDecoder();
    const read = { stdout: "", stderr: "" };
    for (const [name, bytes] of parts) {
      const [before, ...tagged] = decoder
        .decode(bytes, name)
        .split(name === "stdout" ? STDOUT_TAG : STDERR_TAG);
      const text = tagged.join("");
      expect(before).toBe("");
      expect(sequences.reduce((rest, sequence) => rest.replaceAll(sequence, ""), text)).not.toContain("\x1b");
      read[name] += text;
    }
    expect(read).toEqual(texts);
  });
  fc.assert(property);
});

test("an index that is cut anywhere costs no output", () => {
  const parts = ["stdout", "stderr", "stdout"].map((name) => [name, Buffer.from(`${name}\n`)]);
  const { directory, open } = record(parts);
  const index = segmentPath(directory, 0, "idx");
  for (let size = statSync(index).size; size >= 0; size -= 1) {
    truncateSync(index, size);
    expect(bytesOf(open().read({ maxBytes: 100 })).toString()).toBe("stdout\nstderr\nstdout\n");
  }
});

test("rendered text has no control characters but newlines and tabs, and rendering it again changes nothing", () => {
  const pieces = [
    "\x1b",
    "[",
    "]",
    "2",
    ";",
    "H",
    "J",
    "K",
    "m",
    "A",
    "\r",
    "\n",
    "\b",
    "\x07",
    "\t",
    "x",
    "é",
  ];
  const property = fc.property(fc.string({ unit: fc.constantFrom(...pieces), size: "medium" }), (output) => {
    const text = renderText(output);
    expect(text.replaceAll(/[\n\t]/g, "")).not.toMatch(/\p{Cc}/u);
    expect(renderText(text)).toBe(text);
  });
  fc.assert(property, { numRuns: 2000 });
});

test("the search's short cuts find exactly the lines that a plain test of each line finds", () => {
  const atoms = [
    "ab",
    "c",
    "abc",
    " ",
    ".",
    "\\.",
    "[ab]",
    "[^a]",
    "(ab|c)",
    "(?:bc)",
    "\\x61",
    "\\s",
    "|",
    "^",
    "$",
    "é",
  ];
  const piece = fc.tuple(fc.constantFrom(...atoms), fc.constantFrom("", "", "", "?", "*", "+", "{0,1}"));
  const source = fc
    .array(piece, { minLength: 1, maxLength: 4 })
    .map((pieces) => pieces.map(([atom, repeat]) => (/^[|^$]$/.test(atom) ? atom : atom + repeat)).join(""));
  const line = fc.string({ unit: fc.constantFrom("a", "b", "abc", "C", " ", ".", "É", "\x1b[1m") });
  const lines = fc.array(line, { minLength: 1, maxLength: 3 });
  const property = fc.property(source, fc.boolean(), lines, (query, ignore_case, all) => {
    const found = new Matcher({ query, regex: true, ignore_case }).matches(
      Buffer.from(`${all.join("\r\n")}\r\n`),
    );
    const pattern = new RegExp(query, ignore_case ? "i" : "");
    expect(Array.from(found, (match) => match.line)).toEqual(
      all.map(renderText).filter((text) => pattern.test(text)),
    );
  });
  fc.assert(property, { numRuns: 3000 });
});
