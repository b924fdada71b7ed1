import type { ContentBlock, SessionUpdate, ToolCallUpdate } from "@agentclientprotocol/sdk";
import type { ChatHost, ItemDraft, TimelineItem } from "../agents/plugin";
import type { SessionOptions } from "./options";

/** Writes what an agent reports into its chat. It never waits, because the SDK does not keep waiting handlers in order. */
export class Updates {
  /** While an agent replays a conversation that the timeline already has. */
  isReplaying = false;
  lastTime = 0;
  /** Tool calls by the agent's id. Some agents use the same ids in every turn. */
  readonly #calls = new Map<string, number>();

  constructor(
    private readonly host: ChatHost,
    private readonly options: SessionOptions,
    private readonly runOfTerminal: (terminalId: string) => string | undefined,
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
    this.#calls.clear();
  }

  /** Adds a tool call or brings it up to date: agents also send news of calls that they never announced. */
  upsertCall(call: ToolCallUpdate, isNew = false): TimelineItem | undefined {
    const { timeline } = this.host;
    const changes = this.#changesOf(call);
    const known = timeline.items[this.#calls.get(call.toolCallId) ?? -1];
    const isReused = isNew && (known?.status === "completed" || known?.status === "failed");
    if (known && !isReused) timeline.update(known.index, changes);
    else
      this.#calls.set(
        call.toolCallId,
        timeline.add({
          ...changes,
          kind: "tool_call",
          text: changes.text ?? "Tool call",
          status: changes.status ?? "pending",
        }),
      );
    return timeline.items[this.#calls.get(call.toolCallId) ?? -1];
  }

  #record(update: SessionUpdate): void {
    const { timeline } = this.host;
    switch (update.sessionUpdate) {
      case "agent_message_chunk":
        return timeline.append("agent", textOf(update.content), update.messageId ?? undefined);
      case "agent_thought_chunk":
        return timeline.append("thought", textOf(update.content), update.messageId ?? undefined);
      case "tool_call":
      case "tool_call_update":
        return void this.upsertCall(update, update.sessionUpdate === "tool_call");
      case "plan":
        return timeline.setPlan(update.entries.map(({ content, status }) => ({ text: content, status })));
      default:
    }
  }

  #changesOf({
    title,
    name,
    kind,
    status,
    content,
    rawInput,
    rawOutput,
  }: ToolCallUpdate): Partial<ItemDraft> {
    const parts = content ?? [];
    const texts = parts.flatMap((part) => (part.type === "content" ? textOf(part.content) : []));
    const diffs = parts.flatMap((part) =>
      part.type === "diff"
        ? { path: part.path, old_text: part.oldText ?? undefined, new_text: part.newText }
        : [],
    );
    const runs = parts.flatMap((part) =>
      part.type === "terminal" ? (this.runOfTerminal(part.terminalId) ?? []) : [],
    );
    return {
      text: title || name || undefined,
      tool_kind: kind ?? undefined,
      status: status ?? undefined,
      input: asText(rawInput),
      output: parts.length > 0 ? texts.join("\n") : asText(rawOutput),
      diffs: diffs.length > 0 ? diffs : undefined,
      process_ids: runs.length > 0 ? runs : undefined,
    };
  }
}

function asText(value: unknown): string | undefined {
  if (value === undefined || value === null) return undefined;
  return typeof value === "string" ? value : JSON.stringify(value, undefined, 2);
}

function textOf(block: ContentBlock): string {
  if (block.type === "text") return block.text;
  if (block.type === "resource_link") return block.uri;
  if (block.type === "resource") return "text" in block.resource ? block.resource.text : block.resource.uri;
  return `(${block.type}, ${block.mimeType})`;
}
