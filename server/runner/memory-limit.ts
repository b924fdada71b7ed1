import type { ProcessEntry } from "./platform/process-table";
import { proportionalBytes } from "./platform/resources";

const MEGABYTE = 1024 * 1024;
const CHECK_MS = 1000;
/** A server that is up acts within this many, and its chart then shows the peak. */
const CHECKS_BEFORE_STOP = 3;

/** Why a run that has these processes must be stopped, if it must. */
export async function memoryOverrun(
  members: readonly ProcessEntry[],
  limitMb: number,
): Promise<string | undefined> {
  const resident = members.reduce((sum, { residentBytes }) => sum + residentBytes, 0);
  if (resident <= limitMb * MEGABYTE) return undefined;
  // Forked workers share most of their pages, and no run is to be stopped for memory that is counted twice.
  let shares = 0;
  let largest = 0;
  for (const member of members) {
    shares += await proportionalBytes(member);
    largest = Math.max(largest, member.residentBytes);
  }
  // The shares are read after the sample, and what the run is told must agree with its chart.
  const usedMb = Math.min(resident, Math.max(shares, largest)) / MEGABYTE;
  if (usedMb <= limitMb) return undefined;
  return `It used ${Math.round(usedMb)} MB of memory, over its limit of ${limitMb} MB.`;
}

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
