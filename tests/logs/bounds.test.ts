import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { sharedPorthole } from "../support/system";

const porthole = sharedPorthole();

const peakBytes = () =>
  Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${porthole.server.pid}/status`, "utf8"))[1]) * 1024;

async function recordsOf(text: string, input = {}) {
  writeFileSync(join(porthole.project, "output"), text);
  const { process_id } = await porthole.run("cat output");
  await porthole.call("log_list_errors", { process_id });
  return porthole.call("log_query", { process_id, ...input });
}

test("a line of 100 MB is one short record, and is never held whole", async () => {
  const start = `{"level":50,"msg":"huge","body":"`;
  const { process_id } = await porthole.run(
    `echo INFO before; printf '${start}'; head -c 100000000 /dev/zero | tr '\\0' x; echo '"}'; echo INFO after`,
  );
  const before = peakBytes();
  const answer = await porthole.call("log_query", { process_id });
  expect(answer.records).toMatchObject([
    { message: "before" },
    { level: "error", message: "huge", cut: true },
    { message: "after", offset: 12 + start.length + 100_000_003 },
  ]);
  expect(peakBytes() - before).toBeLessThan(100_000_000);
});

test("JSON that is nested deeply, or wide, is cut short", async () => {
  const deep = `{"level":50,"msg":"deep","a":${"[".repeat(50_000)}7${"]".repeat(50_000)}}`;
  const objects = `{${'"a":{'.repeat(20_000)}${"}".repeat(20_000)},"level":50,"msg":"objects"}`;
  const wide = JSON.stringify({ level: 50, msg: "wide", a: Array(50_000).fill(1) });
  const text = [deep, objects, wide].join("\n");
  const { records } = await recordsOf(text);
  expect(records).toMatchObject(
    ["deep", "objects", "wide"].map((message) => ({ level: "error", message, cut: true })),
  );
  expect(JSON.stringify(records).length).toBeLessThan(40_000);
  expect((await recordsOf(text, { where: { "*": 7 } })).records).toMatchObject([{ message: "deep" }]);
});

test("a page of long records is cut short, and its cursor goes on", async () => {
  const { records, next_cursor } = await recordsOf(`${"x".repeat(50_000)}\n`.repeat(100));
  expect(JSON.stringify(records).length).toBeLessThan(1_001_000);
  const earlier = await porthole.call("log_query", {
    process_id: records[0].process_id,
    cursor: next_cursor,
  });
  expect(earlier.records.at(-1).offset).toBe(records[0].offset - 50_001);
});

// A pattern whose time grew faster than its input would pass the limit for one block on these.
test.each([
  "\n",
  " ",
  "\t",
  '"',
  '{"',
  '{"a":',
  '{"a":{',
  '\\"',
  "a=",
  "a=b ",
  'a="',
  "a='",
  "1",
  "1:",
  "a.",
  "a-",
  "A",
  "[",
  "[a] ",
  "12:00:00 ",
  "ERROR ",
  "Error",
  "Error: x\n",
  "  at ",
  "  at a:1\n",
  '  File "x", line 1\n',
  "Traceback (most recent call last):\n",
  "Traceback (most recent call last):\n  x\nE\n\nDuring handling of the above exception\n\n",
  "panic: x\n",
  "goroutine 1 \n",
  "a:1:in `",
  "a:1:in 'b': c\n",
  "/a:1\nb\n^\n",
  "thread 'a' panicked at ",
  "npm error\n",
  "\x1b[500C",
  "\x1b[9Cx\r\n",
  "a@",
  "a-1 | x\n",
  "[ERROR] \n",
  "  [cause]: x\n",
  "  at a:1\n  [cause]: x\n",
  "a\n\t",
])("a megabyte of %j is read", async (piece) => {
  const body = piece.repeat(1_000_000 / piece.length);
  const starts = piece.includes("\n") ? [""] : ["", "ERROR ", '{"level":50,"msg":"', "12:00:00 "];
  const text = starts.map((start) => start + body).join("\n");
  const { records } = await recordsOf(`${text}\nINFO last\n`, { text: "last" });
  expect(records.at(-1).message).toBe("last");
});
