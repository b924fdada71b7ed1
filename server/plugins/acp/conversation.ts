import { setImmediate, setTimeout as delay } from "node:timers/promises";
import type { NewSessionRequest, StopReason } from "@agentclientprotocol/sdk";
import pTimeout from "p-timeout";
import { type ChatHost, isCommand, type Message } from "../agents/plugin";
import { type AcpConnection, AgentRefusal } from "./acp-connection";
import { MODE_OPTION, type SessionOptions } from "./options";
import { composePrompt, type Memory } from "./prompt";
import type { Updates } from "./updates";

const CANCEL_PATIENCE_MS = 5000;
// Some agents are still replaying after they have answered session/load.
const REPLAY_QUIET_MS = 300;
const MAX_REPLAY_MS = 5000;

const STOP_NOTICES: Partial<Record<StopReason, string>> = {
  max_tokens: "The answer was cut off at the model's token limit.",
  max_turn_requests: "The agent reached its limit of steps. Send a message to let it go on.",
  refusal: "The agent refused to go on.",
};

type Place = Pick<NewSessionRequest, "cwd" | "mcpServers">;

interface ConversationParts {
  name: string;
  host: ChatHost;
  options: SessionOptions;
  updates: Updates;
}

/** A chat as one run of an agent knows it, which ACP calls a session. */
export class Conversation {
  private constructor(
    readonly connection: AcpConnection,
    private readonly parts: ConversationParts,
    private readonly sessionId: string,
    private memory: Memory,
  ) {}

  /** Takes up the chat's earlier conversation if the agent can, and otherwise starts a new one. */
  static async open(
    connection: AcpConnection,
    parts: ConversationParts,
    place: Place,
  ): Promise<Conversation> {
    const { conversationId } = parts.host;
    if (
      conversationId !== undefined &&
      (await resume(connection, parts, { sessionId: conversationId, ...place }))
    )
      return new Conversation(connection, parts, conversationId, "whole");
    const fresh = await connection.request("session/new", place);
    parts.options.take(fresh);
    return new Conversation(
      connection,
      parts,
      fresh.sessionId,
      conversationId === undefined ? "new" : "lost",
    );
  }

  get takesImages(): boolean {
    return this.connection.info.agentCapabilities?.promptCapabilities?.image === true;
  }

  /** Resolves when the turn is over. An agent that ignores a cancellation is ended. */
  async prompt(message: Message, signal: AbortSignal): Promise<void> {
    const { connection, sessionId } = this;
    const { host, updates } = this.parts;
    const { takesImages, memory } = this;
    const prompt = await composePrompt(message, host, { name: this.parts.name, takesImages, memory });
    signal.throwIfAborted();
    if (!isCommand(message.text)) this.memory = "whole";
    // Only now, since a conversation that was resumed would be taken to know the transcript.
    if (this.memory === "whole") host.conversationId = sessionId;
    updates.startTurn();
    const answering = connection.request("session/prompt", { sessionId, prompt });
    const cancel = (): void => {
      connection.cancel(sessionId);
      pTimeout(answering, { milliseconds: CANCEL_PATIENCE_MS, fallback: () => connection.close() }).catch(
        () => {},
      );
    };
    signal.addEventListener("abort", cancel);
    const { stopReason } = await answering.finally(() => signal.removeEventListener("abort", cancel));
    // The updates that came just before the answer are still on their way to their handler.
    await setImmediate();
    if (STOP_NOTICES[stopReason]) host.timeline.add({ kind: "notice", text: STOP_NOTICES[stopReason] });
  }

  async setOption(configId: string, value: string | boolean): Promise<void> {
    const { connection, sessionId } = this;
    if (configId === MODE_OPTION) {
      await connection.request("session/set_mode", { sessionId, modeId: String(value) });
      return this.parts.options.takeMode(String(value));
    }
    const choice = typeof value === "boolean" ? { type: "boolean" as const, value } : { value };
    this.parts.options.take(
      await connection.request("session/set_config_option", { sessionId, configId, ...choice }),
    );
  }

  restoreOptions(): Promise<void> {
    return this.parts.options.restore((id, value) =>
      this.setOption(id, value).catch((error: unknown) => {
        // The option then stays unmet, and the chat says which one it is.
        if (!(error instanceof AgentRefusal)) throw error;
      }),
    );
  }
}

/** Whether the agent has taken the conversation up again. */
async function resume(
  connection: AcpConnection,
  { options, updates }: ConversationParts,
  request: Place & { sessionId: string },
): Promise<boolean> {
  const { loadSession, sessionCapabilities } = connection.info.agentCapabilities ?? {};
  const methods = [
    ...(sessionCapabilities?.resume ? ["session/resume" as const] : []),
    ...(loadSession ? ["session/load" as const] : []),
  ];
  for (const method of methods) {
    updates.isReplaying = true;
    try {
      options.take((await connection.request(method, request)) ?? {});
      if (method === "session/load") await untilQuiet(updates);
      return true;
    } catch (error) {
      if (!(error instanceof AgentRefusal) || error.needsSignIn) throw error;
    } finally {
      updates.isReplaying = false;
    }
  }
  return false;
}

async function untilQuiet(updates: Updates): Promise<void> {
  const deadline = performance.now() + MAX_REPLAY_MS;
  do await delay(REPLAY_QUIET_MS);
  while (performance.now() - updates.lastTime < REPLAY_QUIET_MS && performance.now() < deadline);
}
