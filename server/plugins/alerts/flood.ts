import type { Notes } from "./notes";
import type { AlertDraft, AlertType } from "./schemas";

const WINDOW_MS = 60_000;
/** Of one type, for one audience, in one window. */
const MAX_SEPARATE = 10;
/** A box sums up its own floods. Its hub leaves room for those summaries, and steps in only if it does not. */
const MAX_SEPARATE_FROM_BOX = 30;
/** Most floods are one burst, whose summary need not wait for the end of the window. */
const FIRST_SUMMARY_MS = 5000;

const NOUNS: Record<AlertType, [one: string, many: string]> = {
  crash: ["crash", "crashes"],
  crash_loop: ["crash loop", "crash loops"],
  recovered: ["recovery", "recoveries"],
  probe_failed: ["failing probe", "failing probes"],
  limit: ["run at its limit", "runs at their limits"],
  disk: ["full disk", "full disks"],
  host_offline: ["box offline", "boxes offline"],
  ide_frozen: ["frozen IDE", "frozen IDEs"],
  approval: ["request for approval", "requests for approval"],
  turn_ended: ["finished turn", "finished turns"],
  run_ended: ["ended run", "ended runs"],
};

export interface FloodWindow {
  startTime: number;
  count: number;
  /** Those that the next summary stands for. */
  held?: { count: number; latest: AlertDraft; dueTime: number };
}

/** Lets the first few alerts of a kind through, and counts the rest. */
export class Flood {
  constructor(private readonly windows: Notes<FloodWindow>) {}

  /** False if a summary will stand for it. */
  admits(draft: AlertDraft): boolean {
    const now = Date.now();
    const key = JSON.stringify([draft.type, draft.host, draft.role, draft.userIds]);
    const { startTime, count, held } = this.windows.get(key) ?? { startTime: now, count: 0 };
    const limit = draft.host ? MAX_SEPARATE_FROM_BOX : MAX_SEPARATE;
    // A request would time out before the window ends.
    const isUrgent = count === limit || draft.type === "approval";
    const dueTime = held?.dueTime ?? (isUrgent ? now + FIRST_SUMMARY_MS : Infinity);
    const holding = {
      count: (held?.count ?? 0) + 1,
      latest: draft,
      dueTime: Math.min(dueTime, startTime + WINDOW_MS),
    };
    this.windows.set(key, { startTime, count: count + 1, held: count < limit ? undefined : holding });
    return count < limit;
  }

  /** The summaries whose time has come. */
  takeDue(): AlertDraft[] {
    const now = Date.now();
    return this.windows.entries().flatMap(([key, { held, ...window }]) => {
      // The clock may have been set back.
      const isOver = Math.abs(now - window.startTime) >= WINDOW_MS;
      if (!isOver && (!held || now < held.dueTime)) return [];
      this.windows.set(key, isOver ? undefined : window);
      return held ? summaryOf(held.latest, held.count) : [];
    });
  }
}

function summaryOf(latest: AlertDraft, count: number): AlertDraft {
  const [one, many] = NOUNS[latest.type];
  return { ...latest, title: `${count} more ${count === 1 ? one : many}. The latest: ${latest.title}` };
}
