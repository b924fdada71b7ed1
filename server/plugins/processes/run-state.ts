import { hasFailed } from "../../../shared/run-filter";
import { causeFor, commandFor } from "../../access/masking";
import type { Caller, CallerKind } from "../../kernel/caller";
import type { RunEnd, RunRecord } from "../../runner/protocol";
import type { RunRow } from "../../store/database";
import { erasableJson } from "../../store/erasable";
import { explainRecordingError } from "./runner-trouble";
import type { Actor, ManagedBy, ProcessInfo, ProcessStatus, RunPolicy, Supervision } from "./schemas";

/** The server's facts about a run. The runner's journal keeps them, so fields may only be added. */
export interface RunLabel {
  project: string;
  /** As they were at its launch. */
  projectName?: string;
  branch?: string;
  name?: string;
  /** The variables that the launch added. */
  environment: Record<string, string>;
  timeoutMs: number;
  memoryLimitMb?: number;
  startedBy: Actor;
  credentialId: string;
  /** For a restart, the credential that first gave the command. */
  authorId?: string;
  /** Why it lacks the login environment. */
  warning?: string;
  managedBy?: ManagedBy;
  policy?: RunPolicy;
  /** Served and stored in place of a command that has had secrets filled in. */
  shownCommand?: string;
  /** The same for its directory. */
  shownDirectory?: string;
}

export interface RunState extends RunRecord {
  label: RunLabel;
  pinned?: boolean;
  supervision?: Supervision;
}

export type RunColumns = Omit<RunRow, "sequence" | "diskBytes" | "rowBytes" | "pinTime">;

export function toInfo(state: RunState): ProcessInfo {
  const { end, label, leftoverPids, recordingError } = state;
  return {
    process_id: state.id,
    command: label.shownCommand ?? state.command,
    working_directory: label.shownDirectory ?? state.directory,
    project: label.project === state.directory ? undefined : label.project,
    project_name: label.projectName,
    branch: label.branch,
    status: statusOf(end),
    exit_code: end?.exitCode,
    start_time: state.startTime,
    end_time: end?.time,
    pid: state.pid,
    name: label.name,
    started_by: label.startedBy,
    stopping: state.stopping,
    end_reason: end?.reason,
    signal: end?.signal,
    show_in_terminal: state.terminal,
    stdin_closed: end ? undefined : state.inputClosed,
    forced: end?.forced,
    stopped_by: end?.stoppedBy,
    leftover_pids: end && leftoverPids.length > 0 ? leftoverPids : undefined,
    stop_cause:
      end?.reason === "timed_out"
        ? `It reached its lifetime limit of ${label.timeoutMs / 1000} s.`
        : end?.stopCause,
    managed_by: label.managedBy,
    timeout_seconds: label.timeoutMs / 1000 || undefined,
    memory_limit_mb: label.memoryLimitMb,
    pinned: state.pinned || undefined,
    recording_error: recordingError && explainRecordingError(recordingError),
    warning: label.warning,
    restart: label.policy?.restart,
    watch: label.policy?.watch.length ? label.policy.watch : undefined,
    supervision: state.supervision,
  };
}

/** The run as one caller is shown it. */
export function infoFor(caller: Caller, state: RunState): ProcessInfo {
  const info = toInfo(state);
  return {
    ...info,
    command: commandFor(caller, info.command, authorOf(state.label)),
    stop_cause: info.stop_cause && causeFor(caller, info.stop_cause),
  };
}

export function authorOf({ authorId, credentialId }: RunLabel): string {
  return authorId ?? credentialId;
}

function statusOf(end: RunEnd | undefined): ProcessStatus {
  if (!end) return "RUNNING";
  if (end.reason === "timed_out") return "TIMED_OUT";
  return end.reason === "exited" && end.exitCode === 0 ? "COMPLETED" : "FAILED";
}

export function toColumns(state: RunState): RunColumns {
  const { id, command, directory, terminal, cols, rows, pid, stopping, end, label } = state;
  return {
    id,
    command: label.shownCommand ?? command,
    isRedacted: label.shownCommand !== undefined,
    directory: label.shownDirectory ?? directory,
    terminal,
    cols,
    rows,
    pid,
    stopping,
    project: label.project,
    projectName: label.projectName ?? null,
    branch: label.branch ?? null,
    name: label.name ?? null,
    environment: erasableJson(label.environment),
    timeoutMs: BigInt(label.timeoutMs),
    memoryLimitMb: label.memoryLimitMb ?? null,
    starterId: label.startedBy.user_id,
    starterName: label.startedBy.name,
    starterKind: label.startedBy.kind,
    credentialId: label.credentialId,
    authorId: label.authorId ?? null,
    warning: label.warning ?? null,
    policy: label.policy ? JSON.stringify(label.policy) : null,
    managerType: label.managedBy?.type ?? null,
    managerId: label.managedBy?.id ?? null,
    managerPart: label.managedBy?.part ?? null,
    startTime: BigInt(state.startTime),
    alive: !end || state.leftoverPids.length > 0,
    endTime: end ? BigInt(end.time) : null,
    endReason: end?.reason ?? null,
    exitCode: end?.exitCode ?? null,
    signal: end?.signal ?? null,
    forced: end?.forced ?? null,
    stoppedBy: end?.stoppedBy ?? null,
    stopCause: end?.stopCause ?? null,
    leftoverPids: JSON.stringify(state.leftoverPids),
    outputEnd: BigInt(state.outputEnd),
    recordingError: state.recordingError ?? null,
    failed: hasFailed(toInfo(state)),
  };
}

export function fromColumns(row: RunRow): RunState {
  const { id, command, directory, terminal, cols, rows, pid, stopping } = row;
  const end: RunEnd = {
    time: Number(row.endTime),
    reason: row.endReason as RunEnd["reason"],
    exitCode: row.exitCode ?? undefined,
    signal: row.signal ?? undefined,
    forced: row.forced ?? undefined,
    stoppedBy: row.stoppedBy ?? undefined,
    stopCause: row.stopCause ?? undefined,
  };
  return {
    id,
    command,
    directory,
    terminal,
    cols,
    rows,
    pid,
    stopping,
    label: {
      project: row.project,
      projectName: row.projectName ?? undefined,
      branch: row.branch ?? undefined,
      name: row.name ?? undefined,
      environment: JSON.parse(row.environment) as Record<string, string>,
      timeoutMs: Number(row.timeoutMs),
      memoryLimitMb: row.memoryLimitMb ?? undefined,
      startedBy: { user_id: row.starterId, name: row.starterName, kind: row.starterKind as CallerKind },
      credentialId: row.credentialId,
      authorId: row.authorId ?? undefined,
      warning: row.warning ?? undefined,
      managedBy: row.managerType
        ? { type: row.managerType, id: row.managerId ?? "", part: row.managerPart ?? "" }
        : undefined,
      policy: row.policy ? (JSON.parse(row.policy) as RunPolicy) : undefined,
      shownCommand: row.isRedacted ? command : undefined,
    },
    startTime: Number(row.startTime),
    end: row.endTime === null ? undefined : end,
    leftoverPids: JSON.parse(row.leftoverPids) as number[],
    outputEnd: Number(row.outputEnd),
    recordingError: row.recordingError ?? undefined,
    outputClosed: !row.alive,
    settled: !row.alive,
    pinned: row.pinTime !== null,
  };
}
