import type { SessionUpdate } from "@agentclientprotocol/sdk";
import type { ChatHost } from "../agents/plugin";
import { textOf } from "./content";
import type { SessionOptions } from "./options";
import type { ToolCalls } from "./tool-calls";

/** How Gemini CLI tells of a new mode. Its model could write the same, so this sets no option. */
const MODE_MESSAGE = /^\[MODE_UPDATE\] (\w+)$/;

/** Writes what an agent reports into its chat. It never waits, because the SDK does not keep waiting handlers in order. */
export class Updates {
  /** While an agent replays a conversation that the timeline already has. */
  isReplaying = false;
  lastTime = 0;

  constructor(
    private readonly host: ChatHost,
    private readonly options: SessionOptions,
    readonly calls: ToolCalls,
  ) {}

  apply(update: SessionUpdate): void {
    const { host } = this;
    this.lastTime = performance.now();
    switch (update.sessionUpdate) {
      case "available_commands_update":
        return host.offer({
          commands: update.availableCommands.map(({ name, description, input }) => ({
            name,
            description,
            hint: input?.hint,
          })),
        });
      case "current_mode_update":
        return this.options.takeMode(update.currentModeId);
      case "config_option_update":
        return this.options.take(update);
      case "usage_update":
        return host.offer({
          usage: {
            tokens: update.used,
            context_size: update.size,
            cost: update.cost?.amount,
            currency: update.cost?.currency,
          },
        });
      default:
        if (!this.isReplaying) this.#record(update);
    }
  }

  startTurn(): void {
    this.calls.startTurn();
  }

  #record(update: SessionUpdate): void {
    const { timeline } = this.host;
    switch (update.sessionUpdate) {
      case "agent_message_chunk": {
        const text = textOf(update.content);
        const mode = MODE_MESSAGE.exec(text)?.[1];
        if (mode)
          return void timeline.add({ kind: "notice", text: `The agent says that its mode is now ${mode}.` });
        return timeline.append("agent", text, update.messageId ?? undefined);
      }
      case "agent_thought_chunk":
        return timeline.append("thought", textOf(update.content), update.messageId ?? undefined);
      case "tool_call":
      case "tool_call_update":
        return void this.calls.upsert(update, update.sessionUpdate === "tool_call");
      case "plan":
        return timeline.setPlan(update.entries.map(({ content, status }) => ({ text: content, status })));
      default:
    }
  }
}
