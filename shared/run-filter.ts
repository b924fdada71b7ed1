import { isOfProject, type ProjectLabel } from "./project-label";
import { RUNS_AT_A_CHANGE } from "./service-states";
import { containsWords } from "./words";

/** The `managed_by.type` of a plain run that has a restart policy or watched paths. */
export const SUPERVISED_RUN = "run";

/** The filter of list_processes, for a run that arrives in an event. */
export interface RunFilter extends ProjectLabel {
  include_terminated?: boolean;
  only?: "ended" | "failed" | "pinned";
  query?: string;
}

interface ListedRun extends ProjectLabel {
  process_id: string;
  command: string;
  working_directory: string;
  status: string;
  name?: string;
  started_by: { name: string };
  stopping?: boolean;
  end_reason?: string;
  exit_code?: number;
  signal?: string;
  stop_cause?: string;
  leftover_pids?: number[];
  pinned?: boolean;
  supervision?: { standby?: boolean; reason?: string };
}

/** Running, or ended with children that still are. */
export function isAlive(run: ListedRun): boolean {
  return run.status === "RUNNING" || Boolean(run.leftover_pids?.length);
}

/** What an ended run is waiting for, if it will run again. */
export function describeWait({ status, supervision }: ListedRun): string | undefined {
  if (!supervision || status === "RUNNING") return undefined;
  return supervision.standby ? "watching" : "restarting";
}

/** What its supervisor has to say of a run, in sentences. Empty if nothing. */
export function supervisionNews({ supervision }: ListedRun): string {
  const waiting = supervision?.standby && RUNS_AT_A_CHANGE;
  return [supervision?.reason, waiting].filter(Boolean).join(" ");
}

/** Alive, or waiting to run again. There is something to stop. */
export function isCurrent(run: ListedRun): boolean {
  return isAlive(run) || run.supervision !== undefined;
}

/** A stop counts only if Porthole decided it. */
export function hasFailed({ status, end_reason, stop_cause }: ListedRun): boolean {
  return (
    (status === "FAILED" || status === "TIMED_OUT") && (end_reason !== "stopped" || stop_cause !== undefined)
  );
}

export function describeState({ stopping, end_reason, exit_code, signal }: ListedRun): string {
  if (stopping) return "stopping";
  if (end_reason === "exited") return `exited ${exit_code}`;
  if (end_reason === "signaled") return signal ?? "signaled";
  return end_reason?.replace("_", " ") ?? "running";
}

export function matchesFilter(run: ListedRun, filter: RunFilter): boolean {
  const { include_terminated, only, query } = filter;
  if (only === "pinned" && !run.pinned) return false;
  if (only && only !== "pinned" && run.status === "RUNNING") return false;
  if (only === "failed" && !hasFailed(run)) return false;
  if (!only && !include_terminated && !isCurrent(run)) return false;
  return isOfProject(run, filter) && hasWords(run, query ?? "");
}

export function hasWords(run: ListedRun, query: string): boolean {
  const fields = [run.name, run.command, run.working_directory, run.started_by.name, run.process_id];
  return containsWords([...fields, run.project_name, run.branch].join("\n"), query);
}
