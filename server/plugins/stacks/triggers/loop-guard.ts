/** As in process-compose, this many restarts raise the suspicion. */
export const LOOP_RESTARTS = 10;
const FIRST_WAIT_MS = 2000;
const WAIT_FACTOR = 3;
const LONGEST_WAIT_MS = 24 * 3_600_000;
/** Lags up to this long are all alike, since a busy box varies them that much. */
const SHORT_LAG_MS = 3000;
const ALIKE_RATIO = 1.25;
const LONGEST_LAG_MS = 60_000;
/** A file that changes after this much quiet, with no restart to explain it, was saved by someone. */
const QUIET_MS = 10_000;
const BUSY_MS = 5000;

interface History {
  /** The restart that its last change followed. */
  restartTime: number;
  /** From that restart to its first change. */
  lagMs: number;
  /** How many restarts in a row it has followed with a like lag. */
  echoes: number;
  /** How many of those it was made to wait for. */
  waits: number;
  lastTime: number;
  /** Since when it has not been quiet for the length of the debounce. */
  busySince: number;
}

/** Absent for a change that is taken for a save. */
export type Suspicion = { kind: "loop" | "busy"; waitMs: number } | undefined;

/**
 * Tells the files that a service seems to write from those that someone saves. Linux does not say who wrote a file,
 * but a service writes at about the same time after each of its starts, and people do not. That is only a guess, so
 * a suspect's change is never dropped: it waits, and longer each time.
 */
export class LoopGuard {
  readonly #byFile = new Map<string, History>();
  #restartTime: number;

  constructor(
    private readonly debounceMs: number,
    private readonly clock = () => performance.now(),
  ) {
    this.#restartTime = clock();
  }

  onChange(file: string): Suspicion {
    const now = this.clock();
    const known = this.#byFile.get(file);
    const quietMs = now - (known?.lastTime ?? -Infinity);
    const isFirstOfItsRun = known?.restartTime !== this.#restartTime;
    const history = {
      ...(isFirstOfItsRun ? this.#echoOf(known, now - this.#restartTime) : known),
      restartTime: this.#restartTime,
      lastTime: now,
      busySince: known && quietMs < this.debounceMs ? known.busySince : now,
    };
    const isSaved = !isFirstOfItsRun && quietMs > QUIET_MS;
    this.#byFile.set(file, isSaved ? { ...history, waits: 0 } : history);

    if (history.echoes > LOOP_RESTARTS && !isSaved) {
      const waitMs = Math.min(FIRST_WAIT_MS * WAIT_FACTOR ** history.waits, LONGEST_WAIT_MS);
      return { kind: "loop", waitMs: Math.max(waitMs, this.debounceMs) };
    }
    const isBusy = now - history.busySince > BUSY_MS + this.debounceMs;
    return isBusy ? { kind: "busy", waitMs: this.debounceMs } : undefined;
  }

  /** `waitedFor` are the suspects whose wait has run out. */
  onRestart(waitedFor: Iterable<string> = []): void {
    this.#restartTime = this.clock();
    for (const file of waitedFor) {
      const history = this.#byFile.get(file);
      if (history && history.echoes > LOOP_RESTARTS) history.waits += 1;
    }
    for (const [file, { echoes, lastTime }] of this.#byFile) {
      if (echoes <= LOOP_RESTARTS && this.#restartTime - lastTime > LONGEST_LAG_MS) this.#byFile.delete(file);
    }
  }

  #echoOf(known: History | undefined, lagMs: number): Pick<History, "lagMs" | "echoes" | "waits"> {
    const lags = [known?.lagMs ?? Infinity, lagMs].map((lag) => Math.max(lag, SHORT_LAG_MS));
    const isAlike = lagMs < LONGEST_LAG_MS && Math.max(...lags) <= Math.min(...lags) * ALIKE_RATIO;
    return known && isAlike
      ? { lagMs, echoes: known.echoes + 1, waits: known.waits }
      : { lagMs, echoes: 1, waits: 0 };
  }
}
