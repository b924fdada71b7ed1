import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { freePort, isAlive, MODES, pidsIn, sharedPorthole } from "../support/system";

const porthole = sharedPorthole({
  env: { npm_lifecycle_event: "start", npm_config_local_prefix: "/porthole", PAGER: "less" },
});

describe.each(MODES)("on $mode", ({ show_in_terminal }) => {
  test("a run records who started it, where, and how it ended", async () => {
    mkdirSync(join(porthole.project, "sub dir"), { recursive: true });
    const input = { working_directory: "sub dir", environment: { COLOR: "teal é" }, show_in_terminal };
    const before = Date.now();
    const result = await porthole.run('echo "$PWD $COLOR"; exit 7', input);
    const directory = join(porthole.project, "sub dir");
    expect(result).toMatchObject({ stdout: `${directory} teal é\n`, status: "FAILED", exit_code: 7 });

    const info = await porthole.call("get_process", { process_id: result.process_id });
    expect(info).toMatchObject({
      working_directory: directory,
      started_by: { name: "owner", kind: "person" },
      end_reason: "exited",
      stopping: false,
    });
    expect(info.start_time).toBeGreaterThanOrEqual(before);
    expect(info.end_time).toBeGreaterThanOrEqual(info.start_time);
    expect(JSON.stringify(info)).not.toContain("teal");
  });

  test("a run ended by a signal has the signal and no exit code", async () => {
    const result = await porthole.run("kill -USR1 $$", { show_in_terminal });
    expect(result).toMatchObject({ status: "FAILED", end_reason: "signaled", signal: "SIGUSR1" });
    expect(result).not.toHaveProperty("exit_code");
  });

  test("a timeout stops the whole tree", async () => {
    const result = await porthole.run('sleep 300 & echo "pid $!"; wait', {
      timeout_seconds: 1,
      show_in_terminal,
    });
    expect(result).toMatchObject({ status: "TIMED_OUT", timed_out: true, end_reason: "timed_out" });
    expect(pidsIn(result.stdout).map(isAlive)).toEqual([false]);
  });

  test("input reaches the process, and so does its end", async () => {
    const process_id = await porthole.launch("cat /dev/stdin > typed; cat typed >&2", { show_in_terminal });
    await porthole.call("write_process_input", { process_id, input_data: "één", append_newline: true });
    await porthole.call("write_process_input", { process_id, input_data: "two", close_stdin: true });
    expect((await porthole.call("wait_for_process", { process_id })).process.status).toBe("COMPLETED");
    expect((await porthole.run("cat typed")).stdout).toBe("één\ntwo");

    expect(await porthole.call("write_process_input", { process_id, input_data: "late" })).toEqual({
      success: false,
      error_message: "The process has already ended (COMPLETED, exited, exit code 0).",
    });
  });

  test("a large input arrives whole", async () => {
    const process_id = await porthole.launch("grep -c '^line$' > count", { show_in_terminal });
    const input_data = "line\n".repeat(100_000);
    await porthole.call("write_process_input", { process_id, input_data, close_stdin: true });
    await porthole.call("wait_for_process", { process_id });
    expect((await porthole.run("cat count")).stdout).toBe("100000\n");
  });

  test("a leader that redirects all its stdio keeps running", async () => {
    const result = await porthole.run("exec >/dev/null 2>&1 </dev/null; sleep 0.5", { show_in_terminal });
    expect(result.status).toBe("COMPLETED");
  });

  test("a run inherits no other run's terminal", async () => {
    const other = await porthole.launch("sleep 300", { show_in_terminal: true });
    const { stdout } = await porthole.run("ls -l /proc/self/fd", { show_in_terminal });
    await porthole.call("kill_process", { process_id: other });
    expect(stdout).toContain(" 2 -> ");
    expect(stdout).not.toContain("ptmx");
  });

  test("an agent's git diff never waits on a pager", async () => {
    const { token } = await porthole.call("token_create", { label: "bot", agent: true });
    const command = `
      cd "$(mktemp -d -p .)" && git init -q . && git config core.pager less &&
      touch numbers && git add numbers && seq 500 > numbers && git diff`;
    const input = { command, show_in_terminal, wait_for_completion: true, max_wait_seconds: 20 };
    const result = await porthole.call("launch_process", input, { authorization: `Bearer ${token}` });
    expect(result).toMatchObject({ exit_code: 0, stdout: expect.stringContaining("+500") });
  });
});

test("pipes keep the streams apart, and /dev/stderr can be opened", async () => {
  const result = await porthole.run("echo out > /dev/stdout; echo x > /dev/stderr; echo $PAGER");
  expect(result).toMatchObject({ stdout: "out\ncat\n", stderr: "x\n", exit_code: 0, truncated: false });
});

test("a terminal has the size asked for, and a person keeps their pager", async () => {
  const result = await porthole.run("stty size; echo $TERM $PAGER >&2", {
    show_in_terminal: true,
    cols: 91,
    rows: 17,
  });
  expect(result).toMatchObject({ stdout: "17 91\nxterm-256color less\n", stderr: "" });
});

test("what `npm start` added to the server's environment stays out of runs", async () => {
  expect((await porthole.run("env")).stdout).not.toMatch(/^npm_/m);
});

test("a command that starts with a dash is a command, not an option of the shell", async () => {
  expect(await porthole.run("--version")).toMatchObject({ exit_code: 127 });
});

test("a launch result holds the two ends of a long output", async () => {
  const result = await porthole.run("seq 200000; echo oops >&2; seq 200001 400000");
  expect(result).toMatchObject({ truncated: true, stderr: "oops\n" });
  expect(result.stdout).toMatch(/^1\n2\n[^]*cut here[^]*\n400000\n$/);
  expect(Buffer.byteLength(result.stdout)).toBeLessThanOrEqual(32 * 1024);
});

test("input that is never read is refused past its limit", async () => {
  const process_id = await porthole.launch("sleep 300");
  const write = () => porthole.call("write_process_input", { process_id, input_data: "x".repeat(3_000_000) });
  for (let count = 0; count < 5; count += 1) expect(await write()).toEqual({ success: true });
  expect(await write()).toEqual({
    success: false,
    error_message: expect.stringContaining("not reading its input"),
  });
  await porthole.call("kill_process", { process_id });
});

describe("waiting", () => {
  test("a launch returns at a pattern, even one that is coloured and split across writes", async () => {
    const command = String.raw`printf '\033[32mlisten'; sleep 0.2; printf 'ing\033[0m on 80\n'; sleep 300`;
    const result = await porthole.call("launch_process", {
      command,
      wait_for_pattern: "^listening on \\d+$",
    });
    expect(result).toMatchObject({ status: "RUNNING", outcome: "matched", stdout: "listening on 80\n" });
  });

  test("a launch returns when a port opens", async () => {
    const port = await freePort();
    const command = `sleep 0.3; "${process.execPath}" -e 'http.createServer((_, r) => r.end("up")).listen(${port}, "127.0.0.1")'`;
    expect(await porthole.call("launch_process", { command, wait_for_port: port })).toMatchObject({
      outcome: "listening",
    });
    expect(await (await fetch(`http://127.0.0.1:${port}`)).text()).toBe("up");
  });

  test("the wait is bounded, and the process runs on", async () => {
    const result = await porthole.run("sleep 300", { max_wait_seconds: 0.2 });
    expect(result).toMatchObject({ status: "RUNNING", outcome: "still_running", timed_out: false });
  });

  test("a stop releases whoever is waiting", async () => {
    const process_id = await porthole.launch("sleep 300");
    const waiting = porthole.call("wait_for_process", { process_id, pattern: "never" });
    await porthole.call("kill_process", { process_id });
    expect(await waiting).toMatchObject({ outcome: "exited", process: { end_reason: "stopped" } });
  });

  test("an offset keeps earlier output from matching", async () => {
    const first = await porthole.call("launch_process", {
      command: "echo ready; cat",
      wait_for_pattern: "ready",
    });
    const wait = { process_id: first.process_id, pattern: "ready", offset: first.next_offset };
    expect((await porthole.call("wait_for_process", { ...wait, max_wait_seconds: 0 })).outcome).toBe(
      "still_running",
    );
    await porthole.call("write_process_input", { process_id: first.process_id, input_data: "ready" });
    expect((await porthole.call("wait_for_process", wait)).outcome).toBe("matched");
  });

  test("a runaway pattern is refused, with the id of the process that it left running", async () => {
    const command = `echo ${"a".repeat(60)}!; sleep 300`;
    const { status, body } = await porthole.tryCall("launch_process", {
      command,
      wait_for_pattern: "^(a+)+$",
    });
    expect(status).toBe(400);
    const [, process_id] = /^Process (\w+): The pattern took over/.exec(body.error.message);
    expect((await porthole.call("get_process", { process_id })).status).toBe("RUNNING");
  });
});

describe("names", () => {
  test("launches of one name that arrive together share one process", async () => {
    const launch = () => porthole.call("launch_process", { command: "sleep 300", name: "web" });
    const results = await Promise.all([launch(), launch(), launch()]);
    expect(new Set(results.map((result) => result.process_id)).size).toBe(1);
    expect(results.filter((result) => result.reused)).toHaveLength(2);
  });

  test("another command under a running name is a conflict, except in another project", async () => {
    const holder = await porthole.launch("sleep 300", { name: "api" });
    const input = { command: "sleep 301", name: "api" };
    const { status, body } = await porthole.tryCall("launch_process", input);
    expect(status).toBe(409);
    expect(body.error.message).toContain(`process ${holder}, started by owner`);
    const elsewhere = await porthole.call("launch_process", input, {
      "x-porthole-project": porthole.directory,
    });
    expect(elsewhere.reused).toBe(false);
  });
});

test("a restart replaces the run once, with the same settings", async () => {
  const input = {
    name: "job",
    environment: { WHO: "me" },
    show_in_terminal: true,
    wait_for_pattern: "hi me",
  };
  const process_id = await porthole.launch(
    "sleep 0.1; trap 'sleep 0.3; exit' TERM; echo hi $WHO; sleep 300",
    input,
  );
  const restarts = await Promise.all([1, 2].map(() => porthole.call("restart_process", { process_id })));
  expect(restarts[0]).toEqual(restarts[1]);
  expect(restarts[0].process_id).not.toBe(process_id);
  expect(await porthole.call("wait_for_process", { ...restarts[0], pattern: "hi me" })).toMatchObject({
    outcome: "matched",
    process: { name: "job", show_in_terminal: true },
  });
  expect((await porthole.call("get_process", { process_id })).end_reason).toBe("stopped");
});

test("the list is newest first, pages without a gap, and filters by literal text", async () => {
  const ids = [];
  for (const word of ["a", "b", "c", "d", "e"])
    ids.unshift((await porthole.run(`: 100%_Page ${word}`)).process_id);
  const failed = await porthole.run(": 100xxPage; false");

  const request = { include_terminated: true, query: "100%_page", max_results: 2 };
  const listed = [];
  for (let cursor; listed.length === 0 || cursor;) {
    const page = await porthole.call("list_processes", { ...request, cursor });
    listed.push(...page.processes.map((run) => run.process_id));
    cursor = page.next_cursor;
  }
  expect(listed).toEqual(ids);
  expect((await porthole.call("list_processes", { query: "page" })).processes).toEqual([]);
  expect(
    (await porthole.call("list_processes", { query: "100 page", only: "failed" })).processes,
  ).toMatchObject([{ process_id: failed.process_id }]);
});

test.each([
  [{ command: "" }, "command: must not be empty"],
  [{ command: " \n" }, "command: must not be empty"],
  [{}, "command: required (string)"],
  [{ command: 5 }, "command: expected string, received number"],
  [{ command: "a\0b" }, "NUL"],
  [{ command: "x".repeat(200_000) }, "command: over 120000 bytes"],
  [{ command: "true", cwd: "/" }, 'unknown field "cwd" (the fields are command, working_directory'],
  [{ command: "true", working_directory: "nowhere" }, "nowhere does not exist"],
  [{ command: "true", working_directory: "a-file" }, "a-file is not a directory"],
  [{ command: "true", environment: { A: 1 } }, "environment.A: expected string"],
  [{ command: "true", environment: { "A=B": "c" } }, 'must not be empty or contain "="'],
  [{ command: "true", timeout_seconds: -1 }, "timeout_seconds"],
  [{ command: "true", wait_for_pattern: "(" }, "wait_for_pattern: not a JavaScript regular expression"],
])("bad input %# is refused and starts nothing", async (input, message) => {
  writeFileSync(join(porthole.project, "a-file"), "");
  const newest = async () =>
    (await porthole.call("list_processes", { include_terminated: true })).processes[0];
  const before = await newest();
  const { status, body } = await porthole.tryCall("launch_process", input);
  expect([status, body.error.code]).toEqual([400, "invalid_input"]);
  expect(body.error.message).toContain(message);
  expect((await newest())?.process_id).toBe(before?.process_id);
});

test.each(["get_process", "kill_process", "read_process_output", "wait_for_process", "restart_process"])(
  "%s of an unknown id is not_found",
  async (tool) => {
    const { status, body } = await porthole.tryCall(tool, { process_id: "../../etc" });
    expect([status, body.error.code]).toEqual([404, "not_found"]);
  },
);

test("a launch waits for a name that is stopping, but no longer than it said", async () => {
  const name = "slow-to-stop";
  const process_id = await porthole.launch("trap '' TERM; echo up; sleep 300", {
    name,
    wait_for_pattern: "up",
  });
  const stop = porthole.call("kill_process", { process_id, grace_seconds: 3600 });
  await expect.poll(() => porthole.call("get_process", { process_id })).toMatchObject({ stopping: true });

  const patient = porthole.run("echo next", { name });
  const { body } = await porthole.tryCall("launch_process", { command: "true", name, max_wait_seconds: 0.1 });
  expect(body.error).toMatchObject({ code: "conflict", message: expect.stringContaining("still stopping") });
  await Promise.all([stop, porthole.call("kill_process", { process_id, force: true })]);
  expect(await patient).toMatchObject({ stdout: "next\n", reused: false });
});

test("a name that cannot be stored, or an environment that cannot be passed, is refused", async () => {
  const refusal = async (input: object) =>
    (await porthole.tryCall("launch_process", { command: "true", ...input })).body.error?.message;
  const variables = Array.from({ length: 30 }, (_, index) => [`V${index}`, "x".repeat(100_000)]);
  expect(await refusal({ name: "a\0b" })).toContain("name: must not contain a NUL");
  expect(await refusal({ environment: Object.fromEntries(variables) })).toContain("bytes in all");
});
