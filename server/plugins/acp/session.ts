import { basename } from "node:path";
import { setImmediate, setTimeout as delay } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import type { AuthMethodTerminal, ContentBlock, StopReason } from "@agentclientprotocol/sdk";
import { join as joinWords } from "shlex";
import { messageOf } from "../../kernel/errors";
import type { AcpAgentSettings } from "../../store/agent-settings";
import {
  type ChatHost,
  EngineError,
  type EngineSession,
  type Message,
  type SessionHealth,
  transcriptOf,
} from "../agents/plugin";
import { loginEnvironmentIn, type Processes } from "../processes/plugin";
import type { Services } from "../services";
import { clientApp } from "./client-app";
import { AgentRefusal, AcpConnection } from "./acp-connection";
import { mcpServersFor } from "./mcp-servers";
import { MODE_OPTION, SessionOptions } from "./options";
import { Terminals } from "./terminals";
import { Trace } from "./trace";
import { Updates } from "./updates";

const CANCEL_PATIENCE_MS = 5000;
// Some agents are still replaying after they have answered session/load.
const REPLAY_QUIET_MS = 300;

const STOP_NOTICES: Partial<Record<StopReason, string>> = {
  max_tokens: "The answer was cut off at the model's token limit.",
  max_turn_requests: "The agent reached its limit of steps. Send a message to let it go on.",
  refusal: "The agent refused to go on.",
};

export interface AgentSetup {
  name: string;
  settings: AcpAgentSettings;
  services: Services;
  processes: Processes;
}

interface Conversation {
  connection: AcpConnection;
  sessionId: string;
  /** The agent knows nothing of what the timeline has. */
  isBlank: boolean;
}

/** One chat's ACP agent. One process serves its turns, and is replaced when it has gone. */
export class AcpSession implements EngineSession {
  readonly #trace: Trace;
  readonly #terminals: Terminals;
  readonly #options: SessionOptions;
  readonly #updates: Updates;
  #connection?: AcpConnection;
  #conversation?: Conversation;
  #opening?: Promise<Conversation>;
  #isClosed = false;

  constructor(
    private readonly setup: AgentSetup,
    private readonly host: ChatHost,
  ) {
    const servers = Object.values(setup.services.config.current.mcpServers);
    const variables = [setup.settings.env, ...servers.flatMap(({ env, headers }) => [env, headers ?? {}])];
    this.#trace = new Trace([host.token, ...variables.flatMap((values) => Object.values(values))]);
    this.#terminals = new Terminals(setup.processes, host);
    this.#options = new SessionOptions(host);
    this.#updates = new Updates(host, this.#options, (id) => this.#terminals.runOf(id));
  }

  async prompt({ text, mentions, index }: Message, signal: AbortSignal): Promise<void> {
    const conversation = await this.#reported(this.#unlessCancelled(() => this.#open(), signal));
    await this.#unlessCancelled(() => this.#restoreOptions(conversation), signal);
    const { connection, sessionId } = conversation;
    const { timeline } = this.host;
    const prompt: ContentBlock[] = [
      { type: "text", text },
      ...mentions.map((path) => ({
        type: "resource_link" as const,
        name: basename(path),
        uri: pathToFileURL(path).href,
      })),
    ];
    // A slash command has to come first, so the transcript then waits for the next message.
    const isCommand = /^\/[\w:-]+(\s|$)/.test(text);
    const transcript =
      conversation.isBlank && !isCommand ? transcriptOf(timeline.items.slice(0, index)) : undefined;
    if (transcript) {
      prompt.unshift({ type: "text", text: transcript });
      timeline.add({
        kind: "notice",
        text: `${this.setup.name} could not resume this conversation, so it was given the transcript.`,
      });
    }
    if (!isCommand) conversation.isBlank = false;
    // Only now, since a conversation that was resumed would be taken to know the transcript.
    if (!conversation.isBlank) this.host.conversationId = sessionId;

    this.#updates.startTurn();
    let deadline: NodeJS.Timeout | undefined;
    const cancel = (): void => {
      connection.cancel(sessionId);
      deadline = setTimeout(() => void connection.close(), CANCEL_PATIENCE_MS);
    };
    signal.throwIfAborted();
    signal.addEventListener("abort", cancel);
    try {
      const { stopReason } = await this.#reported(
        connection.request("session/prompt", { sessionId, prompt }),
      );
      // The updates that came just before the answer are still on their way to their handler.
      await setImmediate();
      if (STOP_NOTICES[stopReason]) timeline.add({ kind: "notice", text: STOP_NOTICES[stopReason] });
    } finally {
      signal.removeEventListener("abort", cancel);
      clearTimeout(deadline);
    }
  }

  async setOption(id: string, value: string | boolean): Promise<void> {
    await this.#set(await this.#reported(this.#open()), id, value);
    this.#options.noteChoice(id);
  }

  async authenticate(methodId: string, signal: AbortSignal): Promise<void> {
    const connection = await this.#reported(this.#unlessCancelled(() => this.#connect(), signal));
    const method = connection.info.authMethods?.find(({ id }) => id === methodId);
    if (!method)
      throw new EngineError(`${this.setup.name} has no sign-in method ${JSON.stringify(methodId)}.`);
    if ("type" in method && method.type === "terminal")
      await this.#signInOnTerminal(method, signal).finally(() => connection.close());
    else await this.#unlessCancelled(() => connection.request("authenticate", { methodId }), signal);
    this.host.offer({ auth_methods: undefined });
    this.host.timeline.add({ kind: "notice", text: "Signed in. Send your message again." });
  }

  async health(): Promise<SessionHealth> {
    const load = this.#connection?.isClosed ? undefined : this.#connection?.process.load();
    return { ...load, stderr: this.#trace.stderr, protocol_log: this.#trace.messages };
  }

  isBusy(): boolean {
    return this.#terminals.areRunning;
  }

  async close({ keepRuns }: { keepRuns: boolean }): Promise<void> {
    this.#isClosed = true;
    await Promise.all([this.#connection?.close(), keepRuns ? undefined : this.#terminals.releaseAll()]);
  }

  async #set(
    { connection, sessionId }: Conversation,
    configId: string,
    value: string | boolean,
  ): Promise<void> {
    if (configId === MODE_OPTION) {
      await connection.request("session/set_mode", { sessionId, modeId: String(value) });
      return this.#options.takeMode(String(value));
    }
    const choice = typeof value === "boolean" ? { type: "boolean" as const, value } : { value };
    this.#options.take(
      await connection.request("session/set_config_option", { sessionId, configId, ...choice }),
    );
  }

  #restoreOptions(conversation: Conversation): Promise<void> {
    return this.#options.restore((id, value) =>
      this.#set(conversation, id, value).catch((error: unknown) => {
        // The option then stays unmet, and the chat says which one it is.
        if (!(error instanceof AgentRefusal)) throw error;
      }),
    );
  }

  async #connect(): Promise<AcpConnection> {
    if (this.#connection && !this.#connection.isClosed) return this.#connection;
    await this.#connection?.close();
    const { variables: profile, warning } = await loginEnvironmentIn(this.host.directory);
    if (warning) this.host.timeline.add({ kind: "notice", text: warning });
    if (this.#isClosed) throw new EngineError("The agent was stopped.");
    const {
      host,
      setup: { name, settings, services },
    } = this;
    host.report("connecting");
    const agentName = (): string => connection.info.agentInfo?.name ?? "";
    const app = clientApp({ name, host, updates: this.#updates, terminals: this.#terminals, agentName });
    const patienceSeconds = services.config.current.agents.start_timeout_seconds;
    const place = { id: host.id, directory: host.directory, profile };
    this.#options.beginProcess();
    const connection: AcpConnection = new AcpConnection({
      name,
      settings,
      place,
      app,
      trace: this.#trace,
      patienceSeconds,
    });
    this.#connection = connection;
    await connection
      .initialize()
      .catch((error: unknown) => connection.close().then(() => Promise.reject(error)));
    void connection.process.ended.then(() =>
      this.#connection === connection && !this.#isClosed ? host.report("disconnected") : undefined,
    );
    return connection;
  }

  #open(): Promise<Conversation> {
    if (this.#conversation && !this.#conversation.connection.isClosed)
      return Promise.resolve(this.#conversation);
    const open = async (): Promise<Conversation> => {
      const connection = await this.#connect();
      const place = {
        cwd: this.host.directory,
        mcpServers: mcpServersFor(
          this.host,
          this.setup.services,
          connection.info.agentCapabilities?.mcpCapabilities,
        ),
      };
      const resumedId = await this.#resume(connection, place);
      const fresh = resumedId === undefined ? await connection.request("session/new", place) : undefined;
      if (fresh) this.#options.take(fresh);
      this.host.offer({ auth_methods: undefined });
      this.host.report("connected");
      return (this.#conversation = {
        connection,
        sessionId: resumedId ?? fresh?.sessionId ?? "",
        isBlank: fresh !== undefined,
      });
    };
    this.#opening ??= open().finally(() => (this.#opening = undefined));
    return this.#opening;
  }

  /** The conversation's id, if the agent has taken it up again. */
  async #resume(
    connection: AcpConnection,
    place: { cwd: string; mcpServers: ReturnType<typeof mcpServersFor> },
  ): Promise<string | undefined> {
    const { conversationId: sessionId } = this.host;
    const { loadSession, sessionCapabilities } = connection.info.agentCapabilities ?? {};
    const methods = [
      ...(sessionCapabilities?.resume ? ["session/resume" as const] : []),
      ...(loadSession ? ["session/load" as const] : []),
    ];
    for (const method of sessionId === undefined ? [] : methods) {
      this.#updates.isReplaying = true;
      try {
        this.#options.take(
          (await connection.request(method, { sessionId: sessionId ?? "", ...place })) ?? {},
        );
        if (method === "session/load") await this.#untilQuiet();
        return sessionId;
      } catch (error) {
        if (!(error instanceof AgentRefusal) || error.needsSignIn) throw error;
      } finally {
        this.#updates.isReplaying = false;
      }
    }
    return undefined;
  }

  async #untilQuiet(): Promise<void> {
    const deadline = performance.now() + CANCEL_PATIENCE_MS;
    do await delay(REPLAY_QUIET_MS);
    while (performance.now() - this.#updates.lastTime < REPLAY_QUIET_MS && performance.now() < deadline);
  }

  async #signInOnTerminal({ args = [], env, name }: AuthMethodTerminal, signal: AbortSignal): Promise<void> {
    const { settings } = this.setup;
    const run = await this.#terminals.launch(
      joinWords([settings.command, ...settings.args, ...args]),
      { ...settings.env, ...env },
      // The configured arguments may hold a key, and viewers see the process list.
      { onTerminal: true, shownCommand: joinWords([settings.command, ...args]) },
    );
    this.host.timeline.add({
      kind: "notice",
      text: `${name}: finish signing in in this terminal.`,
      process_ids: [run.id],
    });
    while (!run.state.end) await run.changed(signal).catch(() => this.#terminals.stop(run));
    if (run.info.status !== "COMPLETED") throw new EngineError("The sign-in did not succeed.");
  }

  /** For a step that the protocol cannot cancel, so that the agent is ended instead. */
  async #unlessCancelled<Result>(step: () => Promise<Result>, signal: AbortSignal): Promise<Result> {
    signal.throwIfAborted();
    const end = (): void => void this.#connection?.close();
    signal.addEventListener("abort", end);
    return step().finally(() => signal.removeEventListener("abort", end));
  }

  /** Shows a failure on the engine, and offers the ways to sign in if that is what it needs. */
  async #reported<Result>(work: Promise<Result>): Promise<Result> {
    try {
      return await work;
    } catch (error) {
      const needsSignIn = error instanceof AgentRefusal && error.needsSignIn;
      const methods = this.#connection?.info.authMethods?.map(({ id, name, description }) => ({
        id,
        name,
        description: description ?? undefined,
      }));
      if (needsSignIn) this.host.offer({ auth_methods: methods });
      const isUsable = this.#conversation?.connection.isClosed === false && !needsSignIn;
      if (!isUsable && !this.#isClosed) this.host.report("error", messageOf(error));
      throw error;
    }
  }
}
