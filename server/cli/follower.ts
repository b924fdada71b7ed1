import type { IncomingMessage } from "node:http";
import { setTimeout } from "node:timers/promises";
import { type RawData, WebSocket } from "ws";
import { PortholeError } from "../kernel/errors";
import type { StreamName } from "../output/format";
import type { ClientFrame, ServerFrame } from "../plugins/processes/stream/frames";
import { type Client, errorIn } from "./client";
import { QueryFilter } from "./query-filter";

const RECONNECT_DELAY_MS = 250;
const RECONNECT_PATIENCE_MS = 60_000;

export type ExitFrame = Extract<ServerFrame, { type: "exit" }>;

export interface FollowOptions {
  /** Without one, the current screen is drawn first. */
  offset?: number;
  /** A person who is typing wants the present more than every byte. */
  skip?: boolean;
  /** This process launched the run, which waits for it to read. */
  reader?: boolean;
  /** Ends the following once the output has reached this. */
  until?: number;
}

/** Copies a run's stream to this process's stdout and stderr, across restarts of the server. */
export class Follower {
  /** Called at each connection, the first included. */
  onConnect = (): void => {};
  hasLostOutput = false;
  #socket?: WebSocket;
  #acknowledgement?: NodeJS.Immediate;
  #offset?: number;
  #stream: StreamName = "stdout";
  #lastSeen = performance.now();
  readonly #filters = { stdout: new QueryFilter(), stderr: new QueryFilter() };

  constructor(
    private readonly client: Client,
    private readonly processId: string,
    private readonly options: FollowOptions,
  ) {
    this.#offset = options.offset;
  }

  /** Resolves with the run's end, or with nothing once `until` is reached. */
  async follow(): Promise<ExitFrame | undefined> {
    for (;;) {
      try {
        return await this.#followOnce();
      } catch (error) {
        const outage = !(error instanceof PortholeError) || error.code === "unavailable";
        if (!outage || performance.now() - this.#lastSeen > RECONNECT_PATIENCE_MS) throw error;
        await setTimeout(RECONNECT_DELAY_MS);
      }
    }
  }

  /** Dropped while there is no connection. */
  send(frame: ClientFrame | Buffer): void {
    this.#socket?.send(Buffer.isBuffer(frame) ? frame : JSON.stringify(frame));
  }

  #followOnce(): Promise<ExitFrame | undefined> {
    const { skip = false, reader = false } = this.options;
    const query = new URLSearchParams({
      process: this.processId,
      skip: String(skip),
      reader: String(reader),
      // As with any pipe, the output ends when the last process that can write to it does.
      leftovers: String(reader && !skip),
    });
    if (this.#offset !== undefined) query.set("offset", String(this.#offset));
    const socket = new WebSocket(this.client.url(`/stream?${query.toString()}`), {
      headers: this.client.headers(),
    });
    this.#stream = "stdout";

    return new Promise((resolve, reject) => {
      const finish = (exit?: ExitFrame): void => {
        resolve(exit);
        socket.removeAllListeners("message").removeAllListeners("close").terminate();
      };
      socket.on("unexpected-response", (_request, response: IncomingMessage) => {
        errorIn(response).then(reject, reject);
      });
      socket.on("error", reject);
      socket.on("open", () => {
        this.#socket = socket;
        this.onConnect();
      });
      socket.on("message", (data: RawData, isBinary: boolean) => {
        const frame = isBinary ? undefined : (JSON.parse((data as Buffer).toString()) as ServerFrame);
        if (frame?.type === "exit") return finish(frame);
        if (frame) this.#onFrame(frame);
        else this.#print(data as Buffer, socket);
        if (reader) this.#acknowledgeSoon();
        if ((this.#offset ?? 0) >= (this.options.until ?? Infinity)) finish();
      });
      socket.on("close", () => {
        if (this.#socket) {
          notify("the server has gone; reconnecting");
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
    if (frame.type === "hello") this.#offset = frame.offset;
    if (frame.type === "stream") this.#stream = frame.name;
    if (frame.type === "error") notify(frame.message);
    if (frame.type === "gap") {
      notify(`${frame.to - frame.from} bytes of output were ${frame.reason}`);
      this.hasLostOutput ||= frame.reason === "dropped" && !this.options.skip;
      this.#offset = frame.to;
    }
    if (frame.type === "snapshot") {
      process.stdout.write(`\x1b[H\x1b[2J${frame.data}`);
      this.#offset = frame.offset;
    }
  }

  #print(bytes: Buffer, socket: WebSocket): void {
    const output = process[this.#stream];
    this.#offset = (this.#offset ?? 0) + bytes.length;
    const hasRoom = output.write(output.isTTY ? this.#filters[this.#stream].pass(bytes) : bytes);
    if (hasRoom || socket.isPaused) return;
    socket.pause();
    output.once("drain", () => socket.resume());
  }
}

export async function explainLoss(client: Client, processId: string): Promise<void> {
  const run = await client.call("get_process", { process_id: processId }).catch(() => undefined);
  const cause =
    run?.recording_error ?? "It is no longer on disk. `retention` in config.yaml sets how much is kept.";
  notify(`the output is not complete. ${cause}`);
}

export function notify(message: string): void {
  process.stderr.write(`[porthole: ${message}]${process.stderr.isTTY ? "\r" : ""}\n`);
}
