import { rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { eventually, StackFolder, untilFile, upStack } from "../support/stacks";
import { freePort, sharedPorthole } from "../support/system";

const porthole = sharedPorthole();
const compose = (processes: object) => JSON.stringify({ processes });
const needs = (name: string, condition: string) => ({ depends_on: { [name]: { condition } } });
const skipped = (why: string) => ({ state: "skipped", reason: expect.stringContaining(why) });
/** A slow probe must not count as a failed one. */
const often = { period_seconds: 0.1, failure_threshold: 999, timeout_seconds: 20 };
const READINESS = {
  process_healthy: { readiness_probe: { exec: { command: "true" }, ...often } },
  process_log_ready: { ready_log_line: "open" },
};

const shop = (condition: string) =>
  compose({
    db: { command: `echo open; ${untilFile("crash")}; exit 1`, ...READINESS[condition] },
    migrate: { command: "echo migrate >> ran", ...needs("db", condition) },
    seed: { command: "echo >> seeded", ...needs("migrate", "process_completed_successfully") },
    backup: {
      command: "echo >> saved",
      schedule: { interval: "1h", run_on_start: true },
      ...needs("db", condition),
    },
    api: {
      command: "echo api >> ran; sleep 300",
      depends_on: { db: { condition }, migrate: { condition: "process_completed_successfully" } },
    },
  });
const expectRan = (stack: StackFolder, words: string[]) =>
  eventually(() => expect(stack.lines("ran")).toEqual(words));

describe.concurrent("a dependency", () => {
  test.for(Object.keys(READINESS))("that has crashed since it was ready fails %s", async (condition) => {
    await using stack = await upStack(porthole, shop(condition));
    await expectRan(stack, ["migrate", "api"]);
    stack.write("crash", "");
    await stack.until({ db: "failed" });
    await stack.control("migrate", "restart");
    await stack.until({ migrate: skipped("db failed") });
    expect(stack.lines("ran")).toEqual(["migrate", "api"]);
  });

  test("that has crashed does not take down a server that restarts", async () => {
    await using stack = await upStack(porthole, shop("process_healthy"));
    await expectRan(stack, ["migrate", "api"]);
    stack.write("crash", "");
    await stack.until({ db: "failed" });
    await stack.control("api", "restart");
    await expectRan(stack, ["migrate", "api", "api"]);
  });

  test.for([
    {
      left: "nothing",
      start: "node server.cjs & trap 'kill %1; wait' EXIT;",
      expected: skipped("db has ended"),
    },
    { left: "its server", start: "node server.cjs &", expected: { state: "completed" } },
  ])(
    "that has exited with 0 is healthy only if it lives on, here leaving $left",
    async ({ start, expected }) => {
      const port = await freePort();
      const server = `const server = require("http").createServer((_, answer) => answer.end()).listen(${port}, "127.0.0.1")`;
      const command = `${start} ${untilFile("end")}`;
      const db = { command, readiness_probe: { http_get: { port }, ...often } };
      const migrate = { command: "echo migrate >> ran", ...needs("db", "process_healthy") };
      await using stack = await upStack(porthole, {
        "process-compose.yaml": compose({ db, migrate }),
        "server.cjs": server,
      });
      await stack.until({ migrate: "completed" });
      stack.write("end", "");
      await stack.until({ db: "completed" });
      await stack.control("migrate", "start", { wait: true });
      expect((await stack.services()).migrate).toMatchObject(expected);
    },
  );

  test("that is stopped holds back jobs until it is started, and not a server that restarts", async () => {
    await using stack = await upStack(porthole, shop("process_healthy"));
    await stack.until({ api: "running", seed: "completed", backup: "completed" });
    await expectRan(stack, ["migrate", "api"]);
    await stack.control("db", "stop");
    await stack.control("api", "restart");
    await expectRan(stack, ["migrate", "api", "api"]);
    await stack.control(undefined, "restart", { wait: true });
    await stack.until({ db: "stopped", migrate: "completed", backup: skipped("db was stopped") });
    await expectRan(stack, ["migrate", "api", "api", "api"]);
    expect([stack.lines("seeded").length, stack.lines("saved").length]).toEqual([1, 1]);

    stack.write("ran", "");
    await stack.control("db", "start");
    await stack.control(undefined, "restart");
    await expectRan(stack, ["migrate", "api"]);

    await stack.control("db", "stop");
    await stack.control("migrate", "start");
    await stack.until({ migrate: skipped("db was stopped") });
    await stack.control(undefined, "restart", { wait: true });
    await stack.control("db", "start");
    await stack.until({ migrate: "completed", api: "running" });
  });

  test("that has failed holds back after the stack was down, until its script is mended", async () => {
    const files = { Procfile: "release: sh release.sh\nweb: sleep 300", "release.sh": "exit 1" };
    await using stack = await upStack(porthole, files);
    await stack.until({ web: "skipped" });
    await stack.down();
    await stack.control("web", "start");
    await stack.until({ web: skipped("release failed") });
    const { stderr } = await porthole.cli(["restart", "web"], { cwd: stack.directory });
    expect(stderr).toContain("`porthole start web` starts it");

    stack.write("release.sh", "exit 0");
    await stack.control("release", "restart");
    await stack.until({ release: "completed", web: "running" });
  });

  test("that a watched file mends starts what was skipped for it", async () => {
    const build = { command: "sh src/build.sh", watch: { paths: [{ path: "src" }], debounce: "20ms" } };
    const web = { command: "sleep 300", ...needs("build", "process_completed_successfully") };
    const files = { "process-compose.yaml": compose({ build, web }), "src/build.sh": "exit 1" };
    await using stack = await upStack(porthole, files);
    await stack.until({ web: "skipped" });
    stack.write("src/build.sh", "exit 0");
    await stack.until({ build: "completed", web: "running" });
  });

  test("that is stopped holds back a start by name, unless it is outside the chosen namespace", async () => {
    const db = { command: "echo open; sleep 300", ready_log_line: "open" };
    const web = { command: "sleep 300", namespace: "front", ...needs("db", "process_log_ready") };
    await using stack = await upStack(porthole, compose({ db, web }), { wait: true });
    await stack.down();
    const started = await porthole.cli(["start", "web"], { cwd: stack.directory });
    expect(started).toMatchObject({ code: 1, stderr: expect.stringContaining("`porthole up NAME`") });
    await stack.up({ namespaces: ["front"] });
    await stack.until({ db: "stopped", web: "running" });
  });

  test("for the foreground does not come up with its dependent", async () => {
    const shell = { command: "sleep 300", is_foreground: true };
    const api = { command: "sleep 300", ...needs("shell", "process_completed") };
    await using stack = await upStack(porthole, compose({ shell, api }), { services: ["api"] });
    await stack.until({ shell: "disabled", api: "running" });
  });
});

describe.concurrent("a task that was run by name", () => {
  const task = (label: string, more = {}) => ({
    label,
    type: "shell",
    command: `echo ${label} >> ran`,
    ...more,
  });
  const tasks = [
    task("compile", { command: "test ! -e broken && echo compile >> ran" }),
    task("test", { dependsOn: "compile" }),
    task("publish", { dependsOn: "compile" }),
  ];
  const files = { ".vscode/tasks.json": JSON.stringify({ version: "2.0.0", tasks }) };

  test("is repeated by a restart only if it is the only one since the stack was down", async () => {
    await using stack = new StackFolder(porthole, files);
    const restart = () => stack.control(undefined, "restart", { wait: true });
    await stack.up({ services: ["publish"], wait: true });
    await stack.up({ services: ["test"], wait: true });
    stack.write("ran", "");
    await expect(restart()).rejects.toThrow("several tasks have been run by name");
    await stack.control("test", "stop");
    await expect(restart()).rejects.toThrow("several tasks have been run by name");

    await stack.down();
    await stack.up({ services: ["test"], wait: true });
    await restart();
    expect(stack.lines("ran")).toEqual(["compile", "test", "compile", "test"]);
  });

  test("and was skipped does not run when its dependency next does", async () => {
    await using stack = await upStack(porthole, { ...files, broken: "" }, { services: ["publish"] });
    await stack.until({ publish: "skipped" });
    rmSync(join(stack.directory, "broken"));
    await stack.control("compile", "restart", { wait: true });
    await stack.until({ compile: "completed", publish: "skipped" });
  });
});
