import { setImmediate } from "node:timers/promises";
import { PortholeError } from "../../kernel/errors";
import { PatternSearch } from "./pattern-search";
import type { AwaitedPort } from "./awaited-port";
import type { OutputMatch, WaitOutcome } from "./schemas";
import type { TrackedRun } from "./tracked-run";

// Even a call that will not wait gets long enough to see a condition that is already met.
const MIN_WAIT_MS = 20;
// Without a reason, each abort would make an error of its own, stack trace and all.
const WAIT_IS_OVER = new Error("The wait is over.");

export interface WaitConditions {
  pattern?: string;
  /** Where the pattern's search starts. */
  offset?: number;
  port?: AwaitedPort;
  maxWaitSeconds: number;
}

export interface WaitResult {
  outcome: WaitOutcome;
  match?: OutputMatch;
}

/** Waits for the first of: the run's end, the pattern, the port, and the time limit. */
export async function waitFor(
  run: TrackedRun,
  conditions: WaitConditions,
  cancelled: AbortSignal,
): Promise<WaitResult> {
  cancelled.throwIfAborted();
  const over = new AbortController();
  const end = (): void => over.abort(WAIT_IS_OVER);
  const timer = setTimeout(end, Math.max(MIN_WAIT_MS, conditions.maxWaitSeconds * 1000));
  cancelled.addEventListener("abort", end);

  try {
    const waits = [watchOutput(run, conditions, over.signal)];
    if (conditions.port && !run.state.end)
      waits.push(conditions.port.watch(run, over.signal).then((outcome) => ({ outcome })));
    return await Promise.race(waits);
  } catch (error) {
    cancelled.throwIfAborted();
    if (over.signal.aborted) return { outcome: run.state.end ? "exited" : "still_running" };
    // A launch that fails here has still started a process, and its caller needs the id.
    if (error instanceof PortholeError)
      throw new PortholeError(error.code, `Process ${run.id}: ${error.message}`);
    throw error;
  } finally {
    clearTimeout(timer);
    cancelled.removeEventListener("abort", end);
    end();
  }
}

/** Output comes before the end, so a pattern in a run's last words still counts as a match. */
export async function watchOutput(
  run: TrackedRun,
  conditions: Pick<WaitConditions, "pattern" | "offset">,
  signal: AbortSignal,
): Promise<WaitResult> {
  const { pattern, offset = 0 } = conditions;
  const search = pattern === undefined ? undefined : new PatternSearch(pattern, offset);
  for (;;) {
    if (search && search.offset < run.state.outputEnd) {
      const match = search.step(run.log());
      if (match) return { outcome: "matched", match };
      await setImmediate(undefined, { signal });
    } else if (run.state.end) {
      return { outcome: "exited" };
    } else {
      await run.changed(signal);
    }
  }
}
