import { once } from "node:events";
import { type IncomingMessage, request, type RequestOptions } from "node:http";
import { json } from "node:stream/consumers";
import type { inferRouterInputs, inferRouterOutputs } from "@trpc/server";
import type { ClientOptions } from "ws";
import { type ErrorCode, messageOf, PortholeError } from "../kernel/errors";
import type { AppRouter } from "../router";

type Inputs = inferRouterInputs<AppRouter>;
type Outputs = inferRouterOutputs<AppRouter>;

/** A server's HTTP API and its WebSockets. A subclass says how they are reached. */
export abstract class Api {
  abstract requestTo(path: string): [url: string, options: RequestOptions];
  abstract socketTo(path: string): [url: string, options: ClientOptions];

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
    const [url, options] = this.requestTo(path);
    const outgoing = request(url, { ...options, method, signal });
    outgoing.setHeader("content-type", "application/json").end(Buffer.from(body));
    try {
      const [response] = (await once(outgoing, "response")) as [IncomingMessage];
      if (response.statusCode !== 200) throw await errorIn(response);
      return await json(response);
    } catch (error) {
      if (error instanceof PortholeError) throw error;
      const place = options.socketPath ?? new URL(url).origin;
      const message = `The server at ${place} did not answer (${messageOf(error)}).`;
      throw new PortholeError("unavailable", `${message} Check that it is running.`);
    }
  }
}

/** Whether a failure only says that the server is away, so that trying again may help. */
export function isOutage(error: unknown): boolean {
  return !(error instanceof PortholeError) || error.code === "unavailable";
}

export async function errorIn(response: IncomingMessage): Promise<PortholeError> {
  const { error } = (await json(response)) as { error: { code: ErrorCode; message: string } };
  return new PortholeError(error.code, error.message);
}
