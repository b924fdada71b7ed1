import { once } from "node:events";
import { join } from "node:path";
import { Worker } from "node:worker_threads";
import { PortholeError } from "../../kernel/errors";
import { PACKAGE_ROOT } from "../../store/installation";
import type { Query } from "./query";
import type { Batch, Match, WorkerData } from "./worker";

// A block of 1 MB takes milliseconds, so a pattern that needs this long has run away.
const STALL_MS = 2000;

/** One search's thread. Whatever its pattern does, the server goes on, and the thread can be ended. */
export class SearchThread {
  readonly #progress = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
  readonly #worker: Worker;
  readonly #online: Promise<unknown>;

  constructor(query: Query) {
    const workerData: WorkerData = { query, progress: this.#progress };
    this.#worker = new Worker(join(PACKAGE_ROOT, "dist", "server", "search-worker.js"), { workerData });
    this.#online = once(this.#worker, "online");
    this.#online.catch(() => {});
  }

  async search(batch: Batch, cancelled: AbortSignal): Promise<Match[]> {
    await this.#online;
    const stalled = new AbortController();
    let seen = Atomics.load(this.#progress, 0);
    const watchdog = setInterval(() => {
      const now = Atomics.load(this.#progress, 0);
      if (now === seen) stalled.abort();
      seen = now;
    }, STALL_MS);
    try {
      this.#worker.postMessage(batch);
      const [matches] = (await once(this.#worker, "message", {
        signal: AbortSignal.any([cancelled, stalled.signal]),
      })) as [Match[]];
      return matches;
    } catch (error) {
      if (!stalled.signal.aborted) throw error;
      const cause = "Simplify it: a nested repeat such as (a+)+, or a leading .*, is the usual cause.";
      throw new PortholeError("invalid_input", `The pattern takes too long on this output. ${cause}`);
    } finally {
      clearInterval(watchdog);
    }
  }

  async close(): Promise<void> {
    await this.#worker.terminate();
  }
}
