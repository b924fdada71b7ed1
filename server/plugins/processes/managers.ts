import type { Caller } from "../../kernel/caller";
import type { ExtensionPoint } from "../../kernel/extensions";
import type { ManagedBy } from "./schemas";
import type { TrackedRun } from "./tracked-run";

/** Supervises the runs whose `managed_by` has its type. */
export interface RunManager {
  type: string;
  /** Its runs belong to the whole team, whoever started them. */
  runsAreCommon: boolean;
  /** Stands in for `restart_process`, so that the new run is supervised too. */
  restart(managedBy: ManagedBy, caller: Caller): Promise<TrackedRun>;
  /** For `kill_process` of a run that has ended. True if it was about to be replaced, and now will not be. */
  cancelRestart(managedBy: ManagedBy, runId: string, caller: Caller): Promise<boolean>;
  /** Called when Porthole shuts down, before the runner stops whatever is left. */
  stopAll(caller: Caller): Promise<void>;
}

export const runManagersPoint: ExtensionPoint<RunManager> = {
  id: "porthole.runManagers",
  description: "Supervisors of runs, which restart and shut down their own.",
  nameOf: (manager) => manager.type,
};
