import type { AuthMethodTerminal } from "@agentclientprotocol/sdk";
import { join as joinWords } from "shlex";
import { messageOf } from "../../kernel/errors";
import type { Toolset } from "../../kernel/toolsets";
import {
  type AcpAgentSettings,
  agentSettings,
  type ChatHost,
  EngineError,
  type EngineSession,
  type Message,
  type SessionHealth,
} from "../agents/plugin";
import { loginEnvironmentIn, type Processes } from "../processes/plugin";
import type { Services } from "../services";
import { AcpConnection, AgentRefusal } from "./acp-connection";
import { clientApp } from "./client-app";
import { Conversation } from "./conversation";
import { mcpServersFor, waitForMounts } from "./mcp-servers";
import { SessionOptions } from "./options";
import { Terminals } from "./terminals";
import { ToolCalls } from "./tool-calls";
import { Trace } from "./trace";
import { Updates } from "./updates";

export interface AgentSetup {
  name: string;
  settings: AcpAgentSettings;
  services: Services;
  toolsets: Toolset[];
  processes: Processes;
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
    this.#trace = new Trace([host.token, ...Object.values(setup.settings.env)]);
    this.#terminals = new Terminals(setup.processes, host);
    this.#options = new SessionOptions(host);
    const calls = new ToolCalls(host, {
      name: () => this.#connection?.info.agentInfo?.name ?? "",
      runOfTerminal: (id) => this.#terminals.runOf(id),
    });
    this.#updates = new Updates(host, this.#options, calls);
  }

  async prompt(message: Message, signal: AbortSignal): Promise<void> {
    const conversation = await this.#reported(this.#unlessCancelled(() => this.#open(), signal));
    await this.#unlessCancelled(() => conversation.restoreOptions(), signal);
    signal.throwIfAborted();
    await this.#reported(conversation.prompt(message, signal)).finally(() => this.#updates.calls.flush());
  }

  async takesImages(): Promise<boolean> {
    return (await this.#reported(this.#open())).takesImages;
  }

  async setOption(id: string, value: string | boolean): Promise<void> {
    await (await this.#reported(this.#open())).setOption(id, value);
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
    this.#updates.calls.flush();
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
    const patienceSeconds = services.config.of(agentSettings).agents.start_timeout_seconds;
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
      const { host, setup } = this;
      const parts = { name: setup.name, host, options: this.#options, updates: this.#updates };
      await waitForMounts(host, setup.toolsets, connection.process.ended);
      const mcpServers = mcpServersFor(host, setup, connection.info.agentCapabilities?.mcpCapabilities);
      this.#conversation = await Conversation.open(connection, parts, { cwd: host.directory, mcpServers });
      host.offer({ auth_methods: undefined });
      host.report("connected");
      return this.#conversation;
    };
    this.#opening ??= open().finally(() => (this.#opening = undefined));
    return this.#opening;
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
