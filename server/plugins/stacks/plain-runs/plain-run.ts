import type { Logger } from "../../../kernel/logger";
import type { Processes, Supervision } from "../../processes/plugin";
import type { ServiceRecord } from "../records";
import { isFinal } from "../supervision/conditions";
import { isInCrashLoop } from "../supervision/restart-policy";
import { Service } from "../supervision/service";
import { triggerInfo } from "../triggers/trigger-info";
import { PlainLauncher } from "./launcher";
import type { PlainRunRecord, PlainRunStore } from "./records";

export interface PlainRunEnvironment {
  processes: Processes;
  store: PlainRunStore;
  log: Logger;
}

/** A service on its own, with no stack. What there is to say of it is shown on its latest run. */
export class PlainRun {
  readonly service: Service;
  /** The latest that has been launched. */
  latestRunId?: string;
  #isClosed = false;

  constructor(
    readonly id: string,
    readonly record: PlainRunRecord,
    private readonly environment: PlainRunEnvironment,
    private readonly onOver: () => void,
  ) {
    const { processes, log } = environment;
    this.latestRunId = record.service.runId;
    this.service = new Service(record.service, {
      launcher: new PlainLauncher(processes, id, record),
      log,
      processes,
      find: () => undefined,
      all: () => [],
      probeKinds: () => [],
      neighbours: { census: processes.census, stacks: () => [] },
      save: (service) => this.#save(service),
      // Later, since the service may still be under construction.
      onChange: () => queueMicrotask(() => this.#show()),
      onEnd: () => {},
    });
    this.#show();
  }

  close(): void {
    this.#isClosed = true;
    this.service.release();
  }

  async #save(service: ServiceRecord): Promise<void> {
    const { store } = this.environment;
    if (this.#isClosed) return;
    if (!isOver(service)) return store.save(this.id, { ...this.record, service });
    this.onOver();
    return store.remove(this.id);
  }

  #show(): void {
    if (this.#isClosed) return;
    const { processes } = this.environment;
    const { record } = this.service;
    const previous = this.latestRunId;
    if (record.progress !== "none") this.latestRunId = record.runId;
    if (this.latestRunId) processes.showSupervision(this.latestRunId, this.#supervision());
    if (previous && previous !== this.latestRunId) processes.showSupervision(previous, undefined);
  }

  #supervision(): Supervision | undefined {
    const { record } = this.service;
    if (!record.wantedBy || isOver(record)) return undefined;
    const { reason, standby, changed_file } = triggerInfo(this.service);
    return {
      restarts: record.restarts,
      reason,
      standby,
      changed_file,
      crash_loop: isInCrashLoop(record) || undefined,
    };
  }
}

/** Nothing can start it again. */
function isOver({ state, wantedBy, definition }: ServiceRecord): boolean {
  return isFinal(state) && !(wantedBy && definition.watch);
}
