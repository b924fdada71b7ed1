import { rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { eventually, StackFolder, untilFile, upStack } from "../support/stacks";
import { freePort, sharedPorthole } from "../support/system";

const porthole = sharedPorthole();
const FILE = "process-compose.yaml";
const compose = (processes: object) => JSON.stringify({ processes });
/** It notes its start in the file `ran`. */
const job = (word: string, more = {}) => ({ command: `echo ${word} >> ran`, ...more });
const server = (word: string, more = {}) => ({ command: `echo ${word} >> ran; sleep 300`, ...more });
const after = (name: string, condition = "process_completed_successfully") => ({
  depends_on: { [name]: { condition } },
});
const expectRan = (stack: StackFolder, words: string[]) =>
  eventually(() => expect(stack.lines("ran").toSorted()).toEqual(words));

describe.concurrent("a stack's restart", () => {
  test("runs no disabled service that had ended or never ran, and none that was stopped", async () => {
    const api = server("api", {
      depends_on: Object.fromEntries(
        ["reset", "seed", "cache"].map((name) => [name, { condition: "process_started" }]),
      ),
    });
    const off = { disabled: true };
    const file = { api, cache: server("cache"), reset: job("reset", off), seed: job("seed", off) };
    await using stack = await upStack(porthole, compose({ ...file, debug: server("debug", off) }));
    await stack.control("seed", "start");
    await stack.control("debug", "start");
    await expectRan(stack, ["api", "cache", "debug", "seed"]);
    await stack.until({ seed: "completed" });
    await stack.control("cache", "stop");

    stack.write("ran", "");
    await stack.control(undefined, "restart", { wait: true });
    await stack.until({ api: "running", cache: "stopped", reset: "disabled", seed: "completed" });
    await expectRan(stack, ["api", "debug"]);
  });

  test("starts all of a stack that is down, though a job of it had completed", async () => {
    await using stack = await upStack(porthole, compose({ a: job("a"), b: server("b") }), { wait: true });
    await stack.down();
    await stack.control(undefined, "restart");
    await stack.until({ a: "completed", b: "running" });
  });

  test("puts an edit in force", async () => {
    await using stack = await upStack(porthole, compose({ a: server("a"), b: server("b") }), { wait: true });
    stack.write(FILE, compose({ a: server("a"), b: server("b", { disabled: true }), c: server("c") }));
    expect(await stack.control(undefined, "restart")).toMatchObject({ pending: false });
    await stack.until({ a: "running", b: "disabled", c: "running" });
  });
});

describe.concurrent("an edit", () => {
  test("that mends a job lets what was skipped go on, when only the job is restarted", async () => {
    const rest = { seed: job("seed", after("migrate")), api: server("api", after("seed")) };
    await using stack = await upStack(porthole, compose({ migrate: { command: "false" }, ...rest }));
    await stack.until({ api: "skipped" });
    stack.write(FILE, compose({ migrate: job("migrate"), ...rest, other: server("other") }));
    await stack.control("migrate", "restart");
    await expectRan(stack, ["api", "migrate", "seed"]);
    expect(await stack.changes()).toEqual({ other: "start" });
  });

  test("says what it will do to each service, and then does that", async () => {
    const before = { same: server("same"), edited: server("1"), gone: server("gone"), off: server("off") };
    await using stack = await upStack(porthole, compose({ ...before, done: job("done") }), { wait: true });
    await stack.until({ done: "completed" });
    await expectRan(stack, ["1", "done", "gone", "off", "same"]);
    stack.write("ran", "");
    stack.write(
      FILE,
      compose({
        same: before.same,
        edited: server("2"),
        off: server("off", { disabled: true }),
        done: job("again"),
        added: server("added"),
        spare: server("spare", { disabled: true }),
      }),
    );
    expect(await stack.changes()).toEqual({
      edited: "restart",
      off: "stop",
      done: "update",
      added: "start",
      spare: "add",
      gone: "remove",
    });
    expect(await stack.apply()).toMatchObject({ pending: false });
    await expectRan(stack, ["2", "added"]);
    await stack.until({
      done: { state: "completed", command: "echo done >> ran", reason: expect.stringContaining("edited") },
    });
    await stack.control("done", "start");
    const { done } = await stack.until({ done: { state: "completed", command: "echo again >> ran" } });
    expect(done.reason).toBeUndefined();
  });

  test.for([
    ["a restart of another service", (stack) => stack.control("web", "restart")],
    ["an up of another service", (stack) => stack.up({ services: ["web"] })],
  ])("stays pending through %s", async ([, order]) => {
    const web = server("web");
    await using stack = await upStack(porthole, compose({ web, broken: { command: "exit 1" } }));
    await stack.until({ web: "running", broken: "failed" });
    stack.write(FILE, compose({ web, broken: server("mended"), added: server("added") }));
    await order(stack);
    expect(await stack.changes()).toEqual({ broken: "start", added: "start" });
    await stack.apply();
    await stack.until({ broken: "running", added: "running" });
  });

  test("that mends a job starts what was skipped for it, however far down", async () => {
    const rest = {
      api: server("api", after("migrate")),
      web: server("web", after("api", "process_started")),
    };
    await using stack = await upStack(porthole, compose({ migrate: { command: "exit 1" }, ...rest }));
    await stack.until({ web: "skipped" });
    stack.write(FILE, compose({ migrate: job("migrate"), ...rest }));
    expect(await stack.changes()).toEqual({ migrate: "start", api: "start", web: "start" });
    await stack.apply();
    await stack.until({ migrate: "completed", api: "running", web: "running" });
  });

  test("that disables what a service waits for lets that start", async () => {
    const api = server("api", after("slow"));
    await using stack = await upStack(porthole, compose({ slow: server("slow"), api }));
    await stack.until({ slow: "running", api: "waiting" });
    stack.write(FILE, compose({ slow: server("slow", { disabled: true }), api }));
    await stack.apply();
    await stack.until({ slow: "disabled", api: "running" });
  });

  test.for(["apply", "restart"])(
    "brings a new dependency at %s, and nothing else that was not asked for",
    async (order) => {
      await using stack = await upStack(porthole, compose({ api: server("api") }), { services: ["api"] });
      await expectRan(stack, ["api"]);
      stack.write(
        FILE,
        compose({ api: server("api", after("migrate")), migrate: job("migrate"), x: job("x") }),
      );
      expect(await stack.changes()).toEqual({ api: "restart", migrate: "start", x: "add" });
      await (order === "apply" ? stack.apply() : stack.control("api", "restart"));
      await eventually(() => expect(stack.lines("ran")).toEqual(["api", "migrate", "api"]));
    },
  );

  test("stops what it disables, starts what it enables, and leaves alone what was stopped", async () => {
    const file = (off: string, word: string) =>
      compose({
        a: server("a", { disabled: off === "a" }),
        b: server("b", { disabled: off === "b" }),
        c: server(word),
      });
    await using stack = await upStack(porthole, file("b", "c"), { wait: true });
    await stack.control("c", "stop");
    for (const [off, on] of ["ab", "ba"]) {
      stack.write(FILE, file(off, off));
      expect(await stack.apply()).toMatchObject({ pending: false });
      await stack.until({ [off]: "disabled", [on]: "running", c: "stopped" });
    }
  });

  test("that cannot be honoured disables the service with the reason, until it is mended", async () => {
    const file = (more = {}) =>
      compose({ web: server("web"), api: server("api", more), job: { command: "exit 1", ...more } });
    await using stack = await upStack(porthole, file());
    const { api } = await stack.until({ api: "running", job: "failed" });
    stack.write(FILE, file({ schedule: { cron: "now and then" } }));
    await stack.apply();
    const refused = { state: "disabled", reason: expect.stringContaining("schedule") };
    await stack.until({ api: { ...refused, process_id: api.process_id }, job: refused });

    stack.write(FILE, file());
    await stack.apply();
    await stack.until({ api: "running", job: "failed" });
  });

  test("starts nothing in a stack that is down", async () => {
    await using stack = await upStack(porthole, compose({ a: server("a") }), { wait: true });
    await stack.down();
    stack.write(FILE, compose({ a: server("changed"), b: server("b") }));
    expect(await stack.changes()).toEqual({ a: "update", b: "add" });
    expect(await stack.apply()).toMatchObject({ services: [{ state: "stopped" }, { state: "stopped" }] });
  });

  test("that renames a service stops the old one before it starts the new", async () => {
    const old = `trap '${untilFile("release")}; echo old >> ran; exit' TERM; echo up; sleep 300 & wait`;
    await using stack = await upStack(porthole, compose({ old: { command: old, ready_log_line: "up" } }));
    await stack.until({ old: "ready" });
    stack.write(FILE, compose({ renamed: server("new") }));
    const applied = stack.apply();
    await stack.until({ old: { stopping: true }, renamed: "waiting" });
    stack.write("release", "");
    await applied;
    await eventually(() => expect(stack.lines("ran")).toEqual(["old", "new"]));
  });

  test("of an env_file counts, unless it only moves lines or adds a comment", async () => {
    const files = { [FILE]: compose({ api: server("$$A", { env_file: "api.env" }) }), "api.env": "A=1\nB=2" };
    await using stack = await upStack(porthole, files, { wait: true });
    stack.write("api.env", "# Both matter.\r\nB=2\r\nA=1\r\n");
    expect(await stack.changes()).toEqual({});
    stack.write("api.env", "A=3\nB=2");
    expect(await stack.changes()).toEqual({ api: "restart" });
    expect(await stack.apply()).toMatchObject({ pending: false });
    await expectRan(stack, ["1", "3"]);
  });

  test("is none when a job writes the env_file of the service after it", async () => {
    const api = server("$$A", { env_file: "made.env", ...after("make") });
    await using stack = await upStack(porthole, compose({ make: { command: "echo A=1 > made.env" }, api }));
    await expectRan(stack, ["1"]);
    expect(await stack.changes()).toEqual({});
  });

  test("of a Procfile leaves each service its port", async () => {
    const lines = (...names: string[]) =>
      names.map((name) => `${name}: echo ${name}$PORT >> ran; sleep 300`).join("\n");
    const port = await freePort(100, 200);
    await using stack = await upStack(
      porthole,
      { Procfile: lines("b", "c") },
      { environment: { PORT: `${port}` } },
    );
    await expectRan(stack, [`b${port}`, `c${port + 100}`]);
    stack.write("Procfile", lines("a", "b", "c"));
    expect(await stack.changes()).toEqual({ a: "start" });
    await stack.apply();
    await expectRan(stack, [`a${port + 200}`, `b${port}`, `c${port + 100}`]);

    stack.write("ran", "");
    stack.write("Procfile", lines("c", "a", "d"));
    await stack.control(undefined, "restart");
    await expectRan(stack, [`a${port + 200}`, `c${port + 100}`, `d${port}`]);
  });
});

describe.concurrent("overrides", () => {
  const OVERRIDE = "process-compose.override.yaml";

  test("beside a file count when it is named, and as they come and go", async () => {
    const files = { [FILE]: compose({ a: server("a") }), [OVERRIDE]: compose({ b: server("b") }) };
    await using stack = new StackFolder(porthole, files);
    expect((await stack.inspect()).services).toHaveLength(2);
    expect((await stack.inspect({ overrides: [] })).services).toHaveLength(1);
    await stack.up({ file: stack.directory });
    expect(await stack.up()).toMatchObject({ pending: false, services: [{ name: "a" }, { name: "b" }] });

    rmSync(join(stack.directory, OVERRIDE));
    expect(await stack.changes()).toEqual({ b: "remove" });
    await stack.control(undefined, "start");
    stack.write(OVERRIDE, compose({ c: server("c") }));
    expect(await stack.changes()).toEqual({ c: "start" });
  });

  test("that were given stay while the stack is up", async () => {
    const files = { [FILE]: compose({ a: server("a") }), "more.yaml": compose({ b: server("b") }) };
    await using stack = new StackFolder(porthole, files);
    await stack.up({ overrides: [join(stack.directory, "more.yaml")] });
    expect((await stack.up()).services).toHaveLength(2);
    await stack.down();
    expect((await stack.up()).services).toHaveLength(1);
  });
});

test("a failure counts until someone stops the whole stack", async () => {
  const check = { command: `${untilFile("fail")}; exit 1`, availability: { restart: "exit_on_failure" } };
  await using stack = await upStack(
    porthole,
    compose({ check, other: server("other"), third: server("third") }),
  );
  expect((await stack.control("other", "stop")).stopped).toBeUndefined();
  stack.write("fail", "");
  await stack.until({ check: "failed", third: "stopped" });
  expect((await stack.status()).stopped).toBeUndefined();
  expect((await stack.down()).stopped).toBe(true);
});
