import { once } from "node:events";
import http, { type IncomingMessage, type RequestOptions } from "node:http";
import https from "node:https";
import type { Socket } from "node:net";
import { text } from "node:stream/consumers";
import type { inferRouterInputs, inferRouterOutputs } from "@trpc/server";
import { type ClientOptions, WebSocket } from "ws";
import { PortholeError } from "../kernel/errors";
import { JSON_LINES } from "../kernel/replies";
import type { CallContext } from "../kernel/tool";
import type { AppRouter } from "../router";
import { errorIn, foreignAnswer, noAnswer, parseJson } from "./failures";
import { outputAfterProgress } from "./progress-lines";

export const CONNECT_TIMEOUT_MS = 20_000;

type OnProgress = CallContext["onProgress"];
type Inputs = inferRouterInputs<AppRouter>;
type Outputs = inferRouterOutputs<AppRouter>;

/** A server's HTTP API and its WebSockets. A subclass says how they are reached. */
export abstract class Api {
  abstract requestTo(path: string): [url: string, options: RequestOptions];
  abstract socketTo(path: string): [url: string, options: ClientOptions];

  call<Name extends keyof Inputs>(name: Name, input: Inputs[Name]): Promise<Outputs[Name]> {
    return this.callUntyped(name, JSON.stringify(input)) as Promise<Outputs[Name]>;
  }

  callUntyped(
    name: string,
    inputJson: string,
    signal?: AbortSignal,
    onProgress?: OnProgress,
  ): Promise<unknown> {
    return this.#send("POST", `/api/tools/${encodeURIComponent(name)}`, inputJson, signal, onProgress);
  }

  get(path: string): Promise<unknown> {
    return this.#send("GET", path);
  }

  /** `use` is called as the socket opens, because a message may come before a promise has settled. */
  async openSocket(path: string, use: (socket: WebSocket) => void): Promise<void> {
    const [url, options] = this.socketTo(path);
    const socket = new WebSocket(url, options);
    const { origin } = new URL(url);
    await new Promise<void>((resolve, reject) => {
      socket.on("error", (error) => reject(noAnswer(error, origin)));
      socket.once("unexpected-response", (_request, response) => {
        void this.refusal(response, origin)
          .then(reject, reject)
          .finally(() => socket.terminate());
      });
      socket.once("open", () => resolve(use(socket)));
    });
  }

  /** The error in a response that is no success. */
  refusal(response: IncomingMessage, origin: string): Promise<PortholeError> {
    return errorIn(response, origin);
  }

  /** Not `fetch`, which gives up on a call that waits for more than five minutes. */
  async #send(
    method: string,
    path: string,
    body = "",
    signal?: AbortSignal,
    onProgress?: OnProgress,
  ): Promise<unknown> {
    const [url, options] = this.requestTo(path);
    const { origin, protocol } = new URL(url);
    const { request } = protocol === "https:" ? https : http;
    const outgoing = request(url, { ...options, method, signal });
    outgoing.once("socket", limitConnecting);
    if (onProgress) outgoing.setHeader("accept", `application/json, ${JSON_LINES}`);
    outgoing.setHeader("content-type", "application/json").end(Buffer.from(body));
    try {
      const [response] = (await once(outgoing, "response")) as [IncomingMessage];
      if (response.statusCode !== 200) throw await this.refusal(response, origin);
      if (response.headers["content-type"] === JSON_LINES)
        return await outputAfterProgress(response, onProgress);
      const output = parseJson(await text(response));
      if (output === undefined) throw foreignAnswer(response, origin);
      return output;
    } catch (error) {
      throw error instanceof PortholeError ? error : noAnswer(error, options.socketPath ?? origin);
    }
  }
}

/** A box that is off answers nothing, and the system would wait two minutes for it. */
function limitConnecting(socket: Socket): void {
  if (!socket.connecting) return;
  const giveUp = (): void => void socket.destroy(new Error("the connection timed out"));
  const timer = setTimeout(giveUp, CONNECT_TIMEOUT_MS);
  for (const event of ["connect", "close"]) socket.once(event, () => clearTimeout(timer));
}
