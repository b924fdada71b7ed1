import { SUPERVISED_RUN } from "../../../shared/run-filter";
import type { Caller } from "../../kernel/caller";
import type { ExtensionPoint } from "../../kernel/extensions";
import type { LaunchRequest, Origin, StopManner } from "./requests";
import type { ActionOutcome, ManagedBy } from "./schemas";
import type { TrackedRun } from "./tracked-run";

/** Supervises the runs whose `managed_by` has its type. */
export interface RunManager {
  type: string;
  /** Its runs belong to the whole team, whoever started them. */
  runsAreCommon: boolean;
  /** Stands in for `restart_process`, so that the new run is supervised too. */
  restart(managedBy: ManagedBy, caller: Caller): Promise<TrackedRun>;
  /** For `kill_process`, which stops the run itself. True if it could have been replaced, and now will not be. */
  cancelRestart?(
    managedBy: ManagedBy,
    runId: string,
    caller: Caller,
    runStopped: Promise<unknown>,
  ): Promise<boolean>;
  /** Called when Porthole shuts down, before the runner stops whatever is left. */
  stopAll(caller: Caller): Promise<void>;
}

/** The manager of plain runs that have a policy. It keeps each until that has ended for good. */
export interface RunSupervisor extends RunManager {
  launch(request: LaunchRequest, origin: Origin): Promise<TrackedRun>;
  /** Undefined once it has ended for good. */
  latestRun(managedBy: ManagedBy): Promise<TrackedRun | undefined>;
  /** The latest run of the one that holds this name, which it does between runs too. */
  runNamed(name: string, project: string): Promise<TrackedRun | undefined>;
  /** Cuts short the time between two runs. */
  runNow(managedBy: ManagedBy): Promise<TrackedRun>;
  /** Ends it for good. Undefined if it already had. */
  stop(managedBy: ManagedBy, manner: StopManner, caller: Caller): Promise<ActionOutcome | undefined>;
}

export function supervisorAmong(managers: RunManager[]): RunSupervisor | undefined {
  return managers.find((manager): manager is RunSupervisor => manager.type === SUPERVISED_RUN);
}

export const runManagersPoint: ExtensionPoint<RunManager> = {
  id: "porthole.runManagers",
  description: "Supervisors of runs, which restart and shut down their own.",
  nameOf: (manager) => manager.type,
};
