import { mkdtempSync } from "node:fs";
import { dirname, join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { STREAMS } from "../../server/output/format";
import { LogWriter } from "../../server/output/log-writer";
import { KEYS_FORMATS } from "../../server/plugins/logs/formats/keys";
import { LINE_FORMATS, PREFIX_FORMATS } from "../../server/plugins/logs/formats/lines";
import { TRACE_FORMATS } from "../../server/plugins/logs/formats/traces";
import { BLOCK_BYTES } from "../../server/plugins/logs/reading/block";
import { grammarOf } from "../../server/plugins/logs/reading/grammar";
import { answer } from "../../server/plugins/logs/reading/jobs";
import { split } from "../../server/plugins/logs/reading/splitter";
import { voicesIn } from "../../server/plugins/logs/reading/voices";
import { SAMPLES } from "../logs/samples";
import { cutAt, ODD_CHARACTERS, scratchFiles, textOf } from "../support/properties";

const grammar = grammarOf([...KEYS_FORMATS, ...LINE_FORMATS, ...TRACE_FORMATS, ...PREFIX_FORMATS]);
const scratch = dirname(scratchFiles()("nothing", ""));

const whole = SAMPLES.map(({ text }) => text);
const loose = whole.flatMap((text) => text.split(/(?<=\n)/));
const output = fc
  .array(
    fc.oneof(
      fc.constantFrom(...whole),
      fc.constantFrom(...loose),
      fc.constantFrom(...loose.map((line) => `db-1  | ${line}`)),
      textOf(["a", " ", "\n", "\r", "\b", "\x1b[31m", "\x1b[2A", "\x1b]", '{"', ...ODD_CHARACTERS]),
    ),
    { maxLength: 12, size: "max" },
  )
  .map((parts) => Buffer.from(parts.join("")));
const cuts = fc.array(fc.nat(), { maxLength: 12, size: "max" });

test("records cover every byte once, and each starts on a line", () => {
  const bytes = fc.oneof(
    output,
    fc.uint8Array().map((array) => Buffer.from(array)),
  );
  fc.assert(
    fc.property(bytes, (printed) => {
      const spans = [...split(printed, grammar)];
      const voices = voicesIn(printed, grammar.prefixes);
      const lineStarts = Array.from(printed.keys()).filter((at) => at === 0 || printed[at - 1] === 10);
      expect(voices.flatMap(({ positions }) => positions).toSorted((a, b) => a - b)).toEqual(lineStarts);
      for (const { text, positions } of voices) {
        const own = spans.filter(({ position }) => positions.includes(position));
        expect(text.split("\n")).toHaveLength(positions.length + 1);
        expect(own.map(({ start, end }) => text.slice(start, end)).join("")).toBe(text);
        for (const { start, position } of own)
          expect(position).toBe(positions[text.slice(0, start).split("\n").length - 1]);
      }
    }),
  );
});

/** The records of a real log, which starts at the offset `start`. */
function recordsOf(writes: [stream: string, bytes: Buffer][], start = 0) {
  const directory = mkdtempSync(join(scratch, "log-"));
  const writer = new LogWriter(directory, Infinity, { cols: 80, rows: 24 }, () => {});
  writer.end = start;
  for (const [stream, bytes] of writes) writer.append(stream, bytes);
  writer.close();
  return [0, BLOCK_BYTES]
    .flatMap((from) =>
      answer({ directory, from, to: from + BLOCK_BYTES, filter: {}, ask: "first", limit: 1000 }, grammar),
    )
    .map(({ offset: _offset, time: _time, ...record }) => record);
}

test("they are the same however the streams are chunked and mixed, and wherever a block ends", () => {
  const turns = fc.array(fc.boolean(), { minLength: 26, maxLength: 26 });
  fc.assert(
    fc.property(output, output, cuts, turns, fc.nat(), (stdout, stderr, places, order, edge) => {
      const queues = [cutAt(stdout, places), cutAt(stderr, places)];
      const writes = [
        ...order.map(Number),
        ...queues.flatMap((queue, side) => queue.map(() => side)),
      ].flatMap((side) => queues[side].splice(0, 1).map((bytes) => [STREAMS[side], bytes]));
      const mixed = recordsOf(writes, BLOCK_BYTES - (edge % (stdout.length + stderr.length + 1)));
      const apart = recordsOf([
        ["stdout", stdout],
        ["stderr", stderr],
      ]);
      expect(STREAMS.flatMap((name) => mixed.filter(({ stream }) => stream === name))).toEqual(apart);
    }),
  );
});
