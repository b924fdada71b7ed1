import { isDeepStrictEqual } from "node:util";
import type { Tool as McpTool } from "@modelcontextprotocol/client";
import { PortholeError } from "../../kernel/errors";
import type { PluginContext } from "../../kernel/plugin";
import type { Services } from "../services";
import type { Connection } from "./connection";
import type { RemoteCall, ToolMaker } from "./mounted-tool";
import { Secrets } from "./secrets";
import type { ServedTools } from "./served-tools";
import type { MountEntry } from "./settings";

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
  connection?: Connection;
  readonly #secrets = new Secrets();
  #stderr = "";
  #definitions: McpTool[] = [];
  #failures = 0;
  #connectedAt = Infinity;
  #timer?: NodeJS.Timeout;
  #checkIsNear = false;
  #closed = false;

  constructor(
    private readonly name: string,
    private readonly settings: MountEntry,
    private readonly context: PluginContext<Services>,
    private readonly served: ServedTools,
    private readonly onChange: () => void,
  ) {
    context.onRelease(async () => {
      this.#closed = true;
      // Until now the tools stay, even while it reconnects, so that a client's list does not flicker.
      served.set(name);
      await this.#drop();
    });
    if (settings.mistake) this.#show("failed", settings.mistake.message);
    else void this.#connect();
  }

  get stderr(): string {
    return this.#secrets.hide(this.#stderr).slice(-MAX_STDERR_LENGTH);
  }

  async #connect(): Promise<void> {
    const [{ Connection }, { ToolMaker }] = await Promise.all([
      import("./connection"),
      import("./mounted-tool"),
    ]);
    if (this.#closed) return;
    const isCurrent = (): boolean => this.connection === connection;
    const lose = (problem: string): void => (isCurrent() ? this.#retryLater(problem) : undefined);

    const check = async (): Promise<void> => {
      this.#checkIsNear = false;
      const tools = await connection.listTools(MAX_TOOLS);
      if (!isCurrent()) return;
      if (this.state !== "connected") this.#connectedAt = performance.now();
      if (tools) this.#register(tools, ToolMaker);
      if (!this.#checkIsNear) checkIn(HEALTH_CHECK_MS);
    };
    const checkIn = (delayMs: number): void =>
      this.#schedule(() => check().catch((error: unknown) => lose(connection.explain(error))), delayMs);

    const connection: Connection = new Connection(this.settings, this.#secrets, {
      onStderr: (text) => {
        // More is kept than is shown, so that the cut never leaves half of a secret in view.
        this.#stderr = (this.#stderr + text).slice(-4 * MAX_STDERR_LENGTH);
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
      .catch((error: unknown) => lose(connection.explain(error)));
  }

  #register(definitions: McpTool[], Maker: typeof ToolMaker): void {
    if (this.state === "connected" && isDeepStrictEqual(definitions, this.#definitions)) return;
    this.#definitions = definitions;
    const maker = new Maker(this.#call, this.#secrets);
    const named = definitions.filter(({ name }) => name !== "");
    const tools = named
      .slice(0, MAX_TOOLS)
      .map((tool) => [tool.name, (name: string) => maker.make(name, tool)] as const);
    this.served.set(this.name, { context: this.context, tools: new Map(tools) });

    const problems = [
      named.length > MAX_TOOLS && `Only the first ${MAX_TOOLS} tools are served.`,
      named.length < definitions.length && "A tool without a name is not served.",
    ];
    this.#show("connected", problems.filter(Boolean).join(" ") || undefined);
  }

  readonly #call: RemoteCall = (tool, input, context) => {
    if (this.state === "connected" && this.connection) return this.connection.call(tool, input, context);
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
    // A key that is not read may be the very reason for a failure.
    this.problem = [problem, this.settings.warning].filter(Boolean).join(" ") || undefined;
    // The reason may quote the server's command or address, which only admins are shown.
    this.context.setProblem(state === "failed" ? "It is not connected. Settings shows why." : problem);
    this.onChange();
  }
}
