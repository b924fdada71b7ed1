import { once } from "node:events";
import { type IncomingMessage, request } from "node:http";
import { json } from "node:stream/consumers";
import type { inferRouterInputs, inferRouterOutputs } from "@trpc/server";
import { type ErrorCode, messageOf, PortholeError } from "../kernel/errors";
import type { AppRouter } from "../router";
import type { Home } from "../store/home";
import { runningServer } from "../store/lock";

type Inputs = inferRouterInputs<AppRouter>;
type Outputs = inferRouterOutputs<AppRouter>;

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
export class Client {
  constructor(
    private readonly home: Home,
    private readonly options: ClientOptions = {},
  ) {}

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

  call<Name extends keyof Inputs>(name: Name, input: Inputs[Name]): Promise<Outputs[Name]> {
    return this.callUntyped(name, JSON.stringify(input)) as Promise<Outputs[Name]>;
  }

  callUntyped(name: string, inputJson: string, signal?: AbortSignal): Promise<unknown> {
    return this.#send("POST", `/api/tools/${encodeURIComponent(name)}`, inputJson, signal);
  }

  get(path: string): Promise<unknown> {
    return this.#send("GET", path);
  }

  /** Not `fetch`, which gives up on a call that waits for more than five minutes. */
  async #send(method: string, path: string, body = "", signal?: AbortSignal): Promise<unknown> {
    const url = this.url(path);
    const headers = { ...this.headers(), "content-type": "application/json" };
    const outgoing = request(url, { method, headers, signal, agent: false }).end(Buffer.from(body));
    try {
      const [response] = (await once(outgoing, "response")) as [IncomingMessage];
      if (response.statusCode !== 200) throw await errorIn(response);
      return await json(response);
    } catch (error) {
      if (error instanceof PortholeError) throw error;
      const message = `The server at ${new URL(url).origin} did not answer (${messageOf(error)}).`;
      throw new PortholeError("unavailable", `${message} Check that it is running.`);
    }
  }
}

export async function errorIn(response: IncomingMessage): Promise<PortholeError> {
  const { error } = (await json(response)) as { error: { code: ErrorCode; message: string } };
  return new PortholeError(error.code, error.message);
}
