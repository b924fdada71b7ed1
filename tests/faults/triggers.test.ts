import { once } from "node:events";
import { renameSync, rmSync } from "node:fs";
import { rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { fillTree, inotifyWatches } from "../support/file-trees";
import { CLI, Porthole, startPorthole } from "../support/porthole";
import { eventually, StackFolder, untilFile, upStack } from "../support/stacks";
import { openStream } from "../support/stream";
import { runnerPid, sharedPorthole } from "../support/system";
import { canMount } from "./support";

/** Each test leaves it started, with nothing running. */
const porthole = sharedPorthole();
const compose = (processes: object) => JSON.stringify({ processes });
const watching = (path: string) => ({ debounce: "50ms", paths: [{ path }] });
const running = async () => (await porthole.call("list_processes")).processes;

test("a tree of 50,000 files takes a watch for each folder, and the server answers while it is read", async () => {
  await using stack = new StackFolder(
    porthole,
    compose({ api: { command: "sleep 300", watch: watching("src") } }),
  );
  const src = join(stack.directory, "src");
  await fillTree(src, 2500, 20);
  const before = inotifyWatches(porthole.server.pid);
  // It starts only once all is watched, so this answer came in the middle of that work.
  expect((await stack.up()).services[0].state).toBe("waiting");
  await stack.until({ api: "running" });
  expect(inotifyWatches(porthole.server.pid) - before).toBeLessThan(2600);

  stack.write("src/p49/m2499/19.ts", "edited");
  await stack.until({ api: { state: "running", changed_file: "src/p49/m2499/19.ts" } });

  // More events than the kernel's queue holds, so those of the new folder are lost.
  porthole.server.kill("SIGSTOP");
  try {
    for (let n = 0; n < 17_000; n += 1) await writeFile(join(src, `p0/m0/${n}.log`), "");
    stack.write("src/late/a.ts", "");
  } finally {
    porthole.server.kill("SIGCONT");
  }
  await stack.until({ api: { state: "running", changed_file: "src/late/a.ts" } });

  renameSync(src, join(stack.directory, "gone"));
  await eventually(() => expect(inotifyWatches(porthole.server.pid) - before).toBeLessThan(10));
  await stack.down();
  await eventually(() => expect(inotifyWatches(porthole.server.pid)).toBe(before));
  await rm(join(stack.directory, "gone"), { recursive: true });
}, 180_000);

/** In a user namespace, which has a limit of its own. */
class PortholeWithFewWatches extends Porthole {
  override wrapper = [
    "unshare",
    "-Ur",
    "sh",
    "-c",
    'echo 40 > /proc/sys/user/max_inotify_watches && exec "$@"',
    "sh",
  ];
}

test.skipIf(!canMount)(
  "at the inotify limit a service still runs, and its reason says what to raise",
  async () => {
    await using limited = await new PortholeWithFewWatches().start();
    await using stack = new StackFolder(
      limited,
      compose({ api: { command: "sleep 300", watch: watching("src") } }),
    );
    await fillTree(join(stack.directory, "src"), 50, 0);
    await stack.up();
    await stack.until({
      api: { state: "running", reason: expect.stringContaining("fs.inotify.max_user_watches") },
    });
  },
);

test("a watch outlives a kill -9 of the server, and notices what was saved or removed meanwhile", async () => {
  await using stack = await upStack(porthole, {
    "process-compose.yaml": compose({
      api: { command: "sleep 300", watch: watching("api") },
      job: { command: "echo >> ran", watch: watching("job") },
      pruned: { command: "sleep 300", watch: watching("old") },
    }),
    "api/a.ts": "",
    "job/a.ts": "",
    "old/a.ts": "",
  });
  const { api } = await stack.until({ api: "running", job: "completed", pruned: "running" });
  await porthole.crash();
  stack.write("job/a.ts", "saved while it was away");
  rmSync(join(stack.directory, "old/a.ts"));
  await porthole.start();
  await stack.until({
    job: { state: "completed", changed_file: "job/a.ts" },
    api: { process_id: api.process_id },
    pruned: { state: "running", changed_file: "old" },
  });
  stack.write("api/a.ts", "saved later");
  await stack.until({ api: { state: "running", changed_file: "api/a.ts" } });
  expect(stack.lines("ran")).toHaveLength(2);
});

test.each([
  ["never stops writing a watched file", "while :; do echo >> src/out; sleep 0.02; done", /keeps changing/],
  ["writes a file with a new name at each start", "mktemp -p src; sleep 300", /looks like a loop/],
])("a save restarts a service that %s", async (_, writer, problem) => {
  const api = { command: `cat src/word >> ran; ${writer}`, watch: { debounce: "500ms", paths: ["src"] } };
  await using stack = await upStack(porthole, {
    "process-compose.yaml": compose({ api }),
    "src/word": "old\n",
  });
  await stack.until({ api: { watch_problem: expect.stringMatching(problem) } });
  stack.write("src/word", "new\n");
  await eventually(() => expect(stack.lines("ran")).toContain("new"));
});

test("a schedule keeps its time through kills of the server, and runs nothing twice", async () => {
  const schedule = { interval: "1h", run_on_start: true };
  await using stack = await upStack(
    porthole,
    compose({
      done: { command: "echo >> done", schedule },
      busy: { command: `echo >> busy; ${untilFile("release")}`, schedule },
      later: { command: "echo >> later", schedule: { interval: "1h" } },
      often: { command: "date +%s%3N >> often", schedule: { interval: "500ms" } },
    }),
  );
  const { done, busy, later } = await stack.until({ done: "completed", busy: "running" });
  for (const _ of [1, 2, 3]) {
    await porthole.crash();
    const count = stack.lines("often").length;
    await porthole.start();
    await eventually(() => expect(stack.lines("often").length).toBeGreaterThan(count));
  }
  await stack.until({ done, busy, later });

  process.kill(runnerPid(porthole), "SIGKILL");
  await stack.until({ busy: { state: "failed", reason: "Its run was cut off.", standby: true } });
  await stack.down();
  expect(["done", "busy", "later"].map((name) => stack.lines(name).length)).toEqual([1, 1, 0]);
  const upTime = done.next_run_time - 3_600_000;
  for (const [place, time] of stack.lines("often").entries())
    expect(Number(time)).toBeGreaterThanOrEqual(upTime + (place + 1) * 500);
});

test("a plain run's policy outlives a kill -9 of the server, and not a kill or a shutdown", async () => {
  await using own = await startPorthole();
  const folder = new StackFolder(own, { "src/a.ts": "" });
  const launch = (name: string, then: string, policy: object) =>
    own.launch(`echo >> ${name}; ${then}`, { name, working_directory: folder.directory, ...policy });
  const names = async () => (await own.call("list_processes")).processes.map(({ name }) => name).toSorted();
  await launch("flaky", `test -e crash && sleep 300; ${untilFile("crash")}; exit 1`, {
    restart: "on_failure",
  });
  await launch("job", "true", { watch: ["src"] });
  await own.call("kill_process", { process_id: await launch("killed", "sleep 300", { restart: "always" }) });
  await eventually(() => expect([...folder.lines("flaky"), ...folder.lines("job")]).toHaveLength(2));

  await own.crash();
  folder.write("crash", "");
  await own.start();
  folder.write("src/a.ts", "edited");
  await eventually(() => expect(["flaky", "job"].map((name) => folder.lines(name).length)).toEqual([2, 2]));
  await eventually(async () => expect(await names()).toEqual(["flaky", "job"]));

  await Promise.all([once(own.server, "close"), own.call("shutdown_server")]);
  await own.start();
  expect(await names()).toEqual([]);
});

test("Ctrl-C on a terminal ends a run that would always restart", async () => {
  const inner = `'${process.execPath}' '${CLI}' run --restart always 'echo ready; cat'`;
  const id = await porthole.launch(inner, {
    show_in_terminal: true,
    environment: { PORTHOLE_HOME: porthole.home },
  });
  using terminal = await openStream(porthole, id, "&offset=0");
  await terminal.untilText("ready");
  terminal.type("\x04");
  await terminal.untilText("restarted]\r\r\nready");
  terminal.type("\x03");
  expect(await terminal.frame("exit")).toMatchObject({ exit_code: 130 });
  await eventually(async () => expect(await running()).toEqual([]));
});

test("pm2's cron_restart and max_memory_restart restart an app that has no autorestart", async () => {
  const app = (name: string, keys: object) => ({ name, script: `${name}.sh`, autorestart: false, ...keys });
  const apps = [
    app("server", { cron_restart: "* * * * * *" }),
    app("job", { cron_restart: "* * * * * *" }),
    app("hog", { max_memory_restart: "20M" }),
  ];
  await using stack = await upStack(porthole, {
    "ecosystem.config.json": JSON.stringify({ apps }),
    "server.sh": "echo >> server; sleep 300",
    "job.sh": "echo >> job",
    "hog.sh": `test -e ate && exec sleep 300; touch ate; '${process.execPath}' -e 'b = Buffer.alloc(1e8, 1); setInterval(() => b, 1000)'`,
  });
  await eventually(() =>
    expect(Math.min(stack.lines("server").length, stack.lines("job").length)).toBeGreaterThan(1),
  );
  await stack.until({ hog: { state: "running", restarts: 1 }, job: { next_run_time: expect.any(Number) } });
  await stack.down();
  expect((await stack.services()).job.next_run_time).toBeUndefined();
  expect(await running()).toEqual([]);
});
