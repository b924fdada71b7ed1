import {
  appendFileSync,
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import Sqlite from "libsql";
import { expect, test } from "vitest";
import { Porthole, ROOT, startPorthole } from "../support/porthole";
import { openStream } from "../support/stream";
import { isAlive, MODES, runnerPid, sharedPorthole } from "../support/system";

/** Each test leaves it started, with no live run. */
const porthole = sharedPorthole();

const waitForFile = (name: string) => `until test -e ${name}; do sleep 0.05; done`;
const numbers = (count: number, newline: string) =>
  Array.from({ length: count }, (_, index) => `${index + 1}${newline}`).join("");

test.each(MODES)(
  "300 quick runs on $mode, 50 at a time, are each whole as soon as their exit is reported",
  async ({ show_in_terminal }) => {
    const command = String.raw`head -c 50000 /dev/zero | tr '\0' x; printf END`;
    const whole = `${"x".repeat(50_000)}END`;
    const outcomes = [];
    const launchSix = async () => {
      for (let count = 0; count < 6; count += 1) {
        const { process_id, status } = await porthole.run(command, { show_in_terminal });
        const { stdout } = await porthole.call("read_process_output", { process_id });
        outcomes.push(status === "COMPLETED" && stdout === whole);
      }
    };
    await Promise.all(Array.from({ length: 50 }, launchSix));
    expect(outcomes.filter(Boolean)).toHaveLength(300);
  },
);

test.each(MODES)(
  "output on $mode is byte-identical across a kill -9 of the server",
  async ({ show_in_terminal }) => {
    const working_directory = mkdtempSync(join(porthole.project, "run-"));
    const command = `seq 100000; ${waitForFile("crashed")}; seq 100001 200000; touch printed; read -s line; seq 200001 $line`;
    const process_id = await porthole.launch(command, { show_in_terminal, working_directory });
    const { pid } = await porthole.call("get_process", { process_id });
    using before = await openStream(porthole, process_id, "&offset=0");
    await before.until(() => before.bytes.length > 0);

    await porthole.crash();
    await before.closed;
    writeFileSync(join(working_directory, "crashed"), "");
    await expect.poll(() => existsSync(join(working_directory, "printed"))).toBe(true);
    await porthole.start();

    expect((await porthole.call("list_processes")).processes).toMatchObject([
      { process_id, pid, status: "RUNNING" },
    ]);
    using after = await openStream(porthole, process_id, `&offset=${before.bytes.length}`);
    after.type("300000\n");
    expect(await after.frame("exit")).toMatchObject({ status: "COMPLETED", exit_code: 0 });

    const expected = numbers(300_000, show_in_terminal ? "\r\n" : "\n");
    expect(before.text + after.text === expected).toBe(true);
    expect((await porthole.download(process_id)).toString() === expected).toBe(true);
  },
);

test("a run that ends, or times out, while the server is down is recorded truly", async () => {
  await using own = await startPorthole();
  const ids = [
    await own.launch("sleep 300", { timeout_seconds: 1 }),
    await own.launch(`${waitForFile("go")}; echo bye; exit 4`),
  ];
  const { processes } = await own.call("list_processes");
  await own.crash();
  writeFileSync(join(own.project, "go"), "");
  await expect.poll(() => processes.some(({ pid }) => isAlive(pid))).toBe(false);
  // With nothing to run and nobody to tell, the runner leaves, and only its journal remains.
  await expect.poll(() => isAlive(runnerPid(own))).toBe(false);

  await own.start();
  expect((await own.call("list_processes", { include_terminated: true })).processes).toMatchObject([
    { process_id: ids[1], status: "FAILED", exit_code: 4, end_reason: "exited" },
    { process_id: ids[0], status: "TIMED_OUT" },
  ]);
  expect((await own.download(ids[1])).toString()).toBe("bye\n");
});

test("when the runner dies its runs are lost, keep their output, and can still be stopped", async () => {
  const process_id = await porthole.launch("echo hello; exec sleep 300", { wait_for_pattern: "hello" });
  using viewer = await openStream(porthole, process_id, "&offset=0");
  process.kill(runnerPid(porthole), "SIGKILL");

  expect(await viewer.frame("exit")).toMatchObject({ status: "FAILED", end_reason: "lost" });
  expect(viewer.text).toBe("hello\n");
  const { pid, leftover_pids } = await porthole.call("get_process", { process_id });
  expect(leftover_pids).toEqual([pid]);
  expect(await porthole.call("kill_process", { process_id })).toEqual({ success: true });
  expect(isAlive(pid)).toBe(false);
  expect((await porthole.run("echo again")).stdout).toBe("again\n");
});

test.each([
  ["a shutdown of the system", "SIGTERM", false],
  ["a power cut", "SIGKILL", false],
  ["a power cut that loses the journal", "SIGKILL", true],
])("after %s, a run is lost and not RUNNING", async (_what, signal, losesJournal) => {
  const process_id = await porthole.launch("echo hello; exec sleep 300", { wait_for_pattern: "hello" });
  const { pid } = await porthole.call("get_process", { process_id });
  const runner = runnerPid(porthole);
  await porthole.stop(signal);
  process.kill(runner, signal);
  await expect.poll(() => isAlive(runner)).toBe(false);
  if (signal === "SIGKILL") process.kill(pid, signal);
  if (losesJournal) rmSync(join(porthole.home, "runner"), { recursive: true });

  await porthole.start();
  expect(await porthole.call("get_process", { process_id })).toMatchObject({
    status: "FAILED",
    end_reason: "lost",
  });
  expect((await porthole.call("read_process_output", { process_id })).stdout).toBe("hello\n");
  await expect.poll(() => porthole.call("list_processes")).toEqual({ processes: [] });
});

test("Ctrl-C leaves processes running and says so, and shutdown ends them with the server down", async () => {
  const process_id = await porthole.launch("sleep 300");
  const { pid } = await porthole.call("get_process", { process_id });
  await porthole.stop("SIGINT");
  expect(porthole.printed).toContain("Processes keep running");
  expect(isAlive(pid)).toBe(true);
  expect(existsSync(join(porthole.home, "server.json"))).toBe(false);

  expect(await porthole.cli(["shutdown"])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("1 process."),
  });
  expect(isAlive(pid)).toBe(false);
  await expect.poll(() => isAlive(runnerPid(porthole))).toBe(false);
  await porthole.start();
  expect((await porthole.call("get_process", { process_id })).end_reason).toBe("stopped");
});

test("shutdown ends the processes, the runner and the server, and viewers see the end", async () => {
  await using own = await startPorthole();
  const process_id = await own.launch("sleep 300", { show_in_terminal: true });
  const { pid } = await own.call("get_process", { process_id });
  using viewer = await openStream(own, process_id);
  await own.cli(["shutdown"]);
  expect(await viewer.frame("exit")).toMatchObject({ end_reason: "stopped" });
  await expect.poll(() => [pid, runnerPid(own), own.server.pid].some(isAlive)).toBe(false);
});

test("an upgraded server migrates under a live run, and replaces the old runner once it is idle", async () => {
  await using installation = new Porthole();
  for (const part of ["bin", "dist", "prisma", "package.json"]) {
    cpSync(join(ROOT, part), join(installation.project, part), { recursive: true });
  }
  symlinkSync(join(ROOT, "node_modules"), join(installation.project, "node_modules"));
  await using own = await startPorthole({ cli: join(installation.project, "bin", "porthole.js") });
  const process_id = await own.launch("cat");
  await own.stop();
  const oldRunner = runnerPid(own);

  appendFileSync(join(installation.project, "dist", "server", "runner.js"), "\n// A later release.\n");
  const migration = join(installation.project, "prisma", "migrations", "9999_later");
  mkdirSync(migration);
  writeFileSync(join(migration, "migration.sql"), "ALTER TABLE Run ADD later TEXT");
  await own.start();
  expect(await own.call("get_process", { process_id })).toMatchObject({ status: "RUNNING" });
  await own.call("write_process_input", { process_id, input_data: "still here", close_stdin: true });
  expect((await own.call("wait_for_process", { process_id })).process.status).toBe("COMPLETED");

  const later = new Sqlite(join(own.home, "porthole.db"));
  expect(later.prepare("SELECT id, later FROM Run").all()).toEqual([{ id: process_id, later: null }]);
  later.close();

  await expect.poll(() => isAlive(oldRunner)).toBe(false);
  expect((await own.run("echo new")).stdout).toBe("new\n");
  await expect.poll(() => readdirSync(join(own.home, "runner", "journal"))).toEqual([]);
});

test("a home whose path is long, or has spaces and a hash, works", async () => {
  await using own = await startPorthole({ homeName: `a #1 ü%20${"/deep directory".repeat(10)}` });
  expect((await own.run("echo ok")).stdout).toBe("ok\n");
  expect(existsSync(join(own.home, "porthole.db"))).toBe(true);
});
