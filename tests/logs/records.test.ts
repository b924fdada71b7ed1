import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { eventually, untilFile, upStack } from "../support/stacks";
import { MODES, sharedPorthole } from "../support/system";
import { SAMPLES, SEPARATE } from "./samples";

const porthole = sharedPorthole();

let files = 0;
async function printed(text: string, input = {}): Promise<string> {
  const file = join(porthole.project, `output-${(files += 1)}`);
  writeFileSync(file, text);
  return (await porthole.run(`cat ${file}`, input)).process_id;
}
const lines = (...records: object[]) => records.map((record) => `${JSON.stringify(record)}\n`).join("");
const query = async (input: object) => (await porthole.call("log_query", input)).records;
const messages = async (input: object) => (await query(input)).map(({ message }) => message);

describe("formats", () => {
  test.each(MODES)("each sample is one record on $mode, and its bytes stay", async ({ show_in_terminal }) => {
    const text = SAMPLES.map((sample) => `${sample.text}next\n`).join("");
    const process_id = await printed(text, { show_in_terminal });
    const records = await query({ process_id, limit: 1000 });
    for (const [index, { name, record }] of SAMPLES.entries()) {
      expect({ level: undefined, ...records[2 * index] }, name).toMatchObject(record);
      expect(records[2 * index + 1].message, name).toBe("next");
    }
    expect((await porthole.download(process_id)).toString().replaceAll("\r", "")).toBe(text);
  });

  test("a BOM, CRLF, blank lines and a last line with no break change nothing", async () => {
    const read = async (text: string) =>
      (await query({ process_id: await printed(text), limit: 1000 })).map(({ level, message }) => [
        level,
        message,
      ]);
    const clean = await read(SAMPLES.map(({ text }) => text).join("next\n"));
    const saved = SAMPLES.map(({ text }) => text).join("\nnext\n\n");
    expect(await read(`\ufeff${saved.trimEnd().replaceAll("\n", "\r\n")}`)).toEqual(clean);
  });

  test.each(SEPARATE)("a failure after %s is an error of its own", async (...sample) => {
    const records = await query({ process_id: await printed(sample.join("\n")) });
    expect(records.slice(1)).toMatchObject([{ level: "error", message: sample.slice(1).join("\n") }]);
  });

  test("a trace takes no record that comes before its frames", async () => {
    const process_id = await printed(
      "Error: full\ninfo: served\nGET /a 200\nerror: down\n    at f (/a.js:1:1)\n",
    );
    expect((await query({ process_id })).map(({ level }) => level)).toEqual([
      "error",
      "info",
      undefined,
      "error",
    ]);
  });

  test("each of Docker Compose's containers has traces and groups of its own", async () => {
    const process_id = await printed(
      [
        "api-1  | ERROR timeout",
        "db-1   | ERROR timeout",
        "api-1  | Traceback (most recent call last):",
        "db-1   | INFO ready",
        'api-1  |   File "a.py", line 1, in f',
        "api-1  | KeyError: 1",
        "web-1  | ERROR timeout",
      ].join("\n"),
    );
    const { errors } = await porthole.call("log_list_errors", { process_id });
    expect(errors.map(({ message }) => message)).toEqual([
      "web-1: timeout",
      "db-1: timeout",
      "api-1: timeout: KeyError: 1",
    ]);
    expect(await messages({ process_id, where: { container: "db-1" } })).toEqual(["timeout", "ready"]);
  });

  test("stderr alone makes no error, and does not break into a line of stdout", async () => {
    const step = (name: string) => `${untilFile(name)}; `;
    const process_id = await porthole.launch(
      `printf '{"level":40,'; ${step("one")}echo note >&2; ${step("two")}echo '"msg":"whole"}'`,
    );
    await expect.poll(() => query({ process_id })).toHaveLength(1);
    writeFileSync(join(porthole.project, "one"), "");
    await expect.poll(() => query({ process_id })).toHaveLength(2);
    writeFileSync(join(porthole.project, "two"), "");
    await porthole.call("wait_for_process", { process_id });
    const [first, second] = await query({ process_id });
    expect(first).toMatchObject({ offset: 0, level: "warn", message: "whole" });
    expect(second).toEqual({
      process_id,
      offset: 12,
      time: expect.any(Number),
      stream: "stderr",
      message: "note",
    });
  });
});

describe("filters", () => {
  test("level, text and fields", async () => {
    const process_id = await printed(
      lines(
        { level: 30, error: null, status: 200, req: { id: "r-1" }, msg: "one" },
        { level: 30, error: null, "http.route": "/é", tags: ["a", "b"], ok: true, msg: "two" },
        { level: 30, error: null, req: { id: "r-12" } },
        { level: 50, status: 500, requestId: "r-1", msg: "Database is down" },
      ) + 'WARN retrying r-1, took=3s\n{"msg":"caf\\u00e9","wait":1.5e-05}\n',
    );
    const found = (filter: object) => messages({ process_id, ...filter });
    expect(await found({ level: "warn" })).toEqual(["Database is down", "retrying r-1, took=3s"]);
    expect(await found({ text: "error" })).toEqual(["Database is down"]);
    expect(await found({ text: "DATABASE" })).toEqual(["Database is down"]);
    expect(await found({ text: "É" })).toEqual(["two", "café"]);
    expect(await found({ where: { "req.id": "r-1" } })).toEqual(["one"]);
    expect(await found({ where: { status: "500" } })).toEqual(["Database is down"]);
    expect(await found({ where: { status: 200, error: null } })).toEqual(["one"]);
    expect(await found({ where: { "http.route": "/é", tags: "b", ok: true } })).toEqual(["two"]);
    expect(await found({ where: { took: "3s" } })).toEqual(["retrying r-1, took=3s"]);
    expect(await found({ where: { wait: 0.000015 } })).toEqual(["café"]);
    expect(await found({ where: { "*": null }, level: "warn" })).toEqual([]);
    expect(await found({ where: { "*": null } })).toHaveLength(3);
    expect(await found({ where: { constructor: "x" } })).toEqual([]);
    expect(await found({ where: { "*": "r-1" } })).toEqual([
      "one",
      "Database is down",
      "retrying r-1, took=3s",
    ]);
    expect(await found({ level: "error", text: "one" })).toEqual([]);
  });

  test("a stack's records are merged across services and restarts, by time and in pages", async () => {
    const says = (name: string) => `echo INFO ${name} 1; ${untilFile("go")}; echo ERROR ${name} 2; sleep 600`;
    await using stack = await upStack(porthole, { Procfile: `api: ${says("api")}\nweb: ${says("web")}` });
    const stack_id = stack.id;
    await expect.poll(() => query({ stack_id })).toHaveLength(2);
    const middle = Math.max(...(await query({ stack_id })).map(({ time }) => time));
    await expect.poll(Date.now).toBeGreaterThan(middle);
    stack.write("go", "");
    await expect.poll(() => query({ stack_id })).toHaveLength(4);
    await stack.control("api", "restart");
    await expect.poll(() => query({ stack_id })).toHaveLength(6);

    const all = await query({ stack_id });
    expect(all.map(({ time }) => time)).toEqual(all.map(({ time }) => time).toSorted((a, b) => a - b));
    expect(await query({ stack_id, until: middle })).toEqual(all.slice(0, 2));
    expect(await query({ stack_id, since: middle + 1 })).toEqual(all.slice(2));
    expect(await query({ stack_id, limit: 2 })).toEqual(all.slice(4));
    expect(await messages({ stack_id, services: ["api"] })).toEqual(["api 1", "api 2", "api 1", "api 2"]);
    for (const direction of ["backward", "forward"]) {
      const pages = [];
      for (let page = { next_cursor: undefined }; pages.length === 0 || page.next_cursor;)
        pages.push(
          (page = await porthole.call("log_query", {
            stack_id,
            direction,
            limit: 1,
            cursor: page.next_cursor,
          })),
        );
      const paged = pages.flatMap(({ records }) => records);
      expect(direction === "forward" ? paged : paged.toReversed()).toEqual(all);
    }

    const { buckets, total } = await porthole.call("log_count", { stack_id, max_buckets: 1 });
    expect([total, buckets.map(({ counts }) => counts)]).toEqual([6, [{ info: 3, error: 3 }]]);
    const { api, web } = await stack.until({ api: "running", web: "running" });
    const latest = await porthole.call("log_count", { stack_id, level: "error", latest_runs: true });
    expect(latest.by_run).toEqual({ [api.process_id]: 1, [web.process_id]: 1 });
  });

  test.each([
    [{}, "Give either process_id, or stack_id"],
    [{ process_id: "a", stack_id: "b" }, "Give either process_id, or stack_id"],
    [{ stack_id: "none" }, "no stack"],
    [{ process_id: "a", level: "loud" }, "level"],
    [{ process_id: "a", cursor: "7" }, "next_cursor"],
  ])("%j is refused", async (input, message) => {
    expect((await porthole.tryCall("log_query", input)).body.error.message).toContain(message);
  });
});

describe("errors", () => {
  const errors = async (input: object) => (await porthole.call("log_list_errors", input)).errors;

  test("are grouped by what stays when ids and numbers change", async () => {
    const ids = [
      "7",
      "81234",
      "9f3c2a1b",
      "deadbeef",
      "V1StGXR8_Z5jdHi6B-myT",
      "KxPqRtYwZaBcDeFgHiJkL",
      "abcdefab-1234-4abc-8def-abcdefabcdef",
      "ann@example.com",
      "10.0.0.7:5432",
    ];
    const text = lines(
      ...ids.map((id, index) => ({ level: 50, msg: `Order ${id} failed after ${index * 1.25}ms` })),
      { level: 50, msg: "request failed", err: { message: "no card" } },
      { level: 50, msg: "request failed", err: { message: "no stock" } },
      { level: 40, msg: "only a warning" },
    );
    const process_id = await printed(text);
    expect(await errors({ process_id })).toMatchObject([
      { message: "request failed: no stock", count: 1, process_id },
      { message: "request failed: no card", count: 1 },
      {
        message: "Order 10.0.0.7:5432 failed after 10ms",
        count: ids.length,
        offset: text.indexOf('{"level":50,"msg":"Order 10.'),
      },
    ]);
  });

  test("a flood of different errors hides no frequent one, and is counted", async () => {
    const word = (number: number) => number.toString(10).replaceAll(/\d/g, (digit) => "ghijklmnop"[digit]);
    const rare = Array.from({ length: 3000 }, (_, number) => `ERROR no ${word(number)}\n`).join("");
    const process_id = await printed(`ERROR down user=ann\nERROR down user=bo\n${rare}`);
    const answer = await porthole.call("log_list_errors", { process_id, limit: 1000 });
    expect(answer).toMatchObject({ total_count: 3002, ungrouped_count: 3002 - answer.total - 1 });
    expect(answer.errors.at(-1)).toMatchObject({ message: "down user=bo", count: 2 });
  });

  test("one that the runs before did not have is new", async () => {
    await using stack = await upStack(porthole, {
      Procfile: "api: cat says; sleep 600",
      says: "ERROR old 1\nERROR gone\n",
    });
    const stack_id = stack.id;
    await expect.poll(() => errors({ stack_id })).toHaveLength(2);
    expect((await errors({ stack_id })).filter((error) => error.new)).toEqual([]);
    stack.write("says", "ERROR old 2\nERROR fresh\n");
    await stack.control("api", "restart");
    await expect.poll(() => errors({ stack_id })).toHaveLength(3);

    const brief = (list) => list.map((error) => [error.message, error.count, error.new]);
    const ofStack = await errors({ stack_id });
    expect(brief(ofStack)).toEqual([
      ["fresh", 1, true],
      ["old 2", 2, undefined],
      ["gone", 1, undefined],
    ]);
    expect(ofStack[1].first_time).toBeLessThan(ofStack[1].last_time);
    const { process_id } = (await stack.until({ api: "running" })).api;
    expect(brief(await errors({ process_id }))).toEqual([
      ["fresh", 1, true],
      ["old 2", 1, undefined],
    ]);
  });

  test.each([
    [`${process.execPath} -e 'console.log("ERROR handled"); throw new RangeError("far")'`, "RangeError: far"],
    ["echo 'Error: port taken'; echo 'npm error Lifecycle script failed' >&2; exit 1", "Error: port taken"],
    ["echo starting; no-such-program", expect.stringMatching(/no-such-program: .*not found/)],
    ["echo 'give a name' >&2; echo bye; exit 2", "give a name"],
    ["echo ERROR no cache; echo INFO ready; ./absent 2>&1", expect.stringContaining("No such file")],
    ["echo ERROR no cache; echo 'bind: permission denied'; exit 1", "bind: permission denied"],
    ["printf 'Error: no db\\n    at f (a.js:1:1)\\nERROR startup failed\\n'; exit 1", "Error: no db"],
    ["echo 'bad indent' >&2; echo 'Finished: 0 errors'; exit 1", "bad indent"],
    [
      "echo 'undefined reference to f'; echo 'collect2: error: ld returned 1'; exit 1",
      "undefined reference to f",
    ],
    ["echo 'FAILED test_pay'; echo '1 failed in 2s'; exit 1", "FAILED test_pay"],
    ["echo 'make: *** [all] Error 1'; exit 2", "make: *** [all] Error 1"],
    ["echo 'cache is missing'; echo 'job 2 failed'; exit 1", "job 2 failed"],
    ["echo fine; exit 1", undefined],
    ["echo listening >&2; kill -9 $$", undefined],
    ["echo ERROR handled", undefined],
  ])("the likely cause of `%s`", async (command, cause) => {
    const { process_id } = await porthole.run(command);
    expect((await porthole.call("log_list_errors", { process_id })).likely_cause?.message).toEqual(cause);
  });

  test("`porthole status` gives a failed service's cause", async () => {
    await using stack = await upStack(porthole, { Procfile: "api: echo FATAL no database; exit 1" });
    await stack.until({ api: "failed" });
    const { stdout } = await porthole.cli(["status", "--file", stack.file]);
    expect(stdout).toContain("Likely cause in api: no database");
  });
});

test("`porthole logs` with a filter gives the records of log_query, and follows them", async () => {
  const first = lines(
    { level: 30, msg: "quiet" },
    { level: 40, id: 7, msg: "slow" },
    { level: 50, msg: "bad" },
  );
  writeFileSync(join(porthole.project, "first"), first);
  const process_id = await porthole.launch(
    `cat first; ${untilFile("more")}; printf '    at f (a.js:1:1)\\nERROR half'; ${untilFile("rest")}; echo ' and half'`,
  );
  await expect.poll(() => query({ process_id })).toHaveLength(3);
  const logs = async (...flags: string[]) =>
    (await porthole.cli(["logs", process_id, ...flags])).stdout.trimEnd().split("\n");

  expect((await logs("--level", "WARN", "--json")).map((line) => JSON.parse(line))).toEqual(
    await query({ process_id, level: "warn" }),
  );
  expect(await logs("--where", "id=7", "--since", "1h")).toEqual([
    expect.stringMatching(/^[\d:]{8} WARN  slow id=7$/),
  ]);

  const follower = porthole.spawnCli(["logs", process_id, "--level", "warn", "-n", "1", "-f"]);
  let shown = "";
  follower.stdout.on("data", (chunk) => (shown += chunk));
  const closed = new Promise((resolve) => follower.once("close", resolve));
  await eventually(() => expect(shown).toContain("bad"));
  writeFileSync(join(porthole.project, "more"), "");
  await eventually(() => expect(shown).toContain("at f"));
  writeFileSync(join(porthole.project, "rest"), "");
  expect(await closed).toBe(0);
  expect(shown.replaceAll(/^\S+ /gm, "")).toBe("ERROR bad\n    at f (a.js:1:1)\nERROR half and half\n");
});
