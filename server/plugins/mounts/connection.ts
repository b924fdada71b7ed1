/** One attempt to speak to another MCP server. The SDK's client is loaded with this file, at the first mount. */
import {
  type CallToolResult,
  type Client,
  type Tool as McpTool,
  ProtocolError,
} from "@modelcontextprotocol/client";
import { clipped } from "../../../shared/clipped";
import { PortholeError } from "../../kernel/errors";
import type { CallContext, Progress } from "../../kernel/tool";
import { explain, isAnswer, isTimeout, reasonOf, refusalIn } from "./failures";
import { TOO_LARGE_CODE } from "./lines";
import { blameFor } from "./mounted-tool";
import type { Secrets } from "./secrets";
import { Session, type SessionListener, type Way } from "./session";
import type { McpServerSettings, McpTransport } from "./settings";
import { listTools } from "./tool-list";
import { withVariables } from "./variables";

/** Progress starts a call's timeout afresh, so a server that reports for ever needs a limit of its own. */
const MAX_CALL_HOURS = 4;
const MAX_REPORTS_A_SECOND = 100;
const MAX_ERROR_LENGTH = 10_000;

export class Connection {
  #settings: McpServerSettings;
  #session?: Session;
  /** The current one, and expired ones whose requests are not yet over. */
  readonly #sessions = new Set<Session>();
  readonly #renewals = new WeakMap<Session, Promise<Session>>();
  #calls = 0;
  #hasListed = false;
  #closed = false;

  constructor(
    settings: McpServerSettings,
    private readonly secrets: Secrets,
    private readonly listener: SessionListener,
  ) {
    this.#settings = settings;
  }

  get transportName(): McpTransport | undefined {
    return this.#session?.way[0];
  }

  get serverName(): string | undefined {
    const server = this.#session?.client.getServerVersion();
    return server && this.secrets.hide(`${server.name} ${server.version}`.trim());
  }

  async open(): Promise<void> {
    this.#settings = await withVariables(this.#settings, this.secrets);
    await (this.#settings.url === undefined ? this.#openProgram() : this.#openUrl());
  }

  /** Undefined if the server cannot list them just now, and the connection is still worth keeping. */
  async listTools(enough: number): Promise<McpTool[] | undefined> {
    try {
      const tools = await this.#request((client) => listTools(client, enough, this.#settings.timeout));
      this.#hasListed = true;
      return tools;
    } catch (error) {
      if (this.#hasListed && this.#isOnlyBusy(error)) return undefined;
      throw error;
    }
  }

  async call(tool: McpTool, input: Record<string, unknown>, context: CallContext): Promise<CallToolResult> {
    const overdue = new AbortController();
    const timer = setTimeout(() => overdue.abort(), MAX_CALL_HOURS * 3_600_000);
    const options = {
      signal: AbortSignal.any([context.signal, overdue.signal]),
      timeout: this.#settings.timeout,
      resetTimeoutOnProgress: true,
      onprogress: this.#reporterTo(context),
      // The SDK would throw away a result that breaks its schema, so `mountedTool` checks that.
      toolDefinition: { name: tool.name, inputSchema: tool.inputSchema },
    };
    this.#calls += 1;
    try {
      return await this.#request((client) => client.callTool({ name: tool.name, arguments: input }, options));
    } catch (error) {
      if (context.signal.aborted) throw error;
      if (!overdue.signal.aborted) throw this.#failureOf(error);
      throw new PortholeError(
        "unavailable",
        `The mounted server did not finish within ${MAX_CALL_HOURS} hours.`,
      );
    } finally {
      this.#calls -= 1;
      clearTimeout(timer);
    }
  }

  explain(error: unknown): string {
    if (isTimeout(error)) return `It did not answer within its timeout of ${this.#settings.timeout} ms.`;
    return explain(error, this.secrets);
  }

  async close(): Promise<void> {
    this.#closed = true;
    await Promise.all([...this.#sessions].map((session) => this.#end(session)));
  }

  /** To connect again would only add to a rate limit's count, and would end the calls that are under way. */
  #isOnlyBusy(error: unknown): boolean {
    const status = refusalIn(error)?.status ?? 0;
    return status === 429 || (this.#calls > 0 && (isTimeout(error) || isAnswer(error) || status >= 500));
  }

  /** Some programs exit when asked to negotiate, so that is kept for one that refuses the usual handshake. */
  #openProgram(): Promise<Session> {
    const startedAt = performance.now();
    return this.#start(["stdio", "legacy"]).catch((error: unknown) => {
      if (!(error instanceof ProtocolError)) throw error;
      return this.#start(["stdio", "auto", performance.now() - startedAt]).catch(() => Promise.reject(error));
    });
  }

  /** From the newest protocol to the oldest. Older servers fail `server/discover` in every way, so any failure leads on. */
  async #openUrl(): Promise<Session> {
    const { type } = this.#settings;
    if (type === "sse") return this.#start(["sse", "legacy"]);
    try {
      return await this.#start(["http", "auto"]).catch(() => this.#start(["http", "legacy"]));
    } catch (error) {
      if (type === "http" || isTimeout(error) || isDenial(error)) throw error;
      return this.#start(["sse", "legacy"]).catch((last: unknown) =>
        Promise.reject(isDenial(last) ? last : error),
      );
    }
  }

  async #start(way: Way): Promise<Session> {
    if (this.#closed) throw new Error("The mount was closed.");
    const session = new Session(way, this.#settings, this.listener);
    this.#sessions.add(session);
    try {
      await session.open();
    } catch (error) {
      await this.#end(session);
      throw error;
    }
    return (this.#session = session);
  }

  async #end(session: Session): Promise<void> {
    await session.close().catch(() => {});
    this.#sessions.delete(session);
  }

  /** A server that has forgotten the session has not run the request, so it is safe to send again in a new one. */
  async #request<Result>(request: (client: Client) => Promise<Result>): Promise<Result> {
    const session = this.#session;
    if (!session) throw new Error("It is not connected.");
    try {
      return await session.run(request);
    } catch (error) {
      if (!session.hasExpiredBy(error)) throw error;
      const renewal = this.#renewals.get(session) ?? this.#renew(session);
      this.#renewals.set(session, renewal);
      return (await renewal).run(request);
    }
  }

  async #renew(expired: Session): Promise<Session> {
    const session = await this.#start(expired.way).catch((error: unknown) => {
      this.#renewals.delete(expired);
      throw error;
    });
    void Promise.allSettled(expired.requests).then(() => this.#end(expired));
    // A server that has restarted may have other tools.
    this.listener.onDoubt();
    return session;
  }

  #reporterTo({ onProgress }: CallContext): (report: Progress) => void {
    let [second, count] = [0, 0];
    return ({ progress, total, message }) => {
      const now = Math.floor(performance.now() / 1000);
      [second, count] = [now, now === second ? count + 1 : 1];
      if (count > MAX_REPORTS_A_SECOND) return;
      onProgress?.({ progress, total, message: message && this.secrets.hide(message) });
    };
  }

  #failureOf(error: unknown): PortholeError {
    if (error instanceof PortholeError) return error;
    if (isAnswer(error)) {
      const code = error.code === TOO_LARGE_CODE ? "too_large" : blameFor(error.message, error.code);
      return new PortholeError(code, clipped(this.secrets.hide(reasonOf(error)), MAX_ERROR_LENGTH));
    }
    this.listener.onDoubt();
    return new PortholeError("unavailable", `The call to the mounted server failed. ${this.explain(error)}`);
  }
}

function isDenial(error: unknown): boolean {
  return [401, 403].includes(refusalIn(error)?.status ?? 0);
}
