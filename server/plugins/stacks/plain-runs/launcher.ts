import { SUPERVISED_RUN } from "../../../../shared/run-filter";
import { DEFAULT_GRACE_SECONDS, type Processes, type Starter, type TrackedRun } from "../../processes/plugin";
import type { ServiceDefinition } from "../definition";
import type { ServiceRecord } from "../records";
import { EXIT_REPORT_DELAY_MS, type RunLauncher, type StopReason } from "../supervision/launcher";
import type { PlainRunRecord } from "./records";

/** Launches each run as the first was asked for. */
export class PlainLauncher implements RunLauncher {
  #previous?: TrackedRun;

  constructor(
    private readonly processes: Processes,
    private readonly id: string,
    private readonly plan: Omit<PlainRunRecord, "service">,
  ) {}

  launch(
    { name }: ServiceDefinition,
    id: string,
    caller: Starter,
    signal?: AbortSignal,
  ): Promise<TrackedRun> {
    const { request, project, authorId } = this.plan;
    // Whoever watches it may have resized its terminal.
    const { cols, rows } = this.#previous?.state ?? request;
    const managedBy = { type: SUPERVISED_RUN, id: this.id, part: name };
    return this.processes.launchManaged(
      { ...request, cols, rows },
      { caller, project, authorId, signal },
      { id, managedBy, exitReportDelayMs: EXIT_REPORT_DELAY_MS },
    );
  }

  async terminate({ runId }: ServiceRecord, { by, cause }: StopReason): Promise<string | undefined> {
    const run = await this.processes.find(runId);
    this.#previous = run ?? this.#previous;
    if (!run || run.state.settled) return undefined;
    const manner = { force: false, graceSeconds: DEFAULT_GRACE_SECONDS, cause };
    const outcome = await this.processes.stop(run, manner, by === undefined ? undefined : { name: by });
    return run.state.end && run.state.leftoverPids.length === 0 ? undefined : outcome.error_message;
  }
}
