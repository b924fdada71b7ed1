import { spawnSync } from "node:child_process";
import { cpSync, existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { type Porthole, startPorthole } from "../support/porthole";
import { upStack } from "../support/stacks";
import { openStream } from "../support/stream";

const MEGABYTE = 1024 * 1024;

function outputBytes(porthole: Porthole) {
  const sizes = spawnSync("find", [join(porthole.home, "output"), "-type", "f", "-printf", "%s\\n"]).stdout;
  return String(sizes)
    .split("\n")
    .reduce((sum, size) => sum + Number(size), 0);
}

test("past its own limit a run keeps its newest output, and every reader is told of the gap", async () => {
  await using porthole = await startPorthole({ config: "retention:\n  run_mb: 1\n" });
  const { process_id, truncated } = await porthole.run("seq 1000000");
  const total = 6_888_896;
  expect(truncated).toBe(true);
  expect(outputBytes(porthole)).toBeLessThanOrEqual(MEGABYTE);

  const kept = await porthole.download(process_id);
  expect(kept.length).toBeGreaterThan(0.8 * MEGABYTE);
  expect(kept.toString()).toMatch(/\n1000000\n$/);
  expect((await porthole.call("read_process_output", { process_id })).dropped_bytes).toBe(
    total - kept.length,
  );

  using viewer = await openStream(porthole, process_id, "&offset=0");
  await viewer.frame("exit");
  expect(viewer.frames("gap")).toEqual([
    { type: "gap", from: 0, to: total - kept.length, reason: "dropped" },
  ]);
  expect(viewer.bytes.equals(kept)).toBe(true);
});

test("past the total, the oldest runs lose their output but stay listed", async () => {
  await using porthole = await startPorthole({ config: "retention:\n  total_mb: 2.5\n" });
  const ids = [];
  for (let count = 0; count < 4; count += 1)
    ids.push((await porthole.run(`head -c ${MEGABYTE} /dev/zero`)).process_id);

  const keptSizes = () => Promise.all(ids.map(async (id) => (await porthole.download(id)).length));
  await expect.poll(keptSizes).toEqual([0, 0, MEGABYTE, MEGABYTE]);
  expect(await porthole.call("read_process_output", { process_id: ids[0] })).toMatchObject({
    status: "COMPLETED",
    dropped_bytes: MEGABYTE,
    next_offset: MEGABYTE,
  });
});

test("running processes are held to the total too", async () => {
  await using porthole = await startPorthole({ config: "retention:\n  total_mb: 2\n" });
  const launch = () => porthole.launch("seq 300000; echo done; sleep 300", { wait_for_pattern: "done" });
  const ids = await Promise.all([launch(), launch(), launch()]);
  await expect.poll(() => outputBytes(porthole)).toBeLessThanOrEqual(2 * MEGABYTE);
  for (const id of ids) expect((await porthole.download(id)).toString()).toMatch(/300000\ndone\n$/);
});

test("runs past the age limit go with their output, and running or watching ones stay", async () => {
  await using porthole = await startPorthole({ config: "retention:\n  days: 0.000001\n" });
  const running = await porthole.launch("sleep 300");
  const watching = (await porthole.run("true", { watch: ["src"] })).process_id;
  const { process_id } = await porthole.run("echo old");
  await porthole.stop();
  await porthole.start();

  await expect.poll(async () => (await porthole.tryCall("get_process", { process_id })).status).toBe(404);
  await expect.poll(() => outputBytes(porthole)).toBe(0);
  expect((await porthole.call("get_process", { process_id: running })).status).toBe("RUNNING");
  expect((await porthole.call("get_process", { process_id: watching })).supervision.standby).toBe(true);
});

test("the total counts what the disk holds, so tiny runs cannot exceed it", async () => {
  await using porthole = await startPorthole({ config: "retention:\n  total_mb: 0.25\n" });
  for (let count = 0; count < 40; count += 1) await porthole.run("echo tiny");
  const usedBytes = () =>
    Number.parseInt(String(spawnSync("du", ["-sB1", join(porthole.home, "output")]).stdout));
  await expect.poll(usedBytes).toBeLessThanOrEqual(MEGABYTE / 4);
});

test("a service keeps only its latest runs, and those that are pinned", async () => {
  await using porthole = await startPorthole({ config: "retention:\n  service_runs: 2\n" });
  const stack = await upStack(porthole, "processes: {job: {command: echo ran}}");
  const ids = [];
  for (let count = 0; count < 5; count += 1) {
    ids.unshift((await stack.until({ job: "completed" })).job.process_id);
    if (count === 0) await porthole.call("pin_process", { process_id: ids[0] });
    if (count < 4) await stack.control("job", "start");
  }
  const kept = async () =>
    (await porthole.call("stack_list_runs", { stack_id: stack.id })).processes.map(
      ({ process_id }) => process_id,
    );
  await expect.poll(kept).toEqual([ids[0], ids[1], ids[4]]);
});

test("output that no run names counts too, and goes first", async () => {
  await using porthole = await startPorthole({ config: "retention:\n  total_mb: 1\n" });
  const { process_id } = await porthole.run("head -c 700000 /dev/zero");
  await porthole.stop();
  const stray = join(porthole.home, "output", "0123456789abcdef");
  cpSync(join(porthole.home, "output", process_id), stray, { recursive: true });
  await porthole.start();
  await expect.poll(() => existsSync(stray)).toBe(false);
  expect((await porthole.download(process_id)).length).toBe(700_000);
});
