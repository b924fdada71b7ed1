import { EventEmitter, once } from "node:events";
import { WebSocket } from "ws";
import type { Porthole } from "./porthole";

/** A client of /stream that keeps all that it receives. */
export class StreamClient {
  /** Text frames as objects and binary frames as buffers, in order. */
  readonly received = [];
  readonly closed: Promise<number>;
  readonly #changes = new EventEmitter();

  constructor(readonly socket: WebSocket) {
    socket.on("message", (data: Buffer, isBinary) => {
      this.received.push(isBinary ? data : JSON.parse(data.toString()));
      this.#changes.emit("change");
    });
    this.closed = new Promise((resolve) => socket.once("close", resolve));
  }

  get bytes() {
    return Buffer.concat(this.received.filter((frame) => Buffer.isBuffer(frame)));
  }

  get text() {
    return this.bytes.toString();
  }

  frames(type: string) {
    return this.received.filter((frame) => frame.type === type);
  }

  async until(condition: () => unknown) {
    const signal = AbortSignal.timeout(30_000);
    while (!condition()) await once(this.#changes, "change", { signal });
  }

  untilText(text: string) {
    return this.until(() => this.text.includes(text));
  }

  async frame(type: string) {
    await this.until(() => this.frames(type).length > 0);
    return this.frames(type)[0];
  }

  type(keys: string) {
    this.socket.send(Buffer.from(keys));
  }

  send(frame: object) {
    this.socket.send(JSON.stringify(frame));
  }

  [Symbol.dispose]() {
    this.socket.terminate();
  }
}

export async function openStream(
  porthole: Porthole,
  processId: string,
  query = "",
  token = porthole.token,
  options = {},
) {
  const socket = new WebSocket(`${porthole.url}/stream?process=${processId}${query}`, {
    headers: { authorization: `Bearer ${token}` },
    ...options,
  });
  const client = new StreamClient(socket);
  await once(socket, "open");
  socket.on("error", () => {});
  return client;
}

/** The HTTP status of a WebSocket handshake: 101 if it is accepted. */
export function upgradeStatus(url: string, headers: Record<string, string>) {
  return new Promise((resolve) => {
    const socket = new WebSocket(url, { headers });
    const finish = (status?: number) => {
      resolve(status);
      socket.terminate();
    };
    socket.on("error", () => {});
    socket.on("open", () => finish(101));
    socket.on("unexpected-response", (_request, response) => finish(response.statusCode));
  });
}
