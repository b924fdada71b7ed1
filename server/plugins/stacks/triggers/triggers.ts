import { isDeepStrictEqual } from "node:util";
import type { ServiceDefinition, Timetable } from "../definition";
import type { ServiceRecord } from "../records";
import { correctedTime, nextTime } from "./timetable";
import { WatchedFiles } from "./watched-files";

/** A timer does not notice a sleeping box or a corrected clock, so the clock is read this often. */
const CLOCK_CHECK_MS = 10_000;

export interface TriggerListener {
  onFileChange(file: string): void;
  /** Its time has come. The listener stores the one after it, which is how no time is acted on twice. */
  onTime(next: number | undefined): void;
  onWatchProblem(): void;
  update(changes: Pick<ServiceRecord, "nextTime" | "watchedNames">): void;
}

export function timesOf({ schedule, restartTimes, problem }: ServiceDefinition): Timetable | undefined {
  return problem ? undefined : (schedule?.times ?? restartTimes);
}

/** The next time of a service that takes `definition`. It keeps the one that it has if its times are the same. */
export function nextTimeFor(record: ServiceRecord, definition: ServiceDefinition): number | undefined {
  const times = timesOf(definition);
  const isKept = record.wantedBy && record.nextTime && isDeepStrictEqual(times, timesOf(record.definition));
  return isKept ? record.nextTime : times && nextTime(times, Date.now());
}

/** Keeps the watch and the timer that a service's record calls for, for as long as someone wants the service. */
export class Triggers {
  #record: ServiceRecord;
  #files?: WatchedFiles;
  #timer?: NodeJS.Timeout;
  #isClosed = false;

  constructor(
    stored: ServiceRecord,
    private readonly home: string,
    private readonly listener: TriggerListener,
  ) {
    this.#record = stored;
    this.#watch(stored);
    // The first run of a plain run is launched before its watch begins.
    if (this.#files && stored.launchTime && stored.watchedNames === undefined)
      void this.watching().then(() => this.#isClosed || listener.update({ watchedNames: this.watchedNames }));
    this.#setTimer();
  }

  /** A change or a time could still start it. */
  get areArmed(): boolean {
    return this.#files !== undefined || this.#timer !== undefined;
  }

  get watchProblem(): string | undefined {
    return this.#files?.problem;
  }

  get watchedNames(): number | undefined {
    return this.#files?.names;
  }

  /** Resolves once no change can be missed. */
  async watching(): Promise<void> {
    await this.#files?.ready;
  }

  follow(record: ServiceRecord): void {
    if (this.#isClosed) return;
    this.#record = record;
    this.#watch();
    this.#setTimer();
  }

  /** For a start that someone has ordered, perhaps after mending what was wrong with the watch. */
  reset(): void {
    this.#files?.forgetRestarts();
    if (!this.watchProblem) return;
    this.#unwatch();
    this.#watch();
  }

  close(): void {
    this.#isClosed = true;
    this.#unwatch();
    clearTimeout(this.#timer);
  }

  #watch(stored?: ServiceRecord): void {
    const { wantedBy, definition } = this.#record;
    const watch = wantedBy && !definition.problem ? definition.watch : undefined;
    if (isDeepStrictEqual(watch, this.#files?.watch)) return;
    this.#unwatch();
    if (!watch) return;
    this.#files = new WatchedFiles(watch, {
      directory: definition.directory,
      home: this.home,
      since: stored?.launchTime,
      names: stored?.watchedNames,
      matters: (time) => {
        const { state, standby, launchTime = 0 } = this.#record;
        const wasClockSetBack = launchTime > Date.now();
        // A run that begins after a change has seen it, though its dependents may not have.
        return state === "waiting"
          ? standby === true
          : watch.cascade || time >= launchTime || wasClockSetBack;
      },
      restart: (file) => this.listener.onFileChange(file),
      onProblem: () => this.listener.onWatchProblem(),
    });
  }

  #unwatch(): void {
    this.#files?.close();
    this.#files = undefined;
  }

  #setTimer(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const { wantedBy, definition, nextTime: due } = this.#record;
    const times = timesOf(definition);
    if (!wantedBy || !times || due === undefined) return;
    const onTimer = (): void => {
      const now = Date.now();
      if (now >= due) return this.listener.onTime(nextTime(times, now, due));
      this.listener.update({ nextTime: correctedTime(times, now, due) });
      this.#setTimer();
    };
    this.#timer = setTimeout(onTimer, Math.min(Math.max(0, due - Date.now()), CLOCK_CHECK_MS)).unref();
  }
}
