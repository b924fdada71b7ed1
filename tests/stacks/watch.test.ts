import { mkdirSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { pathFilter } from "../../server/plugins/stacks/triggers/path-filter";
import { eventually, StackFolder, untilFile, upStack } from "../support/stacks";
import { sharedPorthole } from "../support/system";
import { addPerson } from "../support/team";

const porthole = sharedPorthole();
const watching = (...paths: unknown[]) => ({ debounce: "20ms", paths });
const up = (processes: object, files = {}, input = {}) =>
  upStack(porthole, { "process-compose.yaml": JSON.stringify({ processes }), ...files }, input);
const restartedFor = (changed_file: string) => ({ state: "running", changed_file });

describe.concurrent("a watch", () => {
  test("follows saves of every kind, and folders that come and go", async () => {
    await using stack = await up(
      { api: { command: "sleep 300", watch: watching({ path: "src" }, { path: "gen/deep" }, "app.conf") } },
      { "src/a.ts": "", "real/app.conf": "", "outside/lib/moved.ts": "" },
    );
    const at = (name: string) => join(stack.directory, name);
    let { api } = await stack.until({ api: "running" });
    const causes = async (file: string, change: () => void) => {
      const before = api.process_id;
      change();
      ({ api } = await eventually(async () => {
        const services = await stack.services();
        expect(services.api).toMatchObject(restartedFor(file));
        expect(services.api.process_id).not.toBe(before);
        return services;
      }));
      return porthole.call("get_process", { process_id: before });
    };

    const replaced = await causes("src/a.ts", () => stack.write("src/a.ts", "in place"));
    expect(replaced).toMatchObject({ end_reason: "stopped", stopped_by: "a change to src/a.ts" });
    for (const text of ["atomic", "atomic again"]) {
      await causes("src/a.ts", () => {
        stack.write("src/.a.ts.new", text);
        renameSync(at("src/.a.ts.new"), at("src/a.ts"));
      });
    }
    await causes("src/x/y/b.ts", () => stack.write("src/x/y/b.ts", ""));
    await causes("src/lib/moved.ts", () => renameSync(at("outside/lib"), at("src/lib")));
    await causes("src/lib/moved.ts", () => renameSync(at("src/lib"), at("outside/lib")));
    await causes("src/x/y/c.ts", () => {
      rmSync(at("src"), { recursive: true });
      stack.write("src/x/y/c.ts", "");
    });
    await causes("src/x/y/c.ts", () => stack.write("src/x/y/c.ts", "in the folder that was made again"));
    await causes("gen/deep/late.ts", () => stack.write("gen/deep/late.ts", ""));
    await stack.control("api", "restart");
    ({ api } = await stack.until({ api: "running" }));
    await causes("app.conf", () => symlinkSync("real/app.conf", at("app.conf")));
    await causes("app.conf", () => stack.write("real/app.conf", "through the link"));
  });

  test("restarts what has crashed or completed, and not what is excluded, stopped or disabled", async () => {
    const watch = watching({ path: "src" });
    const narrow = watching({ path: "src", include: ["*.go"], exclude: ["*_test.go", "gen/**"] });
    await using stack = await up(
      {
        crashed: { command: "echo >> crashed; exit 1", watch },
        job: { command: "echo >> job", watch },
        halted: { command: "echo >> halted", watch },
        off: { command: "sleep 300", watch, disabled: true },
        picky: { command: "chmod +x src/main.go; sleep 300", watch: narrow },
        witness: { command: "sleep 300", watch: { ...watch, debounce: "200ms" } },
      },
      { "src/main.go": "" },
    );
    const before = await stack.until({
      crashed: { state: "failed", standby: true },
      job: { state: "completed", standby: true },
      halted: "completed",
      picky: "running",
      witness: "running",
    });
    await stack.control("halted", "stop");
    const { stdout } = await porthole.cli(["status"], { cwd: stack.directory });
    expect(stdout.match(/^\w+(?= .* It runs again when a watched file changes)/gm)).toEqual([
      "crashed",
      "job",
    ]);
    for (const name of ["node_modules/m.go", "gen/g.go", "pkg/a_test.go", "notes.md"])
      stack.write(`src/${name}`, "");

    const after = await stack.until({
      witness: { state: "running", changed_file: expect.any(String) },
      crashed: { state: "failed", changed_file: expect.any(String) },
      job: { state: "completed", changed_file: expect.any(String) },
      off: "disabled",
    });
    expect(after.picky.process_id).toBe(before.picky.process_id);
    expect(after.halted.standby).toBeUndefined();
    expect(stack.lines("halted")).toHaveLength(1);
    expect(Math.min(stack.lines("job").length, stack.lines("crashed").length)).toBeGreaterThan(1);
  });

  test("cascades in order, to the dependents that are wanted, and mends those that were skipped", async () => {
    const after = (name: string, condition: string) => ({ depends_on: { [name]: { condition } } });
    await using stack = await up({
      assets: {
        command: `test -e in/ok || exit 1; ${untilFile("release")}; echo assets >> order`,
        watch: { ...watching("in"), cascade: true },
      },
      api: {
        command: "echo api >> order; echo up; sleep 300",
        ready_log_line: "up",
        ...after("assets", "process_completed_successfully"),
      },
      web: { command: "echo web >> order", ...after("api", "process_log_ready") },
      halted: { command: "sleep 300", ...after("api", "process_log_ready") },
    });
    await stack.until({ assets: "failed", web: "skipped", halted: "skipped" });
    await stack.control("halted", "stop");
    stack.write("in/ok", "");
    await stack.until({ assets: "running", api: "waiting", web: "waiting" });
    stack.write("release", "");
    await stack.until({ web: { state: "completed", changed_file: "in/ok" } });
    stack.write("in/more", "");
    await stack.until({ web: { state: "completed", changed_file: "in/more" }, halted: "skipped" });
    expect(stack.lines("order")).toEqual(["assets", "api", "web", "assets", "api", "web"]);
  });

  test("holds back a service that writes what it watches, says so, and still restarts it for a save", async () => {
    await using stack = await up(
      {
        api: { command: "cat word >> out.txt; sleep 300", watch: watching(".") },
      },
      { word: "old\n", "out.txt": "" },
    );
    const reason = expect.stringMatching(
      /out.txt has changed after each of 10 restarts, which looks like a loop/,
    );
    await stack.until({ api: { state: "running", reason, watch_problem: reason } });
    stack.write("word", "new\n");
    await eventually(() => expect(stack.lines("out.txt")).toContain("new"));
  });

  test("acts on every save, however many come in a row", async () => {
    await using stack = await up(
      { api: { command: "cat src/word >> ran; sleep 300", watch: watching("src") } },
      { "src/word": "0\n" },
    );
    for (let save = 0; save <= 11; save += 1) {
      if (save > 0) stack.write("src/word", `${save}\n`);
      await eventually(() => expect(stack.lines("ran").at(-1)).toBe(String(save)));
    }
    expect((await stack.until({ api: "running" })).api.watch_problem).toBeUndefined();
  });

  test("does not start a service again whose run is killed while a change restarts it", async () => {
    const command = `trap 'echo >> asked' TERM; echo >> ran; while :; do sleep 0.05; done`;
    await using stack = await up({
      api: { command, watch: watching("src"), shutdown: { timeout_seconds: 300 } },
    });
    await eventually(() => expect(stack.lines("ran")).toHaveLength(1));
    const { process_id } = (await stack.until({ api: "running" })).api;
    stack.write("src/a.ts", "");
    await eventually(() => expect(stack.lines("asked")).toHaveLength(1));
    expect(await porthole.call("kill_process", { process_id, force: true })).toEqual({ success: true });
    expect((await stack.services()).api).toMatchObject({ state: "stopped", process_id });
  });

  test("leaves out Porthole's own home, by whatever path", async () => {
    await using stack = new StackFolder(
      porthole,
      JSON.stringify({ processes: { api: { command: "sleep 300", watch: watching("link") } } }),
    );
    symlinkSync(porthole.home, join(stack.directory, "link"));
    await stack.up();
    await stack.until({ api: { state: "running", watch_problem: expect.stringContaining("own home") } });
  });

  test("says when there are too many folders, until a restart finds fewer", async () => {
    await using stack = await up(
      { api: { command: "sleep 300", watch: { ...watching("src"), max_entries: 2 } } },
      { "src/a/f": "", "src/b/f": "" },
    );
    await stack.until({ api: { state: "running", reason: expect.stringContaining("over 2 folders") } });
    rmSync(join(stack.directory, "src/a/"), { recursive: true });
    await stack.control("api", "restart");
    expect((await stack.until({ api: "running" })).api.reason).toBeUndefined();
  });

  test("takes an override's paths in place of the file's, and shows no variable's value", async () => {
    await using stack = new StackFolder(porthole, {
      "process-compose.yaml":
        "processes: {api: {command: sleep 300, watch: {debounce: 20ms, paths: [{path: old}]}}}",
      "process-compose.override.yaml": 'processes: {api: {watch: {paths: [{path: "${TENANT}/src"}]}}}',
    });
    mkdirSync(join(stack.directory, "hush/src"), { recursive: true });
    expect((await stack.up({ environment: { TENANT: "hush" } })).warnings).toEqual([]);
    await stack.until({ api: "running" });
    stack.write("hush/src/a.ts", "");
    await stack.until({ api: restartedFor("${TENANT}/src/a.ts") });
    const viewer = await addPerson(porthole, "onlooker", "viewer");
    expect(JSON.stringify(await viewer.call("stack_status", { stack_id: stack.id }))).not.toContain("hush");
  });

  test("does not bring down a stack whose service has exit_on_failure, as a real failure does", async () => {
    await using stack = await up({
      api: {
        command: `${untilFile("fail")}; exit 3`,
        availability: { restart: "exit_on_failure" },
        watch: watching("src"),
      },
      job: { command: "exit 7", success_exit_codes: [7], availability: { restart: "exit_on_failure" } },
      db: { command: "sleep 300" },
    });
    await stack.until({ api: "running", job: "completed" });
    stack.write("src/a.ts", "");
    await stack.until({ api: restartedFor("src/a.ts"), db: "running" });
    stack.write("fail", "");
    const reason = "Stopped by the stack, because api failed.";
    const { api } = await stack.until({ api: "failed", db: { state: "stopped", reason } });
    expect(api.standby).toBeUndefined();
  });
});

test.each([
  ["*_test.go", "pkg/inner/a_test.go", false],
  ["gen/**", "gen/a/b.go", false],
  ["gen/**", "pkg/gen/b.go", true],
  ["./gen/*.go", "gen/b.go", false],
  ["**/testdata/**", "testdata/.hidden", false],
  ["*.{md,txt}", "docs/a.txt", false],
  ["[!a]*.go", "a.go", true],
  ["[!a]*.go", "b.go", false],
  ["app/(shop)/**", "app/(shop)/page.tsx", false],
  ["app/(shop)/**", "app/shop/page.tsx", true],
  ["!keep.go", "other.go", true],
  ["none", "src/.a.go.swp", false],
  ["none", "4913", false],
  ["none", "bin", true],
])("with the exclude %s, whether %s is watched is %s", (glob, path, isWatched) => {
  expect(pathFilter({ path: "/", include: [], exclude: [glob] }, true).takesFile(path)).toBe(isWatched);
});
