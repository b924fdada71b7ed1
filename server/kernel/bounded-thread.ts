/** For work that may take long or never end, such as a caller's own pattern, and must not hold up the server. */
import { once } from "node:events";
import { parentPort, Worker } from "node:worker_threads";
import pLimit from "p-limit";
import { type ErrorCode, PortholeError } from "./errors";

const IDLE_MS = 30_000;

/** How long a job may take, and the error for one that takes longer. */
interface TimeLimit {
  ms: number;
  code: ErrorCode;
  message: string;
}

/** For a caller's own pattern. `usualCause` says what makes one overrun. */
export function patternLimit(usualCause: string): TimeLimit {
  const ms = 1000;
  const message = `The search took over ${ms} ms. Simplify it: ${usualCause} is the usual cause.`;
  return { ms, code: "invalid_input", message };
}

type Reply<Result> = { result: Result } | { refusal: { code: ErrorCode; message: string } };

/** Does one job at a time. The thread starts at the first, and ends when it is idle or a job overruns. */
export class BoundedThread<Job, Result> {
  readonly #inTurn = pLimit(1);
  #worker?: Worker;
  #idleTimer?: NodeJS.Timeout;

  /** The module at `path` calls `serveJobs`. */
  constructor(
    private readonly path: string,
    private readonly limit: TimeLimit,
    /** Gives the thread's `workerData`, at each of its starts. */
    private readonly setUp?: () => unknown,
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
    const overrun = AbortSignal.timeout(this.limit.ms);
    try {
      const [reply] = (await once(worker, "message", { signal: overrun })) as [Reply<Result>];
      return reply;
    } catch (error) {
      if (!overrun.aborted) throw error;
      throw new PortholeError(this.limit.code, this.limit.message);
    }
  }

  async #start(): Promise<Worker> {
    // A job that has been given up may still fail before the thread ends.
    const worker = new Worker(this.path, { execArgv: [], workerData: this.setUp?.() }).on("error", () => {});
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
