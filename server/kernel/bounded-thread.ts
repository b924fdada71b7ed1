/** For a caller's own pattern or XPath, which may never end and must not hold up the server. */
import { once } from "node:events";
import { parentPort, Worker } from "node:worker_threads";
import pLimit from "p-limit";
import { type ErrorCode, PortholeError } from "./errors";

const MAX_MS = 1000;
const IDLE_MS = 30_000;

type Reply<Result> = { result: Result } | { refusal: { code: ErrorCode; message: string } };

/** Does one job at a time. The thread starts at the first, and ends when it is idle or a job overruns. */
export class BoundedThread<Job, Result> {
  readonly #inTurn = pLimit(1);
  #worker?: Worker;
  #idleTimer?: NodeJS.Timeout;

  /** The module at `path` calls `serveJobs`. `usualCause` says what makes a job overrun. */
  constructor(
    private readonly path: string,
    private readonly usualCause: string,
  ) {}

  run(job: Job, signal: AbortSignal): Promise<Result> {
    return this.#inTurn(async () => {
      signal.throwIfAborted();
      clearTimeout(this.#idleTimer);
      const reply = await this.#ask(job).catch((error: unknown) => {
        this.#end();
        throw error;
      });
      this.#idleTimer = setTimeout(() => this.#end(), IDLE_MS).unref();
      if ("refusal" in reply) throw new PortholeError(reply.refusal.code, reply.refusal.message);
      return reply.result;
    });
  }

  async #ask(job: Job): Promise<Reply<Result>> {
    const worker = (this.#worker ??= await this.#start());
    worker.postMessage(job);
    const overrun = AbortSignal.timeout(MAX_MS);
    try {
      const [reply] = (await once(worker, "message", { signal: overrun })) as [Reply<Result>];
      return reply;
    } catch (error) {
      if (!overrun.aborted) throw error;
      const fix = `Simplify it: ${this.usualCause} is the usual cause.`;
      throw new PortholeError("invalid_input", `The search took over ${MAX_MS} ms. ${fix}`);
    }
  }

  async #start(): Promise<Worker> {
    // A job that has been given up may still fail before the thread ends.
    const worker = new Worker(this.path, { execArgv: [] }).on("error", () => {});
    await once(worker, "message");
    worker.unref();
    return worker;
  }

  #end(): void {
    void this.#worker?.terminate();
    this.#worker = undefined;
  }
}

/** The other end, in the thread. */
export function serveJobs(work: (job: never) => unknown): void {
  const answer = (reply: Reply<unknown> | "ready"): void => parentPort?.postMessage(reply);
  parentPort?.on("message", (job: unknown) => {
    try {
      answer({ result: work(job as never) });
    } catch (error) {
      if (!(error instanceof PortholeError)) throw error;
      answer({ refusal: { code: error.code, message: error.message } });
    }
  });
  answer("ready");
}
