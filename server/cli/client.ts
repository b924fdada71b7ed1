import type { IncomingMessage, RequestOptions } from "node:http";
import { Api, CONNECT_TIMEOUT_MS } from "../client/api";
import { PortholeError } from "../kernel/errors";
import type { Home } from "../store/home";
import { runningServer } from "../store/lock";
import { sharedEnvironment } from "./command";

export interface ClientOptions {
  /** For a home, by default the owner's. */
  token?: string;
  project?: string;
  sessionId?: string;
  /** A box of the fleet, if the server is a hub. */
  host?: string;
  metadata?: Record<string, string>;
  /** Its answers go to a model. */
  forModel?: boolean;
}

/** The HTTP API of a home's server, or of the one at a URL. A home's address is looked up at each call, since a restart may change it. */
export class Client extends Api {
  constructor(
    readonly server: Home | URL,
    readonly options: ClientOptions = {},
  ) {
    super();
  }

  /** Whether this machine's files, pids and variables mean nothing there. Even a loopback URL may be a tunnel. */
  get isRemote(): boolean {
    return this.server instanceof URL || Boolean(this.options.host);
  }

  with(options: ClientOptions): Client {
    return new Client(this.server, { ...this.options, ...options });
  }

  /** Makes the current directory the project of its calls, unless one was named or the box is another. */
  fromHere(): Client {
    return this.isRemote || this.options.project ? this : this.with({ project: process.cwd() });
  }

  /** The variables of this shell that a launch takes along. */
  shellEnvironment(): Record<string, string> | undefined {
    return this.isRemote ? undefined : sharedEnvironment();
  }

  url(path: string): string {
    if (this.server instanceof URL) return this.server.origin + path;
    const address = runningServer(this.server);
    if (address) return address.url + path;
    const message = `No server is running on ${this.server.root}. Start one with \`porthole serve\`.`;
    throw new PortholeError("unavailable", message);
  }

  headers(): Record<string, string> {
    const {
      token = this.server instanceof URL ? "" : this.server.ownerToken(),
      project = "",
      sessionId = "",
      host = "",
      metadata = {},
      forModel,
    } = this.options;
    return {
      authorization: `Bearer ${token}`,
      // A header carries bytes, which Node takes as Latin-1.
      "x-porthole-project": Buffer.from(project).toString("latin1"),
      "x-porthole-session": sessionId,
      "x-porthole-metadata": JSON.stringify(metadata),
      ...(forModel && { "x-porthole-reader": "model" }),
      "x-porthole-host": encodeURIComponent(host),
    };
  }

  requestTo(path: string): [string, RequestOptions] {
    return [this.url(path), { headers: this.headers(), agent: false }];
  }

  socketTo(path: string): ReturnType<Api["socketTo"]> {
    const handshakeTimeout = this.isRemote ? CONNECT_TIMEOUT_MS : undefined;
    return [this.url(path), { headers: this.headers(), handshakeTimeout }];
  }

  override async refusal(response: IncomingMessage, origin: string): Promise<PortholeError> {
    const error = await super.refusal(response, origin);
    if (error.code !== "unauthenticated" || !(this.server instanceof URL)) return error;
    const message = `${origin} does not accept the token: it is mistyped, revoked, or another server's.`;
    return new PortholeError(error.code, `${message} Check --token or PORTHOLE_TOKEN.`);
  }
}
