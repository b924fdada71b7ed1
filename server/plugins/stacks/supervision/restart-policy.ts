import { isMemoryOverrun } from "../../../system/memory-overrun";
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
export function afterEnding(record: ServiceRecord, ending: Ending): Decision {
  const { definition } = record;
  if (!definition.memoryLimitMb || !isMemoryOverrun(ending.reason)) return byItsPolicy(record, ending);
  // A service's memory limit is there to restart it, whatever its policy.
  const restart = { when: "always", delaySeconds: 0 } as const;
  return byItsPolicy({ ...record, quickEnds: 0, definition: { ...definition, restart } }, ending);
}

function byItsPolicy(record: ServiceRecord, { kind, reason, exit }: Ending): Decision {
  const { when, limit = Infinity, shortRuns, finalCodes } = record.definition.restart;
  const state = kind === "completed" ? "completed" : "failed";
  const isFinalCode = exit?.code !== undefined && finalCodes?.includes(exit.code);
  if (when === "no" || isFinalCode || (when === "on_failure" && state === "completed")) {
    return { changes: { state, reason: state === "failed" ? reason : undefined, quickEnds: 0 } };
  }

  const quickEnds = state === "failed" ? record.quickEnds + 1 : 0;
  if (record.restarts >= limit) {
    return { changes: { state, reason: `${reason} It has used all ${limit} of its restarts.`, quickEnds } };
  }
  const streak = streakAfter(record, exit?.afterSeconds);
  if (shortRuns && streak && streak.shortRuns >= shortRuns.limit) {
    const why = `${streak.shortRuns} runs in a row lasted under ${shortRuns.seconds} s, so it is not restarted.`;
    return { changes: { state: "failed", reason: `${reason} ${why}`, quickEnds } };
  }
  const fixedDelay = streak?.delaySeconds ?? record.definition.restart.delaySeconds;
  // A delay in the file is kept exactly. Without one, a crash loop slows down, since each run is recorded.
  const delaySeconds =
    fixedDelay ?? Math.min(LONGEST_DELAY_SECONDS, 2 ** Math.max(0, quickEnds - ENDS_BEFORE_SLOWING));
  const loop =
    quickEnds >= CRASH_LOOP_ENDS ? ` It is in a crash loop: ${quickEnds} runs in a row did not stay up.` : "";
  return {
    changes: {
      state: "restarting",
      reason: `${reason}${loop} It restarts ${delaySeconds === 0 ? "at once" : `after ${delaySeconds} s`}.`,
      quickEnds,
      streak,
    },
    delaySeconds,
  };
}

function streakAfter(record: ServiceRecord, ranSeconds = Infinity): ServiceRecord["streak"] {
  const { delaySeconds = 0, backoff, shortRuns } = record.definition.restart;
  if (!backoff && !shortRuns) return undefined;
  // A start by hand begins a new streak.
  const last = record.restarts > 0 ? record.streak : undefined;
  const grows = backoff && last && ranSeconds < backoff.resetSeconds;
  return {
    shortRuns: shortRuns && ranSeconds < shortRuns.seconds ? (last?.shortRuns ?? 0) + 1 : 0,
    delaySeconds: grows
      ? Math.min(backoff.longestSeconds, Math.round(last.delaySeconds * backoff.factor * 1000) / 1000)
      : delaySeconds,
  };
}

export function isInCrashLoop({ state, quickEnds }: ServiceRecord): boolean {
  return quickEnds >= CRASH_LOOP_ENDS && ["starting", "running", "ready", "restarting"].includes(state);
}
