import { containsWords } from "./words";

/** The filter of list_processes, for a run that arrives in an event. */
export interface RunFilter {
  include_terminated?: boolean;
  only?: "ended" | "failed" | "pinned";
  query?: string;
}

interface ListedRun {
  process_id: string;
  command: string;
  working_directory: string;
  status: string;
  name?: string;
  started_by: { name: string };
  end_reason?: string;
  stop_cause?: string;
  leftover_pids?: number[];
  pinned?: boolean;
}

/** Running, or ended with children that still are. */
export function isAlive(run: ListedRun): boolean {
  return run.status === "RUNNING" || Boolean(run.leftover_pids?.length);
}

/** A stop counts only if Porthole decided it. */
export function hasFailed({ status, end_reason, stop_cause }: ListedRun): boolean {
  return (
    (status === "FAILED" || status === "TIMED_OUT") && (end_reason !== "stopped" || stop_cause !== undefined)
  );
}

export function matchesFilter(run: ListedRun, { include_terminated, only, query }: RunFilter): boolean {
  if (only === "pinned" && !run.pinned) return false;
  if (only && only !== "pinned" && run.status === "RUNNING") return false;
  if (only === "failed" && !hasFailed(run)) return false;
  if (!only && !include_terminated && !isAlive(run)) return false;
  return hasWords(run, query ?? "");
}

export function hasWords(run: ListedRun, query: string): boolean {
  const fields = [run.name, run.command, run.working_directory, run.started_by.name, run.process_id];
  return containsWords(fields.join("\n"), query);
}
