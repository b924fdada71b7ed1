import { isDeepStrictEqual } from "node:util";
import type { Tool as McpTool } from "@modelcontextprotocol/client";
import { messageOf, PortholeError } from "../../kernel/errors";
import type { Release } from "../../kernel/extensions";
import type { PluginContext } from "../../kernel/plugin";
import { toolsPoint } from "../../kernel/points";
import type { Services } from "../services";
import type { Connection } from "./connection";
import { mountedTool, type RemoteCall } from "./mounted-tool";
import type { McpServerSettings } from "./settings";

const FIRST_RETRY_MS = 500;
const LONGEST_RETRY_MS = 30_000;
/** A server that has stayed up this long is no longer in a crash loop. */
const STABLE_MS = 10_000;
const HEALTH_CHECK_MS = 30_000;
const MIN_CHECK_GAP_MS = 250;
const MAX_STDERR_LENGTH = 16 * 1024;
const MAX_TOOLS = 500;

/** Keeps one server connected, and its tools registered, for as long as its plugin is active. */
export class Mount {
  state: "connecting" | "connected" | "failed" = "connecting";
  problem?: string;
  stderr = "";
  /** They stay while it reconnects, so that a client's list does not flicker. */
  toolNames: string[] = [];
  connection?: Connection;
  #definitions: McpTool[] = [];
  #toolReleases: Release[] = [];
  #failures = 0;
  #connectedAt = Infinity;
  #timer?: NodeJS.Timeout;
  #checkIsNear = false;
  #closed = false;

  constructor(
    private readonly name: string,
    private readonly settings: McpServerSettings,
    private readonly context: PluginContext<Services>,
    private readonly onChange: () => void,
  ) {
    context.onRelease(async () => {
      this.#closed = true;
      await this.#drop();
    });
    void this.#connect();
  }

  async #connect(): Promise<void> {
    const { Connection, explain } = await import("./connection");
    if (this.#closed) return;
    const isCurrent = (): boolean => this.connection === connection;
    const lose = (problem: string): void => (isCurrent() ? this.#retryLater(problem) : undefined);

    const check = async (): Promise<void> => {
      this.#checkIsNear = false;
      const tools = await connection.listTools();
      if (!isCurrent()) return;
      if (this.state !== "connected") this.#connectedAt = performance.now();
      this.#register(tools);
      if (!this.#checkIsNear) checkIn(HEALTH_CHECK_MS);
    };
    const checkIn = (delayMs: number): void =>
      this.#schedule(() => check().catch((error: unknown) => lose(explain(error))), delayMs);

    const connection: Connection = new Connection(this.settings, {
      onStderr: (text) => {
        this.stderr = (this.stderr + text).slice(-MAX_STDERR_LENGTH);
        this.onChange();
      },
      onDoubt: () => {
        if (!isCurrent() || this.#checkIsNear) return;
        this.#checkIsNear = true;
        checkIn(MIN_CHECK_GAP_MS);
      },
      onClose: () => lose("It closed the connection."),
    });
    this.connection = connection;
    await connection
      .open()
      .then(check)
      .catch((error: unknown) => lose(explain(error)));
  }

  #register(tools: McpTool[]): void {
    if (this.state === "connected" && isDeepStrictEqual(tools, this.#definitions)) return;
    this.#definitions = tools;
    for (const release of this.#toolReleases.splice(0)) void release();

    const problems = tools.length > MAX_TOOLS ? [`Only the first ${MAX_TOOLS} tools are served.`] : [];
    this.toolNames = tools.slice(0, MAX_TOOLS).flatMap((definition) => {
      try {
        const tool = mountedTool(this.name, definition, this.#call);
        this.#toolReleases.push(this.context.contribute(toolsPoint, tool));
        return tool.name;
      } catch (error) {
        problems.push(messageOf(error));
        return [];
      }
    });
    this.#show("connected", problems[0]);
  }

  readonly #call: RemoteCall = (tool, input, signal) => {
    if (this.state === "connected" && this.connection) return this.connection.call(tool, input, signal);
    const fix = "Porthole keeps trying, and Settings shows why it fails.";
    throw new PortholeError("unavailable", `The MCP server ${this.name} is not connected. ${fix}`);
  };

  #retryLater(problem: string): void {
    if (performance.now() - this.#connectedAt > STABLE_MS) this.#failures = 0;
    this.#connectedAt = Infinity;
    const delayMs = Math.min(FIRST_RETRY_MS * 2 ** this.#failures, LONGEST_RETRY_MS);
    this.#failures += 1;
    // The next attempt waits for this one's program to end, so that there are never two.
    const dropped = this.#drop();
    const release = this.context.onRelease(() => dropped);
    void dropped.then(release).then(() => this.#schedule(() => this.#connect(), delayMs));
    this.#show("failed", problem);
  }

  async #drop(): Promise<void> {
    const { connection } = this;
    this.connection = undefined;
    clearTimeout(this.#timer);
    await connection?.close().catch(() => {});
  }

  #schedule(work: () => Promise<void>, delayMs: number): void {
    clearTimeout(this.#timer);
    if (!this.#closed) this.#timer = setTimeout(() => void work(), delayMs);
  }

  #show(state: Mount["state"], problem: string | undefined): void {
    this.state = state;
    this.problem = problem;
    // The reason may quote the server's command or address, which only admins are shown.
    this.context.setProblem(state === "failed" ? "It is not connected. Settings shows why." : problem);
    this.onChange();
  }
}
