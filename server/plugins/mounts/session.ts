import { homedir } from "node:os";
import { unescape } from "node:querystring";
import {
  Client,
  SSEClientTransport,
  StreamableHTTPClientTransport,
  type Transport,
} from "@modelcontextprotocol/client";
import pTimeout from "p-timeout";
import { VERSION } from "../../store/installation";
import { resolveTyped } from "../../store/typed-path";
import { refusalIn } from "./failures";
import { fetchMessages } from "./http-fetch";
import { watchOpenRequests } from "./open-requests";
import type { McpServerSettings, McpTransport } from "./settings";
import { StdioTransport } from "./stdio-transport";

const GOODBYE_MS = 1000;
/** Some older servers never answer a method that they do not know, such as `server/discover`. */
const DISCOVERY_MS = 5000;

export interface SessionListener {
  onStderr(text: string): void;
  /** The tools may have changed, or the link may be broken. */
  onDoubt(): void;
  onClose(): void;
}

/** A transport, and how to greet: "legacy" sends `initialize`, and "auto" first asks for a newer revision. */
export type Way = [transport: McpTransport, greeting: "legacy" | "auto", startUpMs?: number];

/** One handshake with a server, and the requests that follow it. */
export class Session {
  readonly client: Client;
  readonly requests = new Set<Promise<unknown>>();
  readonly #transport: Transport;

  constructor(
    readonly way: Way,
    private readonly settings: McpServerSettings,
    private readonly listener: SessionListener,
  ) {
    const [transport, mode, startUpMs = 0] = way;
    const probe = { timeoutMs: Math.min(settings.timeout, DISCOVERY_MS + 2 * startUpMs) };
    this.client = new Client(
      { name: "porthole", version: VERSION },
      {
        versionNegotiation: { mode, probe },
        listChanged: { tools: { autoRefresh: false, debounceMs: 50, onChanged: () => listener.onDoubt() } },
      },
    );
    this.#transport =
      transport === "stdio" ? stdioTransport(settings, listener) : httpTransport(transport, settings);
  }

  async open(): Promise<void> {
    const { timeout } = this.settings;
    // The SDK's timeout covers requests, but not an event stream that never opens.
    await pTimeout(this.client.connect(this.#transport, { timeout }), { milliseconds: timeout });
    if (this.#transport instanceof StreamableHTTPClientTransport) watchOpenRequests(this.#transport);
    this.client.onclose = () => this.listener.onClose();
    this.client.onerror = () => this.listener.onDoubt();
  }

  async run<Result>(request: (client: Client) => Promise<Result>): Promise<Result> {
    const pending = request(this.client);
    this.requests.add(pending);
    return pending.finally(() => this.requests.delete(pending));
  }

  /** Whether an error says that the server has forgotten this session. The protocol asks for a 404, and many send a 400. */
  hasExpiredBy(error: unknown): boolean {
    const { status, body = "" } = refusalIn(error) ?? {};
    return (
      this.#transport.sessionId !== undefined && (status === 404 || (status === 400 && /session/i.test(body)))
    );
  }

  async close(): Promise<void> {
    Object.assign(this.client, { onclose: undefined, onerror: undefined });
    if (this.#transport instanceof StreamableHTTPClientTransport)
      await pTimeout(this.#transport.terminateSession(), { milliseconds: GOODBYE_MS }).catch(() => {});
    await this.#transport.close();
  }
}

function httpTransport(name: "http" | "sse", settings: McpServerSettings): Transport {
  const [url, headers] = [new URL(settings.url ?? ""), new Headers(settings.headers)];
  // `fetch` refuses a URL with a user and a password, which mean Basic authentication.
  if ((url.username || url.password) && !headers.has("authorization")) {
    const credentials = Buffer.from(unescape(`${url.username}:${url.password}`));
    headers.set("authorization", `Basic ${credentials.toString("base64")}`);
  }
  Object.assign(url, { username: "", password: "" });
  const options = { requestInit: { headers: Object.fromEntries(headers) }, fetch: fetchMessages };
  return new (name === "http" ? StreamableHTTPClientTransport : SSEClientTransport)(url, options);
}

function stdioTransport(
  { command = "", args, env, cwd = "." }: McpServerSettings,
  listener: SessionListener,
): Transport {
  const directory = resolveTyped(homedir(), cwd);
  return new StdioTransport({ command, args, env, cwd: directory }, (text) => listener.onStderr(text));
}
