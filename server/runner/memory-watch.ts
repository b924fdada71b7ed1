import { memoryOverrun } from "../system/memory-overrun";
import type { ProcessEntry } from "../system/process-table";

const CHECK_MS = 1000;
/** A server that is up acts within this many, and its chart then shows the peak. */
const CHECKS_BEFORE_STOP = 3;

interface LimitedRun {
  limitMb: number;
  members(): Promise<readonly ProcessEntry[]>;
  stop(cause: string): void;
}

/** Holds runs to their memory limits, whether or not a server is up. They share each look at the process table. */
export class MemoryWatch {
  /** With how many checks in a row have found each over its limit. */
  readonly #runs = new Map<LimitedRun, number>();

  constructor() {
    setInterval(() => {
      for (const run of this.#runs.keys()) void this.#check(run);
    }, CHECK_MS).unref();
  }

  /** Returns what ends the watch. */
  add(run: LimitedRun): () => void {
    this.#runs.set(run, 0);
    return () => void this.#runs.delete(run);
  }

  async #check(run: LimitedRun): Promise<void> {
    const cause = await memoryOverrun(await run.members(), run.limitMb);
    const checks = this.#runs.get(run);
    if (checks === undefined) return;
    this.#runs.set(run, cause ? checks + 1 : 0);
    if (cause && checks + 1 >= CHECKS_BEFORE_STOP) run.stop(cause);
  }
}
