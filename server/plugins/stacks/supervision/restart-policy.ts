import type { ServiceRecord } from "../records";
import type { Ending } from "./watch-run";

const CRASH_LOOP_ENDS = 3;
const ENDS_BEFORE_SLOWING = 5;
const LONGEST_DELAY_SECONDS = 30;

export interface Decision {
  changes: Partial<ServiceRecord>;
  /** Absent when the service has ended for good. */
  delaySeconds?: number;
}

/** What becomes of a service whose run has completed or failed. */
export function afterEnding(record: ServiceRecord, { kind, reason }: Ending): Decision {
  const { when, limit = Infinity, delaySeconds: fixedDelay } = record.definition.restart;
  const state = kind === "completed" ? "completed" : "failed";
  if (when === "no" || (when === "on_failure" && state === "completed")) {
    return { changes: { state, reason: state === "failed" ? reason : undefined, quickEnds: 0 } };
  }

  const quickEnds = state === "failed" ? record.quickEnds + 1 : 0;
  if (record.restarts >= limit) {
    return { changes: { state, reason: `${reason} It has used all ${limit} of its restarts.`, quickEnds } };
  }
  // A delay in the file is kept exactly. Without one, a crash loop slows down, since each run is recorded.
  const delaySeconds =
    fixedDelay ?? Math.min(LONGEST_DELAY_SECONDS, 2 ** Math.max(0, quickEnds - ENDS_BEFORE_SLOWING));
  const loop =
    quickEnds >= CRASH_LOOP_ENDS ? ` It is in a crash loop: ${quickEnds} runs in a row did not stay up.` : "";
  return {
    changes: {
      state: "restarting",
      reason: `${reason}${loop} It restarts after ${delaySeconds} s.`,
      quickEnds,
    },
    delaySeconds,
  };
}

export function isInCrashLoop({ state, quickEnds }: ServiceRecord): boolean {
  return quickEnds >= CRASH_LOOP_ENDS && ["starting", "running", "ready", "restarting"].includes(state);
}
