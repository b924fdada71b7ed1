import { spawn } from "node:child_process";
import { closeSync, mkdirSync, openSync, readFileSync, statSync } from "node:fs";
import type { Socket } from "node:net";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { RUN_TAG } from "../system/marks";
import { connectSocket } from "../system/unix-socket";
import {
  type Hello,
  type Method,
  type Notice,
  type Params,
  PROTOCOL_VERSION,
  type Result,
  runnerDirectory,
  type RunnerMessage,
  SOCKET_NAME,
} from "./protocol";
import { readMessages } from "./read-messages";

export { buildIdOf } from "./build-id";

const START_TIMEOUT_MS = 15_000;
const START_POLL_MS = 10;
const CONNECT_ATTEMPTS = 3;
const MAX_QUOTED_BYTES = 500;

/** The runner understood a request and turned it down. The message says why. */
export class RunnerRefusal extends Error {}

export interface RunnerListener {
  /** A runner has answered, with every run that it knows. */
  onHello: (hello: Hello) => void;
  onNotice: (notice: Notice) => void;
}

interface PendingRequest {
  resolve: (result: unknown) => void;
  reject: (error: Error) => void;
}

/** The other end of the runner's socket. */
export class RunnerClient {
  readonly closed: Promise<void>;
  #listener?: RunnerListener;
  readonly #pending = new Map<number, PendingRequest>();
  #lastRequestId = 0;

  private constructor(private readonly socket: Socket) {
    // Whatever the error, `close` follows.
    socket.on("error", () => {});
    readMessages(socket, (message) => this.#receive(message as RunnerMessage));
    this.closed = new Promise((resolve) => {
      socket.once("close", () => {
        for (const { reject } of this.#pending.values()) reject(new Error("The runner ended unexpectedly."));
        resolve();
      });
    });
  }

  /** Greets the home's runner, starting the program at `runnerPath` if none is running. */
  static async open(
    home: string,
    runnerPath: string,
    listener?: RunnerListener,
  ): Promise<{ client: RunnerClient; hello: Hello }> {
    for (let attempt = 1; ; attempt += 1) {
      const client = await RunnerClient.#connect(home, runnerPath);
      try {
        return { client, hello: await client.#greet(listener) };
      } catch (error) {
        client.close();
        // An idle runner may exit just as it is reached.
        if (error instanceof RunnerRefusal || attempt === CONNECT_ATTEMPTS) throw error;
      }
    }
  }

  static async #connect(home: string, runnerPath: string): Promise<RunnerClient> {
    const directory = runnerDirectory(home);
    let socket = await connectSocket(join(directory, SOCKET_NAME));
    if (socket) return new RunnerClient(socket);

    const logPath = join(home, "logs", "runner.log");
    const loggedBytes = statSync(logPath, { throwIfNoEntry: false })?.size ?? 0;
    const hasFailed = startRunner(home, runnerPath, logPath);
    const deadline = performance.now() + START_TIMEOUT_MS;
    while (!socket) {
      if (hasFailed() || performance.now() > deadline) {
        const said = readFileSync(logPath).toString("utf8", loggedBytes, loggedBytes + MAX_QUOTED_BYTES);
        throw new Error(`The runner did not start. See ${logPath}. ${said}`.trim());
      }
      await setTimeout(START_POLL_MS);
      socket = await connectSocket(join(directory, SOCKET_NAME));
    }
    return new RunnerClient(socket);
  }

  request<Name extends Method>(method: Name, params: Params<Name>): Promise<Result<Name>> {
    return new Promise((resolve, reject) => {
      this.#send(method, params, { resolve: resolve as PendingRequest["resolve"], reject });
    });
  }

  close(): void {
    this.socket.destroy();
  }

  /** The listener gets the runner's state and, from that very moment on, each change to it. */
  #greet(listener?: RunnerListener): Promise<Hello> {
    return new Promise((resolve, reject) => {
      const onAnswer = (result: unknown): void => {
        const hello = result as Hello;
        if (hello.protocol > PROTOCOL_VERSION) {
          return reject(
            new RunnerRefusal("The runner is from a newer release of Porthole. Use that release."),
          );
        }
        listener?.onHello(hello);
        this.#listener = listener;
        resolve(hello);
      };
      this.#send("hello", {}, { resolve: onAnswer, reject });
    });
  }

  #send(method: Method, params: unknown, pending: PendingRequest): void {
    if (this.socket.destroyed) return pending.reject(new Error("The runner ended unexpectedly."));
    const id = (this.#lastRequestId += 1);
    this.#pending.set(id, pending);
    this.socket.write(`${JSON.stringify({ id, method, params })}\n`);
  }

  #receive(message: RunnerMessage): void {
    if (message.type !== "reply") return this.#listener?.onNotice(message);
    const pending = this.#pending.get(message.id);
    this.#pending.delete(message.id);
    if (message.error === undefined) pending?.resolve(message.result);
    else pending?.reject(new RunnerRefusal(message.error));
  }
}

/** Returns a check of whether the runner has failed. */
function startRunner(home: string, runnerPath: string, logPath: string): () => boolean {
  for (const directory of [runnerDirectory(home), join(home, "logs")]) {
    mkdirSync(directory, { recursive: true, mode: 0o700 });
  }
  // The tag would make this runner a part of the run that the server was started from.
  const { [RUN_TAG]: _tag, NODE_OPTIONS: _options, ...env } = process.env;
  const log = openSync(logPath, "a", 0o600);
  // These keep the runner small, and a fork's time grows with its size.
  const flags = ["--max-semi-space-size=1", "--heap-growing-percent=30", "--v8-pool-size=1"];
  const runner = spawn(process.execPath, [...flags, runnerPath, home], {
    cwd: "/",
    env,
    detached: true,
    stdio: ["ignore", log, log],
  });
  closeSync(log);
  runner.unref();

  let failed = false;
  runner.once("error", () => (failed = true));
  // It exits with 0 when another runner was there first.
  runner.once("exit", (code) => (failed = code !== 0));
  return () => failed;
}
