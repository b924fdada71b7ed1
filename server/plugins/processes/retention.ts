import type { PluginContext } from "../../kernel/plugin";
import { diskBytesOf, listSegments, removeSegment } from "../../output/format";
import { MEGABYTE } from "../../store/config";
import { expiryTime } from "../../store/expiry";
import type { Services } from "../services";
import type { RunStore } from "./run-store";
import type { RunTracker } from "./run-tracker";

const CHECK_INTERVAL_MS = 1000;
// Age needs no closer watch than this. Size is checked whenever there has been output.
const IDLE_CHECK_MS = 60_000;
const BATCH_SIZE = 200;

/** Keeps all runs together within the age and size limits. The runner keeps each within its own. */
export function startRetention(context: PluginContext<Services>, store: RunStore, tracker: RunTracker): void {
  const retention = new Retention(context, store, tracker);
  let checked = { time: -Infinity, output: 0 };
  let sweep: Promise<void> | undefined;

  const timer = setInterval(() => {
    const now = { time: performance.now(), output: tracker.bytesSeen };
    const grown = now.output - checked.output > retention.slackBytes;
    if (sweep || (!grown && now.time - checked.time < IDLE_CHECK_MS)) return;
    checked = now;
    sweep = retention
      .sweep()
      .catch((error: unknown) => context.log.error({ err: error }, "Retention failed"))
      .finally(() => (sweep = undefined));
  }, CHECK_INTERVAL_MS);

  context.onRelease(async () => {
    clearInterval(timer);
    await sweep;
  });
}

class Retention {
  /** How much more output fits, by the last count, before another is due. */
  slackBytes = 0;

  constructor(
    private readonly context: PluginContext<Services>,
    private readonly store: RunStore,
    private readonly tracker: RunTracker,
  ) {}

  async sweep(): Promise<void> {
    await this.#removeOldRuns();
    const live = this.tracker
      .live()
      .filter(({ state }) => !state.pinned)
      .map(({ logDirectory, neededFrom }) => ({
        logDirectory,
        neededFrom,
        bytes: diskBytesOf(logDirectory),
      }));
    const total = live.reduce((sum, { bytes }) => sum + bytes, await this.store.diskBytes());
    const limitBytes = this.context.services.config.current.retention.total_mb * MEGABYTE;
    const excess = await this.#removeOldLogs(total - limitBytes);
    trimLargest(live, excess);
    this.slackBytes = Math.max(0, -excess) / 2;
  }

  async #removeOldRuns(): Promise<void> {
    const { days } = this.context.services.config.current.retention;
    if (days === 0) return;
    for (;;) {
      const ids = await this.store.endedBefore(expiryTime(days), BATCH_SIZE);
      if (ids.length === 0) return;
      await this.tracker.remove(ids);
    }
  }

  /** The runs stay listed, and their output reads as a gap. Returns what is still too much. */
  async #removeOldLogs(excessBytes: number): Promise<number> {
    let excess = excessBytes;
    while (excess > 0) {
      const ids: string[] = [];
      for (const { id, bytes } of await this.store.oldestLogs(BATCH_SIZE)) {
        if (excess <= 0) break;
        ids.push(id);
        excess -= bytes;
      }
      if (ids.length === 0) break;
      await this.tracker.removeLogs(ids);
      await this.store.markLogsRemoved(ids);
    }
    return excess;
  }
}

/** When running processes alone are over the limit, the largest log gives up its oldest segment, in turn. */
function trimLargest(
  logs: { logDirectory: string; neededFrom?: number; bytes: number }[],
  excessBytes: number,
): void {
  let excess = excessBytes;
  let candidates = logs;
  while (excess > 0 && candidates.length > 0) {
    const largest = candidates.reduce((a, b) => (b.bytes > a.bytes ? b : a));
    const [oldest, next] = listSegments(largest.logDirectory);
    if (oldest === undefined || next === undefined || next > (largest.neededFrom ?? Infinity)) {
      candidates = candidates.filter((log) => log !== largest);
      continue;
    }
    removeSegment(largest.logDirectory, oldest);
    largest.bytes -= next - oldest;
    excess -= next - oldest;
  }
}
