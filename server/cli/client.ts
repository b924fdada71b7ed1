import type { RequestOptions } from "node:http";
import { Api } from "../client/api";
import { PortholeError } from "../kernel/errors";
import type { Home } from "../store/home";
import { runningServer } from "../store/lock";

export interface ClientOptions {
  /** By default the owner's. */
  token?: string;
  project?: string;
  sessionId?: string;
  /** A box of the fleet, if the server is a hub. */
  host?: string;
  metadata?: Record<string, string>;
}

/** The HTTP API of a home's server. The address is looked up at each call, since a restart may change it. */
export class Client extends Api {
  constructor(
    private readonly home: Home,
    private readonly options: ClientOptions = {},
  ) {
    super();
  }

  url(path: string): string {
    const address = runningServer(this.home);
    if (address) return address.url + path;
    const message = `No server is running on ${this.home.root}. Start one with \`porthole serve\`.`;
    throw new PortholeError("unavailable", message);
  }

  headers(): Record<string, string> {
    const {
      token = this.home.ownerToken(),
      project = "",
      sessionId = "",
      host = "",
      metadata = {},
    } = this.options;
    return {
      authorization: `Bearer ${token}`,
      // A header carries bytes, which Node takes as Latin-1.
      "x-porthole-project": Buffer.from(project).toString("latin1"),
      "x-porthole-session": sessionId,
      "x-porthole-metadata": JSON.stringify(metadata),
      "x-porthole-host": encodeURIComponent(host),
    };
  }

  requestTo(path: string): [string, RequestOptions] {
    return [this.url(path), { headers: this.headers(), agent: false }];
  }

  socketTo(path: string): ReturnType<Api["socketTo"]> {
    return [this.url(path), { headers: this.headers() }];
  }
}
