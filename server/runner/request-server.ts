import type { Socket } from "node:net";
import pTimeout from "p-timeout";
import { syncNow } from "../output/disk-sync";
import {
  DEFAULT_GRACE_MS,
  type Method,
  type Notice,
  type Params,
  PROTOCOL_VERSION,
  type Request,
  type Result,
  type RunnerMessage,
} from "./protocol";
import { readMessages } from "./read-messages";
import { progressOf, Runs } from "./runs";

// On a busy box, a server takes a while to read the ends of hundreds of runs, and its answer comes last.
const FLUSH_PATIENCE_MS = 15_000;
const IDLE_EXIT_MS = 2000;

type Handlers = { [Name in Method]: (params: Params<Name>) => Result<Name> | Promise<Result<Name>> };

/** Answers the servers that connect, and exits when it has neither a run nor a server. */
export class RequestServer {
  readonly #runs: Runs;
  readonly #clients = new Set<Socket>();
  readonly #behind = new WeakSet<Socket>();
  readonly #recovered: Promise<void>;

  readonly #handlers: Handlers = {
    hello: () => ({
      protocol: PROTOCOL_VERSION,
      build: this.build,
      pid: process.pid,
      runs: this.#runs.records(),
    }),
    launch: (spec) => this.#runs.launch(spec),
    write: ({ id, data, close }) => this.#runs.write(id, Buffer.from(data, "base64"), close),
    consume: ({ id, offset }) => this.#runs.consume(id, offset),
    resize: ({ id, cols, rows }) => this.#runs.captureOf(id)?.resize({ cols, rows }),
    capture: ({ id, format }) => this.#runs.captureOf(id)?.captureScreen(format) ?? null,
    stop: ({ id, ...request }) => this.#runs.stop(id, request),
    forget: ({ id }) => this.#runs.forget(id),
    retire: () => {
      if (this.#runs.idle) void this.#close({ force: false, graceMs: 0 }, "stopped");
      return this.#runs.idle;
    },
    shutDown: (request) => this.#close(request, "stopped"),
  };

  constructor(
    home: string,
    private readonly build: string,
    private readonly stopListening: () => void,
  ) {
    this.#runs = new Runs(home, (notice) => this.#broadcast(notice));
    const other = this.#runs.otherRunner();
    if (other !== undefined) {
      console.error(
        `An earlier release's runner (pid ${other}) still has runs, and its socket was deleted. ` +
          `It exits when they have ended. \`kill ${other}\` stops them now.`,
      );
      process.exit(1);
    }
    this.#recovered = this.#runs.recover();
    setInterval(() => {
      if (this.#clients.size === 0 && this.#runs.idle) this.#exit();
    }, IDLE_EXIT_MS);
  }

  accept(client: Socket): void {
    this.#clients.add(client);
    client.on("close", () => this.#clients.delete(client));
    // Progress is not sent to a server that is behind, so it is brought up to date when it reads again.
    client.on("drain", () => {
      const lines = this.#runs.records().map((record) => JSON.stringify(progressOf(record)));
      if (this.#behind.delete(client) && lines.length > 0) client.write(`${lines.join("\n")}\n`);
    });
    // A server that is killed resets the connection, and `close` follows.
    client.on("error", () => {});
    void this.#recovered.then(() =>
      readMessages(client, (request) => void this.#answer(client, request as Request)),
    );
  }

  onFilesDeleted(): void {
    this.#runs.saveAll();
  }

  /** The system is going down, or someone ended the runner. Nobody asked for these runs to stop. */
  onTerminate(): void {
    void this.#close({ force: false, graceMs: DEFAULT_GRACE_MS }, "lost");
  }

  async #answer(client: Socket, { id, method, params }: Request): Promise<void> {
    try {
      if (!Object.hasOwn(this.#handlers, method)) throw new Error(`Unknown method ${method}.`);
      const handler = this.#handlers[method] as (params: unknown) => unknown;
      send(client, { type: "reply", id, result: await handler(params) });
    } catch (error) {
      send(client, { type: "reply", id, error: (error as Error).message });
    }
  }

  #broadcast(notice: Notice): void {
    for (const client of this.#clients) {
      if (notice.type === "output" && client.writableNeedDrain) this.#behind.add(client);
      else send(client, notice);
    }
  }

  async #close(...args: Parameters<Runs["close"]>): Promise<Result<"shutDown">> {
    await this.#recovered;
    const result = await this.#runs.close(...args);
    // After the reply has been written.
    setImmediate(() => this.#exit());
    return result;
  }

  #exit(): void {
    this.stopListening();
    // Each client gets what was sent to it, unless it has stopped reading.
    const flushed = [...this.#clients].map((client) => new Promise((resolve) => client.write("", resolve)));
    void pTimeout(Promise.all([...flushed, syncNow()]), {
      milliseconds: FLUSH_PATIENCE_MS,
      message: false,
    }).then(() => process.exit(0));
  }
}

function send(client: Socket, message: RunnerMessage): void {
  if (client.writable) client.write(`${JSON.stringify(message)}\n`);
}
