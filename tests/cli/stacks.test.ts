import { once } from "node:events";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { CLI } from "../support/porthole";
import { eventually, StackFolder, untilFile, upStack } from "../support/stacks";
import { sharedPorthole } from "../support/system";

const porthole = sharedPorthole();
const compose = (processes: object) => JSON.stringify({ processes });
const cli = (stack: StackFolder, ...args: string[]) => porthole.cli(args, { cwd: stack.directory });

function follow(stack: StackFolder, ...words: string[]) {
  const child = porthole.spawnCli(["logs", "-f", ...words], {}, stack.directory);
  let printed = "";
  child.stdout.on("data", (data) => (printed += data));
  return {
    until: (pattern: RegExp) => eventually(() => expect(printed).toMatch(pattern)),
    ended: once(child, "close").then(([code]) => ({ code, printed })),
    [Symbol.dispose]: () => void child.kill(),
  };
}

/** Runs the command line on a terminal of its own, and resolves with that run's id. */
function onTerminal(stack: StackFolder, words: string) {
  const command = `env -u NO_COLOR -u CI '${process.execPath}' '${CLI}' ${words} --home '${porthole.home}'`;
  return porthole.launch(command, {
    show_in_terminal: true,
    working_directory: stack.directory,
  });
}

describe.concurrent("the commands for a stack", () => {
  test("start, stop, status and apply act on the stack of this folder, from a subfolder too", async () => {
    const db = { command: "echo db >> ran; echo open; sleep 300", ready_log_line: "open" };
    const api = {
      command: "echo api >> ran; sleep 300",
      depends_on: { db: { condition: "process_log_ready" } },
    };
    await using stack = new StackFolder(porthole, compose({ db, api }));
    expect(await cli(stack, "start")).toMatchObject({ code: 0 });
    stack.id = JSON.parse((await cli(stack, "status", "--json")).stdout).stacks[0].stack_id;
    expect(await cli(stack, "stop", "api", "db", "nothing")).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('No process matches "nothing"'),
    });
    await stack.until({ db: "stopped", api: "stopped" });
    expect(await cli(stack, "start", "api", "db")).toMatchObject({ code: 0 });
    await eventually(() => expect(stack.lines("ran")).toEqual(["db", "api", "db", "api"]));

    stack.write("process-compose.yaml", compose({ db, broken: { command: "exit 3" } }));
    const cwd = join(stack.directory, "src");
    mkdirSync(cwd);
    const { stdout } = await porthole.cli(["status"], { cwd });
    expect(stdout).toMatch(/^db +ready +0 [^]*^api +running [^]*will remove api; start broken\.$/m);
    expect(await cli(stack, "apply")).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("Not up: broken."),
    });
    await cli(stack, "stop");
    await stack.until({ db: "stopped" });
  });

  test("logs -f waits for a service's first run, and stop is content with a run that has ended", async () => {
    const late = { command: "echo late", depends_on: { gate: { condition: "process_completed" } } };
    await using stack = await upStack(porthole, compose({ gate: { command: untilFile("go") }, late }));
    const child = porthole.spawnCli(["logs", "-f", "late"], {}, stack.directory);
    let notices = "";
    child.stderr.on("data", (data) => (notices += data));
    await eventually(() => expect(notices).toContain("late has not run yet"));
    stack.write("go", "");
    await once(child, "close");
    expect(notices).toContain("[porthole: started]");

    const process_id = await porthole.launch("true", { name: "brief", working_directory: stack.directory });
    await porthole.call("wait_for_process", { process_id });
    expect(await cli(stack, "stop", "brief")).toMatchObject({
      code: 0,
      stdout: "brief has already ended.\n",
    });
  });

  test("start says so when a later run has the name, and nothing was started", async () => {
    await using stack = new StackFolder(porthole, { "notes.txt": "" });
    const first = await porthole.launch("sleep 300", { name: "twice", working_directory: stack.directory });
    const { process_id } = await porthole.call("restart_process", { process_id: first });
    expect(await cli(stack, "start", first)).toEqual({
      code: 0,
      stdout: `${process_id}\n`,
      stderr: "A later run of that name is running, so nothing was started.\n",
    });
    await porthole.call("kill_process", { process_id });
  });

  test("up asks which task to run on a terminal, and otherwise names the tasks", async () => {
    const tasks = ["clean", "publish"].map((label) => ({
      label,
      type: "shell",
      command: `echo ${label} >> ran`,
    }));
    await using stack = new StackFolder(porthole, { ".vscode/tasks.json": JSON.stringify({ tasks }) });
    expect(await cli(stack, "up")).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("clean, publish"),
    });
    const process_id = await onTerminal(stack, "up");
    await porthole.call("wait_for_process", { process_id, pattern: "Which shall run" });
    await porthole.call("write_process_input", { process_id, input_data: "2\r" });
    expect((await porthole.call("wait_for_process", { process_id })).process.exit_code).toBe(0);
    expect(stack.lines("ran")).toEqual(["publish"]);
  });

  test("logs merges several services in order of time, whole, and in colour on a terminal", async () => {
    const turn = (after: string, word: string) =>
      `${untilFile(after)}; sleep 0.15; echo ${word}; touch ${word}`;
    const a = { command: `seq 30000; ${turn(".", "one")}; ${turn("two", "three")} >&2; printf 'no end'` };
    const long = { command: `${turn("one", "two")}; ${turn("three", "four")}` };
    await using stack = await upStack(porthole, compose({ a, long, off: { command: "x", disabled: true } }));
    await stack.until({ a: "completed", long: "completed" });
    const lines = (await cli(stack, "logs")).stdout.split("\n");
    expect(lines.slice(0, 30_000)).toEqual(Array.from({ length: 30_000 }, (_, at) => `a    | ${at + 1}`));
    const rest = ["a    | one", "long | two", "a    | three", "a    | no end", "long | four", ""];
    expect(lines.slice(30_000)).toEqual(rest);
    expect((await cli(stack, "logs", "-n", "2", "long", "a")).stdout.split("\n")).toEqual(rest.slice(1));

    const process_id = await onTerminal(stack, "logs -n 1");
    await porthole.call("wait_for_process", { process_id });
    expect((await porthole.download(process_id)).toString()).toContain("\x1b[33mlong |\x1b[39m four");
  });

  test("logs -f carries on across a service's restarts and the stack's, and ends when it is stopped", async () => {
    const api = {
      command: `echo >> runs; echo run $$(wc -l < runs); test $$(wc -l < runs) = 1 || sleep 300; ${untilFile("crash")}; false`,
      availability: { restart: "on_failure" },
      depends_on: { db: { condition: "process_started" } },
    };
    const db = { command: "trap 'sleep 0.5; exit' TERM; echo db is up; sleep 300 & wait" };
    await using stack = await upStack(porthole, compose({ db, api }), { wait: true });
    using alone = follow(stack, "api");
    using merged = follow(stack);
    await Promise.all([alone.until(/run 1/), merged.until(/run 1/)]);
    stack.write("crash", "");
    await alone.until(/run 2/);
    await stack.control(undefined, "restart");
    await alone.until(/run 3/);
    await stack.control("api", "stop");
    expect(await alone.ended).toEqual({ code: 0, printed: "run 1\nrun 2\nrun 3\n" });

    await stack.control("api", "start");
    await merged.until(/run 4/);
    await stack.down();
    const { printed } = await merged.ended;
    expect(printed.match(/^api \| run \d$/gm)).toEqual([1, 2, 3, 4].map((run) => `api | run ${run}`));
    expect(printed).toMatch(/^api \| \[exited 1\]$/m);
  });
});
