import type { IncomingMessage } from "node:http";
import { setTimeout } from "node:timers/promises";
import { type RawData, WebSocket } from "ws";
import { inputFrames } from "../../shared/input-frames";
import { PortholeError } from "../kernel/errors";
import type { StreamName } from "../output/format";
import type { ClientFrame, ServerFrame, StreamQuery } from "../plugins/processes/stream/frames";
import type { Api } from "./api";
import { isOutage } from "./failures";

const RECONNECT_DELAY_MS = 250;
const RECONNECT_PATIENCE_MS = 60_000;

export type ExitFrame = Extract<ServerFrame, { type: "exit" }>;

/** Without an `offset`, the current screen is drawn first. */
export interface FollowOptions extends Partial<Omit<StreamQuery, "process" | "window">> {
  /** Ends the following once the output has reached this. */
  until?: number;
  /** How long the server may be away. */
  patienceMs?: number;
}

/** Where a run's stream is shown. */
export interface Display {
  /** Nothing more is read until the promise, if there is one, has settled. */
  print(bytes: Buffer, stream: StreamName): Promise<unknown> | undefined;
  onFrame(frame: ServerFrame): void;
  onLost(): void;
}

/** Follows a run's stream, across restarts of the server. */
export class Follower {
  /** Called at each connection, the first included. */
  onConnect = (): void => {};
  #socket?: WebSocket;
  #acknowledgement?: NodeJS.Immediate;
  #offset?: number;
  #stream: StreamName = "stdout";
  #lastSeen = performance.now();
  #isStopped = false;
  #finish = (_exit?: ExitFrame): void => {};

  constructor(
    private readonly api: Api,
    private readonly processId: string,
    private readonly options: FollowOptions,
    private readonly display: Display,
  ) {
    this.#offset = options.offset;
  }

  /** Resolves with the run's end, or with nothing once `until` is reached or `stop` is called. */
  async follow(): Promise<ExitFrame | undefined> {
    const { patienceMs = RECONNECT_PATIENCE_MS } = this.options;
    while (!this.#isStopped) {
      try {
        return await this.#followOnce();
      } catch (error) {
        if (!isOutage(error) || performance.now() - this.#lastSeen > patienceMs) throw error;
        await setTimeout(RECONNECT_DELAY_MS);
      }
    }
    return undefined;
  }

  stop(): void {
    this.#isStopped = true;
    this.#finish();
  }

  /** Dropped while there is no connection. */
  send(frame: ClientFrame | Buffer): void {
    for (const data of Buffer.isBuffer(frame) ? inputFrames(frame) : [JSON.stringify(frame)])
      this.#socket?.send(data);
  }

  #followOnce(): Promise<ExitFrame | undefined> {
    const { until = Infinity, patienceMs: _patience, ...flags } = this.options;
    const fields = Object.entries({ ...flags, process: this.processId, offset: this.#offset });
    const query = new URLSearchParams(
      fields.flatMap(([name, value]) => (value === undefined ? [] : [[name, String(value)]])),
    );
    const [url, options] = this.api.socketTo(`/stream?${query.toString()}`);
    // Only output is compressed. Input may be a large file from this very box.
    const socket = new WebSocket(url, { ...options, perMessageDeflate: { threshold: Infinity } });
    this.#stream = "stdout";

    return new Promise((resolve, reject) => {
      this.#finish = (exit) => {
        resolve(exit);
        socket.removeAllListeners("message").removeAllListeners("close").terminate();
      };
      socket.on("unexpected-response", (_request, response: IncomingMessage) => {
        void this.api
          .refusal(response, new URL(url).origin)
          .then(reject, reject)
          .finally(() => socket.terminate());
      });
      socket.on("error", reject);
      socket.on("open", () => {
        this.#socket = socket;
        this.onConnect();
      });
      socket.on("message", (data: RawData, isBinary: boolean) => {
        const frame = isBinary ? undefined : (JSON.parse((data as Buffer).toString()) as ServerFrame);
        if (frame?.type === "exit") return this.#finish(frame);
        if (frame) this.#onFrame(frame);
        else this.#print(data as Buffer, socket);
        if (flags.reader) this.#acknowledgeSoon();
        if ((this.#offset ?? 0) >= until) this.#finish();
      });
      socket.on("close", () => {
        if (this.#socket) {
          this.display.onLost();
          this.#lastSeen = performance.now();
        }
        this.#socket = undefined;
        reject(new PortholeError("unavailable", "The connection to the server was lost."));
      });
    });
  }

  #acknowledgeSoon(): void {
    if (this.#acknowledgement) return;
    this.#acknowledgement = setImmediate(() => {
      this.#acknowledgement = undefined;
      this.send({ type: "ack", offset: this.#offset ?? 0 });
    });
  }

  #onFrame(frame: ServerFrame): void {
    if (frame.type === "hello" || frame.type === "snapshot") this.#offset = frame.offset;
    if (frame.type === "gap") this.#offset = frame.to;
    if (frame.type === "stream") this.#stream = frame.name;
    this.display.onFrame(frame);
  }

  #print(bytes: Buffer, socket: WebSocket): void {
    this.#offset = (this.#offset ?? 0) + bytes.length;
    const room = this.display.print(bytes, this.#stream);
    if (!room || socket.isPaused) return;
    socket.pause();
    void room.then(() => socket.resume());
  }
}
