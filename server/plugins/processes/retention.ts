import { MEGABYTE } from "../../../shared/sizes";
import type { PluginContext } from "../../kernel/plugin";
import { diskBytesOf, listSegments, removeSegment } from "../../output/format";
import type { Services } from "../services";
import type { RunStore } from "./run-store";
import type { RunTracker } from "./run-tracker";
import { processSettings } from "./settings";
import { findStrayLogs, type StrayLog } from "./stray-logs";

const CHECK_INTERVAL_MS = 1000;
// Age needs no closer watch than this. Size is checked whenever there has been output.
const IDLE_CHECK_MS = 60_000;
const STRAY_SEARCH_MS = 3600_000;
const BATCH_SIZE = 200;
/** About what a run takes before it has printed anything much: its folder, two files and a row. */
const RUN_BYTES = 20 * 1024;

/** Keeps all runs together within the limits of age, size and number. The runner keeps each within its own size. */
export function startRetention(context: PluginContext<Services>, store: RunStore, tracker: RunTracker): void {
  const retention = new Retention(context.services, store, tracker);
  let checked = { time: -Infinity, output: 0, runs: 0 };
  let sweep: Promise<void> | undefined;

  const timer = setInterval(() => {
    const now = { time: performance.now(), output: tracker.bytesSeen, runs: tracker.runsSeen };
    const newRuns = now.runs - checked.runs;
    const grown = now.output - checked.output + newRuns * RUN_BYTES > retention.slackBytes;
    const multiplied = newRuns >= context.services.config.of(processSettings).retention.service_runs / 2;
    if (sweep || (!grown && !multiplied && now.time - checked.time < IDLE_CHECK_MS)) return;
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
  #strays: StrayLog[] = [];
  #straysFoundAt = -Infinity;

  constructor(
    private readonly services: Services,
    private readonly store: RunStore,
    private readonly tracker: RunTracker,
  ) {}

  async sweep(): Promise<void> {
    const { config, believedTime, home } = this.services;
    const { days, total_mb, service_runs } = config.of(processSettings).retention;
    const limitBytes = total_mb * MEGABYTE;
    const expiry = days === 0 ? -Infinity : believedTime.daysAgo(days);
    if (performance.now() - this.#straysFoundAt > STRAY_SEARCH_MS) {
      this.#strays = await findStrayLogs(home, this.store, this.tracker);
      this.#straysFoundAt = performance.now();
    }

    if (days > 0) await this.#removeAll(() => this.store.endedBefore(expiry, BATCH_SIZE));
    await this.#removeAll(() => this.store.surplusOfServices(service_runs, BATCH_SIZE));
    // Otherwise the records of runs without output would in the end leave no room for any.
    let used = await this.store.usedBytes();
    if (used.rows > limitBytes / 2) {
      await this.#free(
        used.rows - limitBytes / 2,
        () => this.store.oldestRows(BATCH_SIZE),
        (ids) => this.tracker.remove(ids),
      );
      used = await this.store.usedBytes();
    }

    const needs = this.tracker.readers.needs();
    const live = this.tracker
      .live()
      .filter(({ state }) => !state.pinned)
      .map(({ id, logDirectory }) => ({
        logDirectory,
        neededFrom: needs.get(id),
        bytes: diskBytesOf(logDirectory),
      }));
    const { logs, rows } = used;
    const total = [...live, ...this.#strays].reduce((sum, { bytes }) => sum + bytes, logs + rows);
    let excess = await this.#removeStrays(total - limitBytes, expiry);
    // These runs stay listed, and their output reads as a gap.
    excess = await this.#free(
      excess,
      () => this.store.oldestLogs(BATCH_SIZE),
      async (ids) => {
        await this.tracker.removeLogs(ids);
        await this.store.markLogsRemoved(ids);
      },
    );
    trimLargest(live, excess);
    this.slackBytes = Math.max(0, Math.min(-excess, limitBytes / 2 - rows)) / 2;
  }

  /** Ended runs that someone is still reading, or that are waiting to run again. */
  #spared(): Set<string> {
    return new Set([...this.tracker.readers.needs().keys(), ...this.tracker.supervised.keys()]);
  }

  async #removeAll(next: () => Promise<string[]>): Promise<void> {
    for (;;) {
      const ids = await next();
      const spared = this.#spared();
      const unneeded = ids.filter((id) => !spared.has(id));
      if (unneeded.length === 0) return;
      await this.tracker.remove(unneeded);
    }
  }

  /** Removes the oldest until there is room, and returns what is still too much. */
  async #free(
    excessBytes: number,
    oldest: () => Promise<{ id: string; bytes: number }[]>,
    remove: (ids: string[]) => Promise<void>,
  ): Promise<number> {
    let excess = excessBytes;
    while (excess > 0) {
      const candidates = await oldest();
      const spared = this.#spared();
      const ids: string[] = [];
      for (const { id, bytes } of candidates.filter((candidate) => !spared.has(candidate.id))) {
        if (excess <= 0) break;
        ids.push(id);
        excess -= bytes;
      }
      if (ids.length === 0) break;
      await remove(ids);
    }
    return excess;
  }

  /** They have the same limits as any other log, since their database may yet be put back. Returns the excess. */
  async #removeStrays(excessBytes: number, expiry: number): Promise<number> {
    let excess = excessBytes;
    let count = 0;
    for (const { bytes, time } of this.#strays) {
      if (excess <= 0 && time >= expiry) break;
      excess -= bytes;
      count += 1;
    }
    await this.tracker.removeLogs(this.#strays.splice(0, count).map(({ id }) => id));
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
