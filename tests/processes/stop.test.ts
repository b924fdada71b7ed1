import { spawn } from "node:child_process";
import { once } from "node:events";
import { describe, expect, test } from "vitest";
import { procTable, psTable, readProc, startedBefore } from "../../server/system/process-table";
import { RUN_TAG } from "../../server/system/marks";
import { findMembers } from "../../server/system/tree";
import { CLI, Porthole } from "../support/porthole";
import { isAlive, MODES, pidsIn, sharedPorthole } from "../support/system";

const porthole = sharedPorthole({ config: "processes:\n  spare: [shared-daemon]\n" });
const getProcess = (process_id: string) => porthole.call("get_process", { process_id });

describe.each(MODES)("on $mode", ({ show_in_terminal }) => {
  const launchUntil = (command: string, wait_for_pattern: string) =>
    porthole.call("launch_process", { command, wait_for_pattern, show_in_terminal });

  test("a stop succeeds only once a child that ignores SIGTERM is gone", async () => {
    const command = `(trap '' TERM HUP; echo "pid $BASHPID"; exec sleep 300) & wait`;
    const { process_id, stdout } = await launchUntil(command, "pid \\d+\\n");
    expect(await porthole.call("kill_process", { process_id, grace_seconds: 1 })).toEqual({ success: true });
    expect(pidsIn(stdout).map(isAlive)).toEqual([false]);
    expect(await getProcess(process_id)).toMatchObject({
      end_reason: "stopped",
      forced: true,
      stopped_by: "owner",
    });
  });

  test("a stop ends children that used setsid, a double fork or an empty environment", async () => {
    const report = `sh -c 'echo "pid $$"; exec sleep 300'`;
    const command = `setsid ${report} & (setsid ${report} &); (env -i ${report} &); env -i setsid ${report} & wait`;
    const { process_id, stdout } = await launchUntil(command, "(pid \\d+\\n){4}");
    expect(pidsIn(stdout).map(isAlive)).toEqual([true, true, true, true]);
    await porthole.call("kill_process", { process_id });
    expect(pidsIn(stdout).map(isAlive)).toEqual([false, false, false, false]);
    expect((await getProcess(process_id)).forced).toBe(false);
  });

  test("a stopped run is FAILED even if it exits with 0, and its last words are kept", async () => {
    const { process_id } = await launchUntil(
      "trap 'echo bye; exit 0' TERM; echo up; while :; do sleep 0.1; done",
      "up",
    );
    await porthole.call("kill_process", { process_id });
    expect(await getProcess(process_id)).toMatchObject({
      status: "FAILED",
      end_reason: "stopped",
      exit_code: 0,
    });
    expect((await porthole.call("read_process_output", { process_id })).stdout).toContain("bye");
  });

  test("a child that outlives its run is recorded, listed and stoppable", async () => {
    const child = `setsid sh -c 'echo "pid $$"; touch $0.up; until test -e $0; do sleep 0.05; done; echo late; exec sleep 300'`;
    const flag = `go-${show_in_terminal}`;
    const command = `${child} ${flag} & until test -e ${flag}.up; do sleep 0.05; done`;
    const { process_id, status, stdout } = await porthole.run(command, { show_in_terminal });
    const [pid] = pidsIn(stdout);
    expect(status).toBe("COMPLETED");

    await porthole.run(`touch ${flag}`);
    await expect.poll(async () => (await porthole.download(process_id)).toString()).toContain("late");
    const listed = (await porthole.call("list_processes")).processes.find(
      (run) => run.process_id === process_id,
    );
    expect(listed.leftover_pids).toContain(pid);

    expect(await porthole.call("kill_process", { process_id })).toEqual({ success: true });
    expect(isAlive(pid)).toBe(false);
    const info = await getProcess(process_id);
    expect(info).toMatchObject({ status: "COMPLETED", end_reason: "exited" });
    expect(info).not.toHaveProperty("leftover_pids");
  });

  test("a timeout also stops a child that outlives its run", async () => {
    const command = `trap '' HUP; sleep 300 & echo "pid $!"`;
    const { process_id, stdout } = await porthole.run(command, { show_in_terminal, timeout_seconds: 2 });
    const [pid] = pidsIn(stdout);
    expect(isAlive(pid)).toBe(true);
    await expect.poll(() => isAlive(pid)).toBe(false);
    expect(await getProcess(process_id)).toMatchObject({ status: "COMPLETED", end_reason: "exited" });
  });
});

const STUBBORN = "trap '' TERM INT HUP; echo up; while :; do sleep 1; done";

test("a process that ignores signals shows as stopping, and is killed after the default grace", async () => {
  const process_id = await porthole.launch(STUBBORN, { wait_for_pattern: "up" });
  const stop = porthole.call("kill_process", { process_id });
  await expect.poll(() => getProcess(process_id)).toMatchObject({ status: "RUNNING", stopping: true });
  expect(await stop).toEqual({ success: true });
  expect(await getProcess(process_id)).toMatchObject({ stopping: false, forced: true, signal: "SIGKILL" });
});

test("a forced stop cuts short a grace that is under way", async () => {
  const process_id = await porthole.launch(STUBBORN, { wait_for_pattern: "up" });
  const patient = porthole.call("kill_process", { process_id, grace_seconds: 3000 });
  await expect.poll(() => getProcess(process_id)).toMatchObject({ stopping: true });
  expect(await porthole.call("kill_process", { process_id, force: true })).toEqual({ success: true });
  expect(await patient).toEqual({ success: true });
});

test.each([
  ["an interactive shell", "bash --norc -i", "[$#] $"],
  ["a suspended process", "echo up; kill -STOP $$", "up"],
])("%s stops without being forced", async (_what, command, wait_for_pattern) => {
  const process_id = await porthole.launch(command, { show_in_terminal: true, wait_for_pattern });
  await porthole.call("kill_process", { process_id });
  expect((await getProcess(process_id)).forced).toBe(false);
});

test("stopping an ended run says how it ended", async () => {
  const { process_id } = await porthole.run("exit 3");
  expect(await porthole.call("kill_process", { process_id })).toEqual({
    success: false,
    error_message: "The process has already ended (FAILED, exited, exit code 3).",
  });
});

test("a stop spares a shared daemon, but not the same program in the foreground", async () => {
  const report = `sh -c 'echo "$0 pid $$"; exec ./shared-daemon 300'`;
  const command = `cp /bin/sleep shared-daemon; setsid ${report} detached & ${report} attached`;
  const { process_id, stdout } = await porthole.call("launch_process", {
    command,
    wait_for_pattern: "(.*pid.*\\n){2}",
  });
  const [detached, attached] = ["detached", "attached"].map((how) =>
    Number(RegExp(`${how} pid (\\d+)`).exec(stdout)[1]),
  );
  try {
    await expect.poll(() => procTable.find(detached)?.name).toBe("shared-daemon");
    expect(await porthole.call("kill_process", { process_id })).toEqual({ success: true });
    expect([isAlive(detached), isAlive(attached)]).toEqual([true, false]);
  } finally {
    process.kill(detached);
  }
});

test("stopping a run that started another Porthole leaves that one's processes alone", async () => {
  await using inner = new Porthole();
  const command = `"${process.execPath}" "${CLI}" serve --port 0 --home "${inner.home}"`;
  const process_id = await porthole.launch(command, { wait_for_pattern: "code=" });
  await inner.cli(["run", "-d", "sleep 300"]);
  const [{ pid }] = JSON.parse((await inner.cli(["ps", "--json"])).stdout).processes;

  await porthole.call("kill_process", { process_id });
  expect(isAlive(pid)).toBe(true);
});

test("where there is no /proc, ps gives the same facts", async () => {
  const child = spawn("sleep", ["300"], { detached: true, env: { ...process.env, SOME_TAG: "abc" } });
  try {
    // Until it sleeps, its memory is still growing.
    await expect.poll(() => readProc(`${child.pid}/stat`)).toContain("(sleep) S");
    for (const table of [procTable, psTable]) {
      const entry = table.list().find(({ pid }) => pid === child.pid);
      expect(entry).toMatchObject({ parent: process.pid, session: child.pid, name: "sleep" });
      expect(table.find(child.pid)).toEqual(entry);
      expect(table.argumentsOf(child.pid)).toEqual(["sleep", "300"]);
      expect([...table.variableOf([child.pid, process.pid], "SOME_TAG")]).toEqual([[child.pid, "abc"]]);
    }
  } finally {
    child.kill();
  }
  await once(child, "exit");
  expect([procTable.find(child.pid), psTable.find(child.pid)]).toEqual([undefined, undefined]);
});

test("runs of different ages that are looked for at once each find what has only their tag", async () => {
  const children = [];
  const start = (runId = "") => {
    const child = spawn("sleep", ["300"], { detached: true, env: { ...process.env, [RUN_TAG]: runId } });
    children.push(child);
    return procTable.find(child.pid);
  };
  const runWithDaemon = (runId: string) => ({
    root: { runId, leader: start(), trustSession: false, spare: [] },
    daemon: start(runId),
  });
  try {
    const older = runWithDaemon(`older-${process.pid}`);
    await expect.poll(() => startedBefore(older.daemon, start())).toBe(true);
    const runs = [runWithDaemon(`newer-${process.pid}`), older, runWithDaemon(`newest-${process.pid}`)];

    const found = await Promise.all(runs.map(({ root }) => findMembers(root, [])));
    expect(found.map((members) => members.map(({ pid }) => pid))).toEqual(
      runs.map(({ root, daemon }) => [root.leader.pid, daemon.pid]),
    );
  } finally {
    for (const child of children) child.kill();
  }
});
