/** One attempt to speak to another MCP server. The SDK's client is loaded with this file, at the first mount. */
import { statSync } from "node:fs";
import { homedir } from "node:os";
import type { Readable } from "node:stream";
import {
  type CallToolResult,
  Client,
  type Tool as McpTool,
  ProtocolError,
  ProtocolErrorCode,
  SdkError,
  SdkErrorCode,
  SSEClientTransport,
  StreamableHTTPClientTransport,
  type Transport,
} from "@modelcontextprotocol/client";
import pTimeout, { TimeoutError } from "p-timeout";
import { messageOf, PortholeError } from "../../kernel/errors";
import { VERSION } from "../../store/installation";
import { resolveTyped } from "../../store/typed-path";
import type { McpServerSettings, McpTransport } from "./settings";
import { TreeStdioTransport } from "./stdio-transport";

const STOP_GRACE_MS = 1000;

export interface ConnectionListener {
  onStderr(text: string): void;
  /** The tools may have changed, or the link may be broken. */
  onDoubt(): void;
  onClose(): void;
}

export class Connection {
  transportName: McpTransport = "stdio";
  #client?: Client;
  #transport?: Transport;
  #closed = false;

  constructor(
    private readonly settings: McpServerSettings,
    private readonly listener: ConnectionListener,
  ) {}

  get serverName(): string | undefined {
    const server = this.#client?.getServerVersion();
    return server && `${server.name} ${server.version}`;
  }

  async open(): Promise<void> {
    const { url, type } = this.settings;
    if (url === undefined) {
      // Some programs exit when asked to negotiate, so that is kept for one that refuses the usual handshake.
      return this.#connect("stdio", "legacy").catch((error: unknown) => {
        if (!(error instanceof ProtocolError)) throw error;
        return this.#connect("stdio", "auto");
      });
    }
    if (type === "sse") return this.#connect("sse", "legacy");
    // The protocol's own rule for a bare URL: try Streamable HTTP, and then the older SSE.
    return this.#connect("http", "auto").catch((error: unknown) => {
      if (type === "http" || isTimeout(error)) throw error;
      return this.#connect("sse", "legacy").catch(() => Promise.reject(error));
    });
  }

  async listTools(): Promise<McpTool[]> {
    const options = { timeout: this.settings.timeout, cacheMode: "refresh" } as const;
    return (await this.#client?.listTools(undefined, options))?.tools ?? [];
  }

  async call(name: string, input: Record<string, unknown>, signal: AbortSignal): Promise<CallToolResult> {
    const { timeout } = this.settings;
    try {
      if (!this.#client) throw new Error("It is not connected.");
      return await this.#client.callTool({ name, arguments: input }, { signal, timeout });
    } catch (error) {
      if (error instanceof ProtocolError) {
        const isInputError = error.code === Number(ProtocolErrorCode.InvalidParams);
        throw new PortholeError(isInputError ? "invalid_input" : "internal", error.message);
      }
      this.listener.onDoubt();
      const cause = isTimeout(error) ? `within its timeout of ${timeout} ms` : `(${explain(error)})`;
      throw new PortholeError("unavailable", `The mounted server did not answer ${cause}.`);
    }
  }

  async close(): Promise<void> {
    this.#closed = true;
    await this.#disconnect();
  }

  async #connect(name: McpTransport, mode: "legacy" | "auto"): Promise<void> {
    await this.#disconnect();
    if (this.#closed) throw new Error("The mount was closed.");
    const { timeout } = this.settings;
    const client = new Client(
      { name: "porthole", version: VERSION },
      {
        versionNegotiation: { mode },
        listChanged: {
          tools: { autoRefresh: false, debounceMs: 50, onChanged: () => this.listener.onDoubt() },
        },
      },
    );
    this.transportName = name;
    this.#client = client;
    this.#transport = this.#createTransport(name);
    // The SDK's timeout covers requests, but not an event stream that never opens.
    await pTimeout(client.connect(this.#transport, { timeout }), { milliseconds: timeout });
    client.onclose = () => this.listener.onClose();
    client.onerror = () => this.listener.onDoubt();
  }

  #createTransport(name: McpTransport): Transport {
    const { command = "", args, env, cwd = ".", url = "", headers } = this.settings;
    const requestInit = { headers: headers ?? {} };
    if (name === "http") return new StreamableHTTPClientTransport(new URL(url), { requestInit });
    if (name === "sse") return new SSEClientTransport(new URL(url), { requestInit });

    const directory = resolveTyped(homedir(), cwd);
    if (!statSync(directory, { throwIfNoEntry: false })?.isDirectory()) {
      throw new Error(`Its cwd, ${directory}, is not a directory.`);
    }
    const transport = new TreeStdioTransport({ command, args, env, cwd: directory, stderr: "pipe" });
    (transport.stderr as Readable)
      .setEncoding("utf8")
      .on("data", (text: string) => this.listener.onStderr(text));
    return transport;
  }

  async #disconnect(): Promise<void> {
    const transport = this.#transport;
    if (this.#client) Object.assign(this.#client, { onclose: undefined, onerror: undefined });
    this.#client = undefined;
    this.#transport = undefined;
    if (transport instanceof StreamableHTTPClientTransport) {
      await pTimeout(transport.terminateSession(), { milliseconds: STOP_GRACE_MS }).catch(() => {});
    }
    await transport?.close();
  }
}

function isTimeout(error: unknown): boolean {
  if (error instanceof TimeoutError) return true;
  return error instanceof SdkError && error.code === SdkErrorCode.RequestTimeout;
}

/** A short reason for people. `fetch` keeps the real one in the error's cause. */
export function explain(error: unknown): string {
  if (isTimeout(error)) return "It did not answer in time.";
  const { code, path } = error as NodeJS.ErrnoException;
  if (code === "ENOENT") return `The program ${path} was not found.`;
  if (code === SdkErrorCode.ConnectionClosed) return "It closed the connection.";
  const cause = error instanceof Error ? error.cause : undefined;
  return cause instanceof Error ? explain(cause) : messageOf(error).slice(0, 300);
}
