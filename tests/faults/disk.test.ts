import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test as plainTest } from "vitest";
import { button, expect, screen, test as browserTest } from "../support/browser";
import { newChat, scriptedAgent } from "../support/chats";
import { openStream } from "../support/stream";
import { isAlive, runnerPid } from "../support/system";
import { canMount, PortholeOnSmallDisk } from "./support";

const test = browserTest.extend({
  // oxlint-disable-next-line no-empty-pattern -- Vitest reads a fixture's needs from this pattern.
  porthole: async ({}, use) => {
    await using porthole = new PortholeOnSmallDisk();
    await use(await porthole.start());
  },
});

test.skipIf(!canMount)(
  "on a full disk processes run on, the gap is marked, the dashboard warns, and recording resumes",
  async ({ porthole, page }) => {
    const process_id = await porthole.launch('while read -r line; do eval "$line"; done');
    const say = (line: string) =>
      porthole.call("write_process_input", { process_id, input_data: `${line}\n` });
    const state = () => porthole.call("get_process", { process_id });
    using viewer = await openStream(porthole, process_id, "&offset=0");
    await say("echo before");
    await viewer.untilText("before");
    await page.goto("/stacks");

    porthole.fill();
    await say("head -c 100000 /dev/zero | tr '\\0' x");
    await expect.poll(state).toMatchObject({
      status: "RUNNING",
      recording_error: "The disk is full. Free some space, or remove old runs.",
    });
    await expect(page.getByText("Output is not being recorded")).toBeVisible();
    await button(page, "Show").click();
    await expect(page.getByText("Not recorded: The disk is full.")).toBeVisible();

    // Someone has to be able to find what fills the disk, and to stop it.
    const { process_id: ended } = await porthole.run("exit 3");
    const stopped = await porthole.launch("sleep 600");
    await porthole.call("kill_process", { process_id: stopped });
    const expected = [
      { process_id: stopped, end_reason: "stopped" },
      { process_id: ended, exit_code: 3 },
      { process_id, status: "RUNNING" },
    ];
    const list = async () => (await porthole.call("list_processes", { include_terminated: true })).processes;
    expect(await list()).toMatchObject(expected);
    expect(await porthole.tryCall("token_create", { label: "late" })).toMatchObject({
      status: 503,
      body: { error: { message: expect.stringContaining("The disk is full") } },
    });

    await expect.poll(() => viewer.frames("gap").at(-1)?.to).toBe("before\n".length + 100_000);
    await expect.poll(() => say(":").then(() => porthole.printed)).toContain("server log cannot be written");
    porthole.free();
    await say("echo after");
    await viewer.untilText("after");
    await expect.poll(state).not.toHaveProperty("recording_error");
    await expect(page.getByText("Output is not being recorded")).toBeHidden();
    await expect(screen(page)).toContainText(/of output dropped.*after/);
    const read = await porthole.call("read_process_output", { process_id, offset: 0 });
    expect(read.stdout).toMatch(/^before\nx*after\n$/);
    expect(read.stdout.length + read.dropped_bytes).toBe("before\nafter\n".length + 100_000);

    const { length: logged } = porthole.read("logs/server.log");
    await expect
      .poll(() => say(":").then(() => porthole.read("logs/server.log").length))
      .toBeGreaterThan(logged);
    await porthole.call("audit_list");
    await page.close();
    await porthole.stop();
    await porthole.start();
    expect(await list()).toMatchObject(expected);
    const { entries } = await porthole.call("audit_list", { tool: "kill_process" });
    expect(entries).toMatchObject([{ details: { process_id: stopped } }]);
  },
);

plainTest.skipIf(!canMount)(
  "a run from a full disk outlasts the server and the runner once there is room",
  async () => {
    await using porthole = await new PortholeOnSmallDisk().start();
    const runner = runnerPid(porthole);
    porthole.fill();
    const process_id = await porthole.launch("exec sleep 600");
    const ended = (await porthole.run("exit 3")).process_id;
    const { pid } = await porthole.call("get_process", { process_id });
    await porthole.crash();

    porthole.free();
    await expect.poll(() => porthole.read(`runner/journal/${process_id}.json`)).toContain(`"pid":${pid}`);
    await expect.poll(() => porthole.read(`runner/journal/${ended}.json`)).toContain('"exitCode":3');
    process.kill(runner, "SIGKILL");
    await porthole.start();
    expect((await porthole.call("list_processes", { include_terminated: true })).processes).toMatchObject([
      { process_id: ended, exit_code: 3 },
      { process_id, end_reason: "lost", leftover_pids: [pid] },
    ]);
    await porthole.call("kill_process", { process_id });
    expect(isAlive(pid)).toBe(false);
  },
);

plainTest.skipIf(!canMount)("a deletion that meets a full disk at its commit names that cause", async () => {
  const config = JSON.stringify({ acpAgents: { plain: scriptedAgent() } });
  await using porthole = await new PortholeOnSmallDisk().start();
  await porthole.stop();
  writeFileSync(join(porthole.homeAsSeen, "config.yaml"), config);
  await porthole.start();
  const chat = await newChat(porthole, "acp:plain");
  porthole.fill();
  expect(await porthole.tryCall("agent_delete_chat", { chat_id: chat.id })).toMatchObject({
    status: 503,
    body: { error: { message: expect.stringContaining("The disk is full") } },
  });
});
