import type { ToolCallUpdate } from "@agentclientprotocol/sdk";
import type { ChatHost, ItemDraft, TimelineItem } from "../agents/plugin";
import { CommandOutput } from "./command-output";
import { type CommandResult, resultIn, terminalNewsIn } from "./command-reports";
import { asText, textOf } from "./content";
import { StreamedCommand } from "./streamed-command";

type Changes = Partial<ItemDraft>;

/** An agent's tool calls, as items of its chat. */
export class ToolCalls {
  /** This turn's items by the agent's id. Some agents use the same ids in every turn. */
  readonly #indexes = new Map<string, number>();
  /** Those of earlier turns too, since a command may run on in the background. */
  readonly #streamed = new Map<string, StreamedCommand>();

  constructor(
    private readonly host: ChatHost,
    private readonly agent: { name(): string; runOfTerminal(terminalId: string): string | undefined },
  ) {}

  startTurn(): void {
    this.#indexes.clear();
  }

  /** Puts all the output that has come in the timeline. */
  flush(): void {
    for (const command of this.#streamed.values()) command.flush();
  }

  /** Adds a tool call or brings it up to date: agents also send news of calls that they never announced. */
  upsert(call: ToolCallUpdate, isNew = false): TimelineItem | undefined {
    const { timeline } = this.host;
    const item = this.#known(call, isNew) ?? this.#add(call);
    if (!item) return undefined;

    const news = terminalNewsIn(call);
    if (news && !this.#streamed.has(call.toolCallId))
      this.#streamed.set(call.toolCallId, new StreamedCommand(timeline, item.index));
    const command = this.#streamed.get(call.toolCallId);
    // Claude Code may begin with the whole output, and send its first delta later or never.
    if (news) command?.take(news, /claude/i.test(this.agent.name()));
    if (news?.terminal_exit || hasEnded(call)) command?.flush();

    const isCommand = command !== undefined || (call.kind ?? item.tool_kind) === "execute";
    const changes: Changes = {
      ...this.#fieldsOf(call),
      ...(isCommand ? commandResultOf(call, command) : { output: outputOf(call) }),
      ...(news?.terminal_exit && definedIn(news.terminal_exit)),
    };
    // Most agents call a command completed however it ended.
    const { status, exit_code, signal } = { ...item, ...definedIn(changes) };
    if ((exit_code || signal) && status !== "cancelled") changes.status = "failed";
    // Most pieces of output change nothing else, and an update would send the whole item again.
    if (Object.entries(definedIn(changes)).some(([field, value]) => item[field as keyof Changes] !== value))
      timeline.update(item.index, changes);
    return timeline.items[item.index];
  }

  #known({ toolCallId, title }: ToolCallUpdate, isNew: boolean): TimelineItem | undefined {
    const earlier = isNew || title ? undefined : this.#streamed.get(toolCallId)?.index;
    const item = this.host.timeline.items[this.#indexes.get(toolCallId) ?? earlier ?? -1];
    return item && isNew && hasEnded(item) ? undefined : item;
  }

  #add({ toolCallId, name }: ToolCallUpdate): TimelineItem | undefined {
    const { timeline } = this.host;
    this.#streamed.get(toolCallId)?.flush();
    this.#streamed.delete(toolCallId);
    const index = timeline.add({ kind: "tool_call", text: name || "Tool call", status: "pending" });
    this.#indexes.set(toolCallId, index);
    return timeline.items[index];
  }

  #fieldsOf({ title, kind, status, content, rawInput }: ToolCallUpdate): Changes {
    const parts = content ?? [];
    const diffs = parts.flatMap((part) =>
      part.type === "diff"
        ? { path: part.path, old_text: part.oldText ?? undefined, new_text: part.newText }
        : [],
    );
    const runs = parts.flatMap((part) =>
      part.type === "terminal" ? (this.agent.runOfTerminal(part.terminalId) ?? []) : [],
    );
    return {
      text: title || undefined,
      tool_kind: kind ?? undefined,
      status: status ?? undefined,
      input: asText(rawInput),
      diffs: diffs.length > 0 ? diffs : undefined,
      process_ids: runs.length > 0 ? runs : undefined,
    };
  }
}

function hasEnded({ status }: { status?: string | null }): boolean {
  return status === "completed" || status === "failed";
}

function definedIn<Fields extends object>(fields: Fields): Partial<Fields> {
  return Object.fromEntries(
    Object.entries(fields).filter(([, value]) => value !== undefined),
  ) as Partial<Fields>;
}

function contentTextOf({ content }: ToolCallUpdate): string | undefined {
  const texts = (content ?? []).flatMap((part) => (part.type === "content" ? textOf(part.content) : []));
  return texts.length > 0 ? texts.join("\n") : undefined;
}

function outputOf(call: ToolCallUpdate): string | undefined {
  const hasDiff = call.content?.some(({ type }) => type === "diff");
  return contentTextOf(call) ?? (hasDiff ? "" : asText(call.rawOutput));
}

function commandResultOf(call: ToolCallUpdate, streamed: StreamedCommand | undefined): CommandResult {
  const { output, ...end } = resultIn(call.rawOutput, contentTextOf(call));
  // A result after the pieces only repeats them, and may be shorter.
  if (streamed?.hasOutput) return end;
  const printed = output ?? (end.exit_code === undefined && !end.signal ? outputOf(call) : undefined);
  return { ...end, output: printed && new CommandOutput().add(printed).text() };
}
