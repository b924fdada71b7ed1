import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { type Porthole, ROOT } from "./porthole";

/** The config of the scripted agent, with the traits that it is to have. */
export const scriptedAgent = (...traits: string[]) => ({
  name: "Scripted",
  command: process.execPath,
  args: [join(ROOT, "tests", "fixtures", "acp-agent.mjs"), ...traits],
});

export class TestChat {
  constructor(
    private readonly porthole: Porthole,
    readonly id: string,
    readonly directory: string,
  ) {}

  call(tool: string, input = {}) {
    return this.porthole.call(tool, { chat_id: this.id, ...input });
  }

  timeline() {
    return this.call("agent_get_timeline");
  }

  /** With an argument, `text` names one of the scripted agent's scripts. */
  send(text: string, argument?: unknown, more = {}) {
    return this.call("agent_send", {
      text: argument === undefined ? text : `${text} ${JSON.stringify(argument)}`,
      ...more,
    });
  }

  // Not vitest's own wait, since the benchmark uses this class too.
  async until(state: string, timeout = 30_000) {
    const deadline = Date.now() + timeout;
    for (;;) {
      const timeline = await this.timeline();
      if (timeline.state === state) return timeline;
      const last = JSON.stringify(timeline.items.slice(-2)).slice(0, 2000);
      if (Date.now() > deadline) throw new Error(`The chat is ${timeline.state}, not ${state}: ${last}`);
      await setTimeout(25);
    }
  }

  /** What the agent has said last, read as JSON. */
  async report() {
    const { items } = await this.timeline();
    return JSON.parse(items.findLast(({ kind }: { kind: string }) => kind === "agent").text);
  }

  async ask(script: string, argument: unknown = {}, more = {}) {
    await this.send(script, argument, more);
    await this.until("idle");
    return this.report();
  }

  async approval() {
    await this.until("waiting");
    return (await this.porthole.call("approval_list")).approvals.find(
      ({ about }: { about: { id: string } }) => about.id === this.id,
    );
  }

  async decide(kind: string) {
    const approval = await this.approval();
    const { option_id } = approval.options.find((option: { kind: string }) => option.kind === kind);
    await this.porthole.call("approval_decide", { approval_id: approval.approval_id, option_id });
    return approval;
  }
}

export function newChat(porthole: Porthole, engine_id: string) {
  return chatIn(porthole, engine_id, mkdtempSync(join(porthole.project, "chat-")));
}

export async function chatIn(porthole: Porthole, engine_id: string, directory: string) {
  const { chat_id } = await porthole.call("agent_new_chat", { engine_id, working_directory: directory });
  return new TestChat(porthole, chat_id, directory);
}
