import { EventEmitter, once } from "node:events";
import { setTimeout } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import pLimit from "p-limit";
import { messageOf, PortholeError, troubleIn } from "../../../kernel/errors";
import { newId } from "../../../kernel/ids";
import type { Logger } from "../../../kernel/logger";
import { WRITE_RETRY_MS } from "../../../store/write-queue";
import type { Starter, TrackedRun } from "../../processes/plugin";
import type { ServiceDefinition } from "../definition";
import type { ServiceRecord } from "../records";
import { awaitDependencies, isFinal } from "./conditions";
import type { Launcher, StopReason } from "./launcher";
import type { ProbeKind } from "./probes";
import { afterEnding } from "./restart-policy";
import { type Ending, watchRun } from "./watch-run";

// Long enough to hear of every run that went with a runner, before any of them is started again.
const AFTER_INTERRUPTION_MS = 500;
const RETRY_MS = 1000;
const WITH_A_RUN = new Set(["starting", "running", "ready"]);

/** What a service needs from its stack. */
export interface ServiceHost {
  launcher: Launcher;
  log: Logger;
  find(name: string): Service | undefined;
  probeKinds(): ProbeKind[];
  save(record: ServiceRecord): Promise<void>;
  onChange(): void;
  /** It has completed, failed or been skipped, for good. */
  onEnd(service: Service): void;
}

export function idleRecord(definition: ServiceDefinition): ServiceRecord {
  const state = definition.disabled ? "disabled" : "stopped";
  return {
    version: 1,
    definition,
    state,
    reason: definition.problem,
    progress: "none",
    restarts: 0,
    quickEnds: 0,
  };
}

/**
 * Supervises one service. It does one task at a time: each order aborts the task before it and waits for that
 * to return, so however orders arrive, there is never more than one run.
 */
export class Service {
  #run?: TrackedRun;
  #saved: Promise<void> = Promise.resolve();
  #isReleased = false;
  #latestTask = new AbortController();
  readonly #inTurn = pLimit(1);
  readonly #changes = new EventEmitter().setMaxListeners(0);

  constructor(
    public record: ServiceRecord,
    private readonly host: ServiceHost,
  ) {}

  get isActive(): boolean {
    return !isFinal(this.record.state);
  }

  /** Resolves once its present record is stored. */
  get saved(): Promise<void> {
    return this.#saved;
  }

  get isUp(): boolean {
    const state = this.#run?.state;
    return state !== undefined && !state.stopping && (!state.end || this.record.daemon !== undefined);
  }

  async changed(signal: AbortSignal): Promise<void> {
    await once(this.#changes, "change", { signal });
  }

  /** Carries on from where an earlier server left off. */
  resume(): void {
    if (this.record.state === "restarting") this.#set({ state: "waiting", progress: "none" });
    void this.#begin((signal) => this.#supervise(signal));
  }

  /** Stops any run that it has, and starts afresh once its dependencies allow. */
  start(definition: ServiceDefinition, starter: Starter): void {
    const { state, definition: previous } = this.record;
    const fresh = { wantedBy: starter, progress: "none", restarts: 0, quickEnds: 0 } as const;
    const hasRun = WITH_A_RUN.has(state) || state === "restarting";
    this.#set({ ...fresh, definition, state: hasRun ? "restarting" : "waiting", reason: undefined });
    void this.#begin(async (signal) => {
      // The run was started under the old definition, and is stopped as that one says.
      if (!WITH_A_RUN.has(this.record.state)) await this.#terminate({ by: starter.name }, previous);
      await this.#supervise(signal);
    });
  }

  /** Nothing of it starts from now on. Its run is stopped after `first`. */
  stop(why: StopReason, first?: Promise<unknown>): Promise<void> {
    this.#set({ wantedBy: undefined });
    return this.#begin(async (signal) => {
      await first;
      const problem = await this.#terminate(why);
      if (signal.aborted || !this.isActive) return;
      const reason = [why.cause ?? (why.by && `Stopped by ${why.by}.`), problem].filter(Boolean).join(" ");
      this.#set({ state: "stopped", reason: reason || undefined, quickEnds: 0 });
    });
  }

  /** Takes a new definition while it is not active. */
  redefine(definition: ServiceDefinition): void {
    const isIdle =
      this.record.state === "disabled" || (this.record.state === "stopped" && !this.record.runId);
    this.#set(isIdle ? idleRecord(definition) : { definition });
  }

  /** Ends supervision, and leaves the run as it is. */
  release(): void {
    this.#isReleased = true;
    this.#latestTask.abort();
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
    const { launcher } = this.host;
    let adopted = WITH_A_RUN.has(this.record.state) ? await launcher.find(this.record.runId) : undefined;
    let isAutomaticRestart = false;

    while (this.isActive) {
      if (!adopted) await this.#terminate({});
      const run: TrackedRun | undefined =
        adopted ?? (await this.#launchWhenDue(isAutomaticRestart, update, signal));
      if (!run) break;
      const { environment } = run.state.label;
      const watch = { run, adopted: run === adopted, record: () => this.record, update, environment, signal };
      const ending: Ending = await watchRun({ ...watch, onUp, probeKinds: this.host.probeKinds() }).finally(
        () => (this.#run = undefined),
      );
      [adopted, isAutomaticRestart] = [undefined, ending.kind !== "interrupted"];

      if (ending.kind === "stopped")
        return update({ state: "stopped", reason: ending.reason, wantedBy: undefined, daemon: undefined });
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
      const { changes, delaySeconds } = afterEnding(this.record, ending);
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
    const dependencies = isAutomaticRestart ? [] : this.record.definition.dependsOn;
    const onWait = (reason: string): void => update({ state: "waiting", reason });
    const obstacle = await awaitDependencies(dependencies, (name) => this.host.find(name), onWait, signal);
    const { definition, wantedBy, runId: previousRunId, restarts } = this.record;
    if (obstacle || !wantedBy) return void update({ state: "skipped", reason: obstacle });

    const runId = newId();
    update({
      state: "starting",
      runId,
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

  #set(changes: Partial<ServiceRecord>): void {
    const isNew = ([key, value]: [string, unknown]): boolean =>
      !isDeepStrictEqual(this.record[key as keyof ServiceRecord], value);
    if (!Object.entries(changes).some(isNew)) return;
    this.record = { ...this.record, ...changes };
    this.#save();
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
