import { EventEmitter, once } from "node:events";
import { setTimeout } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import pLimit from "p-limit";
import { messageOf, PortholeError, troubleIn } from "../../../kernel/errors";
import { newId } from "../../../kernel/ids";
import type { Logger } from "../../../kernel/logger";
import { WRITE_RETRY_MS } from "../../../store/write-queue";
import { isWithin, realAsFarAsItExists } from "../../../system/paths";
import { replacedDirectoryOf } from "../../../system/process-table";
import type { Processes, Starter, TrackedRun } from "../../processes/plugin";
import type { ServiceDefinition } from "../definition";
import { isNewlyDisabled } from "../edit";
import { digestFor } from "../env-files";
import type { ServiceRecord } from "../records";
import { followersOf } from "../triggers/cascade";
import { runsAtItsTime } from "../triggers/due-runs";
import { nextTimeFor, Triggers } from "../triggers/triggers";
import { awaitDependencies, isBetweenRuns, isOngoing, wasNeverAskedFor } from "./conditions";
import type { RunLauncher, StopReason } from "./launcher";
import type { Neighbours } from "./port-holders";
import type { ProbeKind } from "./probes";
import { FRESH, idleRecord, isUnderWay, NO_RUN_YET, UNSCHEDULED, WITH_A_RUN } from "./record-states";
import { afterEnding } from "./restart-policy";
import { type Ending, watchRun } from "./watch-run";

// Long enough to hear of every run that went with a runner, before any of them is started again.
const AFTER_INTERRUPTION_MS = 500;
const RETRY_MS = 1000;

/** What a service needs from its stack. */
export interface ServiceHost {
  launcher: RunLauncher;
  log: Logger;
  processes: Processes;
  find(name: string): Service | undefined;
  all(): Iterable<Service>;
  probeKinds(): ProbeKind[];
  neighbours: Neighbours;
  save(record: ServiceRecord): Promise<void>;
  onChange(): void;
  /** What may lie behind a run's failure, beyond the run itself. */
  adviceOnFailure?(): string | undefined;
  /** It has completed, failed or been skipped, for good. */
  onEnd(service: Service): void;
}

export interface StartManner {
  /** It starts once this has settled. */
  after?: Promise<unknown>;
  /** It runs now, even if it has a schedule. */
  atOnce?: boolean;
  /** It does without dependencies that have been stopped or have gone. */
  carriesOn?: boolean;
}

/**
 * Supervises one service. It does one task at a time: each order aborts the task before it and waits for that
 * to return, so however orders arrive, there is never more than one run.
 */
export class Service {
  readonly triggers: Triggers;
  #run?: TrackedRun;
  #saved: Promise<void> = Promise.resolve();
  #isReleased = false;
  #latestTask = new AbortController();
  readonly #inTurn = pLimit(1);
  readonly #changes = new EventEmitter().setMaxListeners(0);

  constructor(
    public record: ServiceRecord,
    private readonly host: ServiceHost,
  ) {
    this.triggers = new Triggers(record, host.processes.homeDirectory, {
      onFileChange: (file) => this.#onFileChange(file),
      onTime: (next) => this.#onTime(next),
      onWatchProblem: () => host.onChange(),
      update: (changes) => this.#set(changes),
    });
  }

  get isActive(): boolean {
    return isOngoing(this.record);
  }

  /** Resolves once its present record is stored. */
  get saved(): Promise<void> {
    return this.#saved;
  }

  get isUp(): boolean {
    const state = this.#run?.state;
    return state !== undefined && !state.stopping && (!state.end || this.record.daemon !== undefined);
  }

  get hasProcesses(): boolean {
    return this.record.runId !== undefined && this.host.processes.hasProcesses(this.record.runId);
  }

  /** Its run still works in a folder that was deleted and made again, so it does not see the files there now. */
  get isInOldFolder(): boolean {
    const { runId, wantedBy, state, definition } = this.record;
    const run = runId && wantedBy && WITH_A_RUN.has(state) && this.host.processes.live(runId)?.state;
    if (!run) return false;
    return (run.end ? run.leftoverPids : [run.pid]).some((pid) => {
      const path = replacedDirectoryOf(pid);
      const folders = [run.label.project, definition.directory];
      return path !== undefined && folders.some((folder) => isWithin(path, realAsFarAsItExists(folder)));
    });
  }

  async changed(signal: AbortSignal): Promise<void> {
    await once(this.#changes, "change", { signal });
  }

  /** Carries on from where an earlier server left off. */
  resume(): void {
    if (this.record.state === "restarting") this.#set({ state: "waiting", progress: "none" });
    void this.#begin(async (signal) => {
      if (this.record.standby) await this.#terminate({});
      if (!isBetweenRuns(this.record)) await this.#supervise(signal);
    });
  }

  /** Stops any run that it has, and starts afresh once its dependencies allow. */
  start(definition: ServiceDefinition, starter: Starter, manner: StartManner = {}): void {
    const { after, atOnce, carriesOn } = manner;
    const nextTime = nextTimeFor(this.record, definition);
    const waitsForItsTime = nextTime !== undefined && definition.schedule?.runOnStart === false && !atOnce;
    const standby = waitsForItsTime ? { standby: true, reason: "It runs on a schedule." } : {};
    const carryingOn = carriesOn ? { startsAnew: undefined } : {};
    this.triggers.reset();
    this.#runAfresh(
      { definition, wantedBy: starter, nextTime, launchTime: undefined, ...standby, ...carryingOn },
      starter.name,
      after,
    );
  }

  /** Nothing of it starts from now on. Its run is stopped after `first`. */
  stop(why: StopReason, first?: Promise<unknown>): Promise<void> {
    this.#set({ wantedBy: undefined });
    return this.#begin(async (signal) => {
      await first;
      const problem = await this.#terminateAll(why);
      if (signal.aborted || !this.isActive) return;
      const reason = [why.cause ?? (why.by && `Stopped by ${why.by}.`), problem].filter(Boolean).join(" ");
      this.#set({ state: "stopped", reason: reason || undefined, quickEnds: 0, ...UNSCHEDULED });
    });
  }

  /** Takes a new definition while it is not active. */
  redefine(definition: ServiceDefinition): void {
    const { state, definition: previous, commandThatRan = previous.command } = this.record;
    if (wasNeverAskedFor(this.record)) return this.#set(idleRecord(definition));
    if (isNewlyDisabled(this.record, definition))
      return this.#set({ ...FRESH, ...UNSCHEDULED, ...idleRecord(definition), wantedBy: undefined });
    const hasRun = state === "completed" || state === "failed";
    const nextTime = this.record.wantedBy && nextTimeFor(this.record, definition);
    this.#set({ definition, nextTime, ...NO_RUN_YET, ...(hasRun && { commandThatRan }) });
  }

  /** Ends supervision, and leaves the run as it is. */
  release(): void {
    this.#isReleased = true;
    this.#latestTask.abort();
    this.triggers.close();
  }

  /** Whether a change or a time may start it. Someone who is stopping its run is stopping the service. */
  get #mayBeTriggered(): boolean {
    const run = this.#run?.state;
    return this.record.wantedBy !== undefined && !run?.stopping && run?.end?.stoppedBy === undefined;
  }

  #onFileChange(changedFile: string): void {
    const run = this.#run;
    // Only its end tells whether someone is stopping it, or a limit is.
    if (run?.state.stopping && !run.state.end)
      return void run.ended().then(() => this.#isReleased || this.#onFileChange(changedFile));
    if (!this.#mayBeTriggered) return;
    const followers = followersOf(this.record.definition, this.host.all()).filter(
      (one) => one.#mayBeTriggered,
    );
    // Each then waits for its dependencies, which puts them in order.
    for (const service of [this, ...followers])
      service.#runAfresh({ changedFile }, `a change to ${changedFile}`);
  }

  #onTime(nextTime: number | undefined): void {
    const { record, host } = this;
    const runs = this.#mayBeTriggered
      ? runsAtItsTime(record, (id) => host.processes.isRunning(id))
      : undefined;
    if (!runs) return this.#set({ nextTime });
    if (!record.definition.schedule) return this.#runAfresh({ nextTime }, "its restart schedule");
    this.#set({ ...FRESH, ...runs, state: "waiting", nextTime, startsAnew: true });
    void this.#begin((signal) => this.#supervise(signal));
  }

  #runAfresh(changes: Partial<ServiceRecord>, by: string, after?: Promise<unknown>): void {
    const { definition: previous } = this.record;
    const first = isUnderWay(this.record)
      ? ({ state: "restarting" } as const)
      : ({ state: "waiting", startsAnew: true } as const);
    this.#set({ ...FRESH, ...first, ...changes });
    void this.#begin(async (signal) => {
      // The run was started under the old definition, and is stopped as that one says.
      if (!WITH_A_RUN.has(this.record.state)) await this.#terminateAll({ by }, previous);
      await after;
      signal.throwIfAborted();
      if (this.record.standby) this.#set({ state: "waiting" });
      else await this.#supervise(signal);
    });
  }

  #begin(work: (signal: AbortSignal) => Promise<void>): Promise<void> {
    this.#latestTask.abort();
    const { signal } = (this.#latestTask = new AbortController());
    return this.#inTurn(async () => {
      while (!signal.aborted) {
        try {
          return await work(signal);
        } catch (error) {
          if (signal.aborted) return;
          // The runner or the database is away. What is stored says where to go on from.
          this.host.log.warn(
            { err: error, service: this.record.definition.name },
            "Supervision will try again",
          );
          this.#set({ reason: troubleIn(error) ?? messageOf(error) });
          await setTimeout(RETRY_MS, undefined, { signal }).catch(() => {});
        }
      }
    });
  }

  async #supervise(signal: AbortSignal): Promise<void> {
    const update = (changes: Partial<ServiceRecord>): void => {
      signal.throwIfAborted();
      this.#set(changes);
    };
    const onUp = (run: TrackedRun): void => {
      this.#run = run;
      this.#changes.emit("change");
    };
    const { processes, neighbours } = this.host;
    let adopted = WITH_A_RUN.has(this.record.state) ? await processes.find(this.record.runId) : undefined;
    let isAutomaticRestart = false;

    while (!isBetweenRuns(this.record)) {
      if (!adopted) await this.#terminate({});
      const run: TrackedRun | undefined =
        adopted ?? (await this.#launchWhenDue(isAutomaticRestart, update, signal));
      if (!run) break;
      const { environment } = run.state.label;
      const watch = { run, adopted: run === adopted, record: () => this.record, update, environment, signal };
      const ending: Ending = await watchRun({
        ...watch,
        onUp,
        neighbours,
        probeKinds: this.host.probeKinds(),
      }).finally(() => (this.#run = undefined));
      [adopted, isAutomaticRestart] = [undefined, ending.kind !== "interrupted"];

      if (ending.kind === "stopped") {
        update({
          state: "stopped",
          reason: ending.reason,
          wantedBy: undefined,
          daemon: undefined,
          ...UNSCHEDULED,
        });
        return this.#terminateEarlier({ by: run.state.end?.stoppedBy });
      }
      if (ending.kind === "interrupted" && this.record.definition.schedule) {
        // Some of its work may have been done, and must not be done twice.
        return update({ state: "failed", daemon: undefined, reason: "Its run was cut off." });
      }
      if (ending.kind === "interrupted") {
        update({
          state: "waiting",
          progress: "none",
          daemon: undefined,
          reason: "Its run was cut off, so it starts again.",
        });
        if (!watch.adopted) await setTimeout(AFTER_INTERRUPTION_MS, undefined, { signal });
        continue;
      }
      if (!run.state.end || this.record.daemon) await this.#terminate({ cause: ending.reason });
      const advice = ending.kind === "failed" ? this.host.adviceOnFailure?.() : undefined;
      const reason = advice ? `${ending.reason} ${advice}` : ending.reason;
      const { changes, delaySeconds } = afterEnding(this.record, { ...ending, reason });
      update(changes);
      if (delaySeconds !== undefined) await setTimeout(delaySeconds * 1000, undefined, { signal });
    }
    this.host.onEnd(this);
  }

  /** Undefined if it is skipped, or cannot be started. As in process-compose, dependencies gate only a first start. */
  async #launchWhenDue(
    isAutomaticRestart: boolean,
    update: (changes: Partial<ServiceRecord>) => void,
    signal: AbortSignal,
  ): Promise<TrackedRun | undefined> {
    await this.triggers.watching();
    const onWait = (reason: string): void => update({ state: "waiting", reason });
    const obstacle = isAutomaticRestart
      ? undefined
      : await awaitDependencies(this.record, (name) => this.host.find(name), onWait, signal);
    const { definition, wantedBy, runId: previousRunId, restarts } = this.record;
    if (obstacle || !wantedBy) return void update({ state: "skipped", reason: obstacle });

    const runId = newId();
    update({
      state: "starting",
      runId,
      launchTime: definition.watch && Date.now(),
      watchedNames: this.triggers.watchedNames,
      ...(isAutomaticRestart && { changedFile: undefined }),
      envFilesDigest: digestFor(definition),
      outsideSockets: undefined,
      unhealthy: undefined,
      startsAnew: undefined,
      progress: "none",
      reason: undefined,
      restarts: restarts + Number(isAutomaticRestart),
    });
    await this.#saved;
    try {
      return await this.host.launcher.launch(definition, runId, wantedBy);
    } catch (error) {
      if (!(error instanceof PortholeError) || error.code !== "invalid_input") throw error;
      return void update({ state: "failed", runId: previousRunId, reason: error.message });
    }
  }

  async #terminate(why: StopReason, definition = this.record.definition): Promise<string | undefined> {
    const problem = await this.host.launcher.terminate({ ...this.record, definition }, why);
    this.#set({ daemon: undefined });
    return problem;
  }

  async #terminateAll(why: StopReason, definition?: ServiceDefinition): Promise<string | undefined> {
    const [problem] = await Promise.all([this.#terminate(why, definition), this.#terminateEarlier(why)]);
    return problem;
  }

  async #terminateEarlier(why: StopReason): Promise<void> {
    const { earlierRunIds = [] } = this.record;
    const records = earlierRunIds.map((runId) => ({ ...this.record, runId, daemon: undefined }));
    await Promise.all(records.map((record) => this.host.launcher.terminate(record, why)));
  }

  #set(changes: Partial<ServiceRecord>): void {
    const isNew = ([key, value]: [string, unknown]): boolean =>
      !isDeepStrictEqual(this.record[key as keyof ServiceRecord], value);
    if (!Object.entries(changes).some(isNew)) return;
    this.record = { ...this.record, ...changes };
    this.#save();
    this.triggers.follow(this.record);
    this.#changes.emit("change");
    this.host.onChange();
  }

  #save(): void {
    const { record } = this;
    this.#saved = this.host.save(record);
    this.#saved.catch(async (error: unknown) => {
      this.host.log.error({ err: error }, "Could not store the state of a service");
      if (!troubleIn(error)) return;
      await setTimeout(WRITE_RETRY_MS, undefined, { ref: false });
      if (this.record === record && !this.#isReleased) this.#save();
    });
  }
}
