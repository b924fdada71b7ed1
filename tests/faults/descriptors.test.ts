import { once } from "node:events";
import { readFileSync } from "node:fs";
import { connect } from "node:net";
import { expect, test } from "vitest";
import { type Porthole, startPorthole } from "../support/porthole";
import { eventually } from "../support/stacks";
import { openStream } from "../support/stream";
import { isAlive, MODES, runnerPid } from "../support/system";
import { descriptorsOf, IS_LONG, limitDescriptors, TIMEOUT_MS } from "./support";

const childrenOf = (pid: number) =>
  readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").split(" ").filter(Boolean).map(Number);

test("a runner out of descriptors refuses launches, and still records and stops what it has", async () => {
  await using porthole = await startPorthole();
  await porthole.run("true");
  const runner = runnerPid(porthole);

  // Each limit runs out at another step of a launch.
  const spares = IS_LONG ? [0, 1, 2, 3, 4] : [0, 1];
  const leastLimit = descriptorsOf(runner).length + 12;
  for (const [spare, { show_in_terminal }] of spares.flatMap((n) => MODES.map((mode) => [n, mode]))) {
    limitDescriptors(runner, leastLimit + spare);
    const launch = { command: "read line; echo got $line; exec sleep 600", show_in_terminal };
    const ids = [];
    let answer;
    while ((answer = await porthole.tryCall("launch_process", launch)).status === 200)
      ids.push(answer.body.process_id);
    expect(answer).toMatchObject({
      status: 503,
      body: { error: { message: expect.stringContaining("too many files open") } },
    });
    expect(ids).not.toEqual([]);

    const { processes } = await porthole.call("list_processes");
    const known = new Set(processes.map(({ pid }) => pid));
    await expect.poll(() => new Set(childrenOf(runner))).toEqual(known);
    for (const process_id of ids) {
      await porthole.call("write_process_input", { process_id, input_data: "it\n" });
      const { outcome } = await porthole.call("wait_for_process", { process_id, pattern: "got it" });
      expect(outcome).toBe("matched");
    }
    for (const process_id of ids)
      expect(await porthole.call("kill_process", { process_id })).toEqual({ success: true });
    expect(processes.some(({ pid }) => isAlive(pid))).toBe(false);
  }
});

test("a server out of descriptors says so, and carries on with no byte lost once it has some again", async () => {
  await using porthole = await startPorthole();
  const process_id = await porthole.launch("cat");
  using viewer = await openStream(porthole, process_id, "&offset=0");
  viewer.type("one\n");
  await viewer.untilText("one");
  const { pid } = porthole.server;
  const limit = Math.max(...descriptorsOf(pid)) + 10;
  limitDescriptors(pid, limit);
  const port = Number(new URL(porthole.url).port);
  const crowd = Array.from({ length: limit }, () => connect(port, "127.0.0.1").on("error", () => {}));
  await Promise.any(crowd.map((socket) => once(socket.resume(), "close")));

  expect(await porthole.tryCall("read_process_output", { process_id })).toMatchObject({
    status: 503,
    body: { error: { message: expect.stringContaining("too many files open") } },
  });
  viewer.type("two\n");
  await viewer.closed;

  for (const socket of crowd) socket.destroy();
  using again = await eventually(() => openStream(porthole, process_id, `&offset=${viewer.bytes.length}`));
  await again.untilText("two");
  expect(viewer.text + again.text).toBe("one\ntwo\n");
  expect((await porthole.run("echo fine")).stdout).toBe("fine\n");
});

async function launchAndWatch(porthole: Porthole, count: number) {
  let next = 0;
  const work = async () => {
    while (next++ < count) {
      const launch = { command: "echo hello", show_in_terminal: next % 2 === 0 };
      // A connection that this test kept for its next call would count as a leak.
      const { process_id: id } = await porthole.call("launch_process", launch, { connection: "close" });
      using viewer = await openStream(porthole, id, "&offset=0");
      await viewer.frame("exit");
      expect(viewer.text.trim()).toBe("hello");
    }
  };
  await Promise.all(Array.from({ length: 8 }, work));
}

const residentMb = (pid: number) =>
  Number(/VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1]) / 1024;

const COUNT = IS_LONG ? 10_000 : 200;

test(`${COUNT} launches and viewers leave descriptors and memory flat`, { timeout: TIMEOUT_MS }, async () => {
  await using porthole = await startPorthole();
  const pids = [porthole.server.pid, runnerPid(porthole)];
  // Some descriptors are opened once, at the first launch on pipes beside a terminal.
  const process_id = await porthole.launch("cat", { show_in_terminal: true });
  await porthole.run("echo first");
  await porthole.call("kill_process", { process_id });
  const descriptors = pids.map((pid) => descriptorsOf(pid).length);
  // Heaps and compiled code first grow to their working size.
  await launchAndWatch(porthole, IS_LONG ? 2000 : 100);
  const memory = pids.map(residentMb);

  await launchAndWatch(porthole, COUNT);
  await eventually(() => {
    for (const [index, pid] of pids.entries()) {
      expect(descriptorsOf(pid).length).toBeLessThanOrEqual(descriptors[index]);
      expect(residentMb(pid)).toBeLessThan(memory[index] + 30);
    }
  });
  if (IS_LONG) console.log({ descriptors, memory, after: pids.map(residentMb) });
});
