import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { onStdio } from "../mounts/support";
import { newChat, type TestChat } from "../support/chats";
import { launchChromium } from "../support/chromium";
import { type Reply, startModelServer } from "../support/model-server";
import { startPorthole } from "../support/porthole";
import { isAlive } from "../support/system";
import { REAL_AGENTS, type RealAgent, setUpAgent } from "./real-agents";

const PATIENCE_MS = 90_000;
const MOUNT_DIRECTORY = "/usr/share";
// What it prints is not in its own text, so only its output can hold that.
const FAILING_SCRIPT = String.raw`printf '\033[31mred\033[0m line\n'; echo complaint >&2; echo changed > kept.txt; exit 3`;

/** Answers the latest of the test's messages that a request holds. Requests without tools are the agent's own chores. */
function scriptedModel(agent: RealAgent, directory: () => string) {
  return (body): Reply => {
    if (!body.tools?.length) return { text: "{}" };
    const conversation = JSON.stringify(body.contents ?? body.messages ?? body.input);
    const task = conversation.match(/TASK-\w+/g)?.at(-1);
    const sinceTask = conversation.slice(conversation.lastIndexOf(task));
    if (task === "TASK-stall") return { text: "Thinking for ever.", stall: true };
    if (task === "TASK-recall")
      return { text: conversation.includes("Done with write.") ? "I remember." : "I forgot." };
    if (/functionResponse|"role":"tool"|function_call_output/.test(sinceTask))
      return { text: `Done with ${task.slice("TASK-".length)}.` };
    const calls = {
      "TASK-write": agent.write(join(directory(), "hello.txt"), "hello\n"),
      "TASK-fail": agent.run("sh fail.sh"),
      "TASK-mount": agent.mcp("near__do"),
      "TASK-trusted": agent.runTrusted?.("touch trusted.txt") ?? agent.run("touch trusted.txt"),
    };
    return { calls: [calls[task]] };
  };
}

/** Waits until the turn is over or asks something. */
async function untilSettled(chat: TestChat) {
  await vi.waitUntil(async () => (await chat.timeline()).state !== "working", PATIENCE_MS);
  return chat.timeline();
}

const lastCallIn = ({ items }) => items.findLast(({ kind }) => kind === "tool_call");

test.each(REAL_AGENTS)(
  "$name asks, writes, runs, calls a mount, is reverted and cancelled, and resumes in its mode after a restart",
  async (agent) => {
    using model = await startModelServer(scriptedModel(agent, () => chat.directory));
    const config = {
      agents: { start_timeout_seconds: PATIENCE_MS / 1000 },
      mcpServers: { near: { ...onStdio(), cwd: MOUNT_DIRECTORY } },
    };
    await using porthole = await startPorthole({ config: JSON.stringify(config) });
    const settings = setUpAgent(agent, join(porthole.directory, "agent-home"), model.url);
    await porthole.call("agent_save_acp", { key: agent.name, ...settings });
    const chat = await newChat(porthole, `acp:${agent.name}`);
    const file = (name: string) => join(chat.directory, name);
    const saying = async (text: string) =>
      (await chat.timeline()).items.filter((item) => item.text?.includes(text));
    writeFileSync(file("fail.sh"), FAILING_SCRIPT);
    writeFileSync(file("kept.txt"), "original\n");

    // A permission, given in a browser.
    await using browser = await launchChromium();
    const page = await browser.newPage();
    await page.goto(porthole.signInUrl);
    await chat.send("TASK-write a greeting");
    expect((await untilSettled(chat)).state).toBe("waiting");
    const { options, content } = await chat.approval();
    expect([content.at(-1), existsSync(file("hello.txt"))]).toMatchObject([
      { kind: "diff", text: "hello\n" },
      false,
    ]);
    await page
      .getByRole("button", { name: options.find(({ kind }) => kind === "allow_once").label, exact: true })
      .click();
    expect(lastCallIn(await chat.until("idle", PATIENCE_MS)).status).toBe("completed");
    expect(readFileSync(file("hello.txt"), "utf8")).toBe("hello\n");
    await page.close();

    // A command, with its output and its end.
    await chat.send("TASK-fail");
    expect((await untilSettled(chat)).state).toBe("waiting");
    expect((await chat.decide("allow_once")).content[0]).toMatchObject({
      kind: "command",
      text: expect.stringContaining("sh fail.sh"),
    });
    const command = lastCallIn(await chat.until("idle", PATIENCE_MS));
    // Its two streams may be read in either order, and Gemini CLI pads lines to its terminal's width.
    expect(command.output.trim().split(/ *\n/).toSorted()).toEqual(["complaint", "red line"]);
    expect(command).toMatchObject({
      tool_kind: "execute",
      ...(agent.reportsExitCode && { status: "failed", exit_code: 3 }),
    });

    // Both turns' changes, whether a tool or a command made them.
    expect((await chat.call("agent_get_changes", { turn: 1 })).files).toMatchObject([
      { path: "hello.txt", change: "added" },
    ]);
    expect((await chat.call("agent_get_changes", { turn: 2 })).files).toMatchObject([
      { path: "kept.txt", diff: expect.stringContaining("-original\n+changed") },
    ]);
    for (const turn of [2, 1]) await chat.call("agent_revert_changes", { turn });
    expect([readFileSync(file("kept.txt"), "utf8"), existsSync(file("hello.txt"))]).toEqual([
      "original\n",
      false,
    ]);

    // Porthole's MCP server. Some agents ask before they call it.
    await chat.send("TASK-mount");
    if ((await untilSettled(chat)).state === "waiting") await chat.decide("allow_once");
    expect(lastCallIn(await chat.until("idle", PATIENCE_MS))).toMatchObject({
      status: "completed",
      output: expect.stringContaining(MOUNT_DIRECTORY),
    });
    // Qwen Code names them in its instructions, and the others in their list of tools.
    const offered = JSON.stringify(model.requests.find(({ body }) => body.tools?.length).body);
    const names = ["launch_process", "ui_get_tree", "near__do"].map((tool) => agent.mcp(tool).name);
    expect(names.filter((name) => !offered.includes(name))).toEqual([]);

    const { pid } = await chat.call("agent_get_health");
    await chat.send("TASK-stall");
    await vi.waitUntil(async () => (await saying("for ever")).length > 0, PATIENCE_MS);
    await chat.call("agent_cancel");
    expect([(await chat.timeline()).state, isAlive(pid)]).toEqual(["idle", true]);

    await chat.call("agent_set_option", agent.trustingMode);
    await porthole.crash();
    await porthole.start();
    expect(isAlive(pid)).toBe(false);
    await chat.send("TASK-recall");
    const { items } = await chat.until("idle", PATIENCE_MS);
    expect([items.at(-1).text, items[command.index]]).toEqual(["I remember.", command]);
    expect([(await saying("Done with write.")).length, await saying("could not resume")]).toEqual([1, []]);

    // It asked before a command earlier, so only the restored mode lets this one through.
    await chat.send("TASK-trusted");
    expect([(await untilSettled(chat)).state, existsSync(file("trusted.txt"))]).toEqual(["idle", true]);
  },
);
