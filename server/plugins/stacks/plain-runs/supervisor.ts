import { SUPERVISED_RUN } from "../../../../shared/run-filter";
import type { Caller } from "../../../kernel/caller";
import { PortholeError } from "../../../kernel/errors";
import { newId } from "../../../kernel/ids";
import {
  type ActionOutcome,
  type LaunchRequest,
  type ManagedBy,
  type Origin,
  type RunSupervisor,
  starterOf,
  type StopManner,
  type TrackedRun,
  workingDirectory,
} from "../../processes/plugin";
import type { ServiceRecord } from "../records";
import { launchedRunId } from "../supervision/launched-run";
import { idleRecord } from "../supervision/record-states";
import type { Service } from "../supervision/service";
import { definitionOf } from "./definition";
import { PlainLauncher } from "./launcher";
import { PlainRun, type PlainRunEnvironment } from "./plain-run";
import type { PlainRunRecord } from "./records";

/** Keeps each plain run that has a restart policy or watched paths, until it has ended for good. */
export class PlainRunSupervisor implements RunSupervisor {
  readonly type = SUPERVISED_RUN;
  readonly runsAreCommon = false;
  readonly #byId = new Map<string, PlainRun>();

  constructor(
    private readonly environment: PlainRunEnvironment,
    private readonly onUnstoredShutdown: () => void,
  ) {}

  async resume({ wereStopped }: { wereStopped: boolean }): Promise<void> {
    for (const [id, record] of await this.environment.store.load()) {
      const { service } = this.#add(id, record);
      if (wereStopped || !service.record.wantedBy) void service.stop({});
      else service.resume();
    }
  }

  async close(): Promise<void> {
    for (const one of this.#byId.values()) one.close();
    await this.environment.store.flushed();
  }

  /** The first run is launched here, so that whatever keeps it from starting is the caller's error. */
  async launch(asked: LaunchRequest, { caller, project, authorId, signal }: Origin): Promise<TrackedRun> {
    const { processes, store } = this.environment;
    const directory = await workingDirectory(project, asked.working_directory);
    const [id, runId, definition] = [newId(), newId(), definitionOf(asked, directory)];
    const service: ServiceRecord = {
      ...idleRecord(definition),
      wantedBy: starterOf(caller),
      state: "starting",
      runId,
      launchTime: Date.now(),
    };
    const request = { ...asked, working_directory: directory };
    const record: PlainRunRecord = {
      version: 1,
      request,
      project,
      authorId: authorId ?? caller.credential_id,
      service,
    };

    await store.save(id, record);
    const launcher = new PlainLauncher(processes, id, record);
    const run = await launcher.launch(definition, runId, caller, signal).catch(async (error: unknown) => {
      await store.remove(id);
      throw error;
    });
    const supervised = this.#add(id, record).service;
    supervised.resume();
    await supervised.triggers.watching();
    return run;
  }

  serviceOf({ id }: ManagedBy): Service | undefined {
    return this.#byId.get(id)?.service;
  }

  latestRun({ id }: ManagedBy): Promise<TrackedRun | undefined> {
    return this.environment.processes.find(this.#byId.get(id)?.latestRunId);
  }

  runNamed(name: string, project: string): Promise<TrackedRun | undefined> {
    const holder = [...this.#byId.values()].find(
      ({ record, service }) =>
        service.record.wantedBy && record.request.name === name && record.project === project,
    );
    return this.environment.processes.find(holder?.latestRunId);
  }

  async runNow({ id }: ManagedBy): Promise<TrackedRun> {
    const { service } = this.#get(id);
    const { definition, wantedBy, state, progress } = service.record;
    const isOnItsWay = progress === "none" && ["waiting", "starting", "restarting"].includes(state);
    if (wantedBy && !isOnItsWay) service.start(definition, wantedBy);
    return this.environment.processes.get(await launchedRunId(service, "It"));
  }

  async restart({ id }: ManagedBy, caller: Caller): Promise<TrackedRun> {
    // Checked first, so that a run is not stopped only to find that it cannot start again.
    await workingDirectory(this.#get(id).service.record.definition.directory);
    const { service } = this.#get(id);
    service.start(service.record.definition, starterOf(caller));
    return this.environment.processes.get(await launchedRunId(service, "It"));
  }

  async stop({ id }: ManagedBy, manner: StopManner, caller: Caller): Promise<ActionOutcome | undefined> {
    const { processes } = this.environment;
    const one = this.#byId.get(id);
    if (!one) return undefined;
    const run = processes.live(one.service.record.runId ?? "");
    const wasRunning = run !== undefined && !run.state.end;
    const asked = run && processes.stop(run, manner, caller);
    const stopped = one.service.stop(
      { by: caller.name },
      asked?.catch(() => {}),
    );
    const outcome = await asked;
    await stopped;
    // The runner's journal tells a later server of a run that was stopped, and only the database of any other end.
    if (!wasRunning) await one.service.saved;
    const hasSurvivors = run && (!run.state.end || run.state.leftoverPids.length > 0);
    return hasSurvivors ? outcome : { success: true };
  }

  async stopAll({ name: by }: Caller): Promise<void> {
    const services = [...this.#byId.values()].map(({ service }) => service);
    await Promise.all(services.map((service) => service.stop({ by })));
    await Promise.all(services.map((service) => service.saved)).catch(this.onUnstoredShutdown);
  }

  /** Retention may take a run before it is known to be supervised, and nobody could then see it or stop it. */
  onRunRemoved(runId: string): void {
    for (const { latestRunId, service } of this.#byId.values())
      if (latestRunId === runId) void service.stop({});
  }

  #add(id: string, record: PlainRunRecord): PlainRun {
    const one = new PlainRun(id, record, this.environment, () => this.#byId.delete(id));
    this.#byId.set(id, one);
    return one;
  }

  #get(id: string): PlainRun {
    const one = this.#byId.get(id);
    if (one) return one;
    throw new PortholeError("conflict", "It has just ended for good. Try again to launch it anew.");
  }
}
