import { execFileSync } from "node:child_process";
import { mkdtempSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startPorthole } from "../support/porthole";
import { findProgram } from "../support/programs";

const YEAR_MS = 365 * 24 * 3600 * 1000;

/** The wall clock of a server and its runner, through libfaketime. The monotonic one is left alone. */
class Clock {
  readonly #directory = mkdtempSync(join(tmpdir(), "porthole-clock-"));
  readonly #file = join(this.#directory, "offset");
  readonly env = {
    LD_PRELOAD: execFileSync("faketime", ["-m", "-f", "+0", "printenv", "LD_PRELOAD"]).toString().trim(),
    FAKETIME_TIMESTAMP_FILE: this.#file,
    FAKETIME_NO_CACHE: "1",
    FAKETIME_DONT_FAKE_MONOTONIC: "1",
    NO_FAKE_STAT: "1",
  };

  constructor() {
    this.set("+0");
  }

  set(offset: string) {
    writeFileSync(`${this.#file}.next`, offset);
    renameSync(`${this.#file}.next`, this.#file);
  }

  [Symbol.dispose]() {
    rmSync(this.#directory, { recursive: true });
  }
}

test.skipIf(!findProgram("faketime"))("a clock that jumps ends no run and expires no history", async () => {
  using clock = new Clock();
  await using porthole = await startPorthole({ env: clock.env, config: "retention:\n  total_mb: 1\n" });
  const get = (process_id: string) => porthole.call("get_process", { process_id });
  /** Overfills the size limit, and so knows that retention has looked when the older output is gone. */
  const awaitRetention = async () => {
    const { process_id } = await porthole.run("head -c 700000 /dev/zero");
    await porthole.run("head -c 700000 /dev/zero");
    await expect.poll(async () => (await porthole.download(process_id)).length).toBe(0);
  };
  const ended = await porthole.launch("true", { wait_for_completion: true });
  const limited = await porthole.launch("sleep 600", { timeout_seconds: 3600 });

  clock.set("+366d");
  await awaitRetention();
  const ahead = await porthole.launch("sleep 600");
  expect((await get(ahead)).start_time).toBeGreaterThan(Date.now() + YEAR_MS);

  clock.set("-366d");
  await porthole.call("kill_process", { process_id: ahead });
  const { start_time, end_time } = await get(ahead);
  expect(end_time).toBe(start_time);
  const behind = await porthole.launch("true", { wait_for_completion: true });
  expect((await get(behind)).end_time).toBeLessThan(Date.now() - YEAR_MS);

  clock.set("+0");
  await porthole.stop();
  await porthole.start();
  await awaitRetention();
  const { processes } = await porthole.call("list_processes", { include_terminated: true });
  const ours = processes.filter(({ command }) => !command.startsWith("head"));
  expect(ours.map(({ process_id }) => process_id)).toEqual([behind, ahead, limited, ended]);
  expect((await get(limited)).status).toBe("RUNNING");
  const { entries } = await porthole.call("audit_list", { tool: "launch_process" });
  expect(entries).toHaveLength(processes.length);
});

test.skipIf(!findProgram("faketime"))("a start with the clock far ahead deletes no history", async () => {
  using clock = new Clock();
  await using porthole = await startPorthole({ env: clock.env, config: "retention:\n  total_mb: 1\n" });
  const { process_id } = await porthole.run("head -c 700000 /dev/zero");
  await porthole.stop();
  clock.set("+400d");
  await porthole.start();
  // Once the older output has made room, retention has looked.
  await porthole.run("head -c 700000 /dev/zero");
  await expect.poll(async () => (await porthole.download(process_id)).length).toBe(0);
  expect((await porthole.call("list_processes", { include_terminated: true })).processes).toHaveLength(2);
  expect((await porthole.call("audit_list", { tool: "launch_process" })).entries).toHaveLength(2);
});
