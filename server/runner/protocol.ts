/**
 * What the server and the runner say to each other, as one JSON object a line on a unix socket.
 *
 * A runner outlives upgrades of the server, so within a version this may only gain optional fields.
 */
import { join } from "node:path";
import type { TerminalSize } from "../output/format";
import type { ScreenCapture, ScreenFormat } from "../output/screen";
import type { ProcessIdentity } from "../system/process-table";
import type { SignalChoice } from "../system/sweep";

export const PROTOCOL_VERSION = 1;
export const SOCKET_NAME = "runner.sock";
/** How long a stop waits before SIGKILL, unless it is told otherwise. */
export const DEFAULT_GRACE_MS = 5000;
export const INPUT_BACKLOG_FULL =
  "The process is not reading its input, and 16 MB are waiting. Try again later.";

export function runnerDirectory(home: string): string {
  return join(home, "runner");
}

export function outputDirectory(home: string, runId: string): string {
  return join(home, "output", runId);
}

export interface LaunchSpec extends TerminalSize {
  id: string;
  command: string;
  directory: string;
  /** The whole environment. It is not recorded. */
  environment: Record<string, string>;
  terminal: boolean;
  timeoutMs: number;
  logLimitBytes: number;
  memoryLimitMb?: number;
  /** A program on this box that must get all the output. While it lives, the run waits for it if need be. */
  reader?: ProcessIdentity;
  /**
   * The exit's report delay: how long the leader's exit goes unreported, in case it was the start of the box
   * going down. Version 1 fixes this name.
   */
  exitDoubtMs?: number;
  /** Shared daemons that a stop leaves alone. */
  spare: string[];
  /** The server's own facts about the run. The runner only keeps them. */
  label: unknown;
}

export interface RunEnd {
  time: number;
  reason: "exited" | "signaled" | "stopped" | "timed_out" | "lost";
  exitCode?: number;
  signal?: string;
  forced?: boolean;
  stoppedBy?: string;
  stopCause?: string;
}

export interface RunRecord extends TerminalSize {
  id: string;
  command: string;
  directory: string;
  terminal: boolean;
  label: unknown;
  /** 0 if the runner died while it was starting the process. */
  pid: number;
  startTime: number;
  reader?: ProcessIdentity;
  outputEnd: number;
  stopping: boolean;
  /** Its stdin is a pipe, and has been closed. A terminal takes more input after an end-of-file. */
  inputClosed?: boolean;
  /** Why the latest output could not be written, until some can be again. After the end, why any could not. */
  recordingError?: string;
  end?: RunEnd;
  /** Processes of the run that outlived its leader. */
  leftoverPids: number[];
  /** No more output will be recorded. */
  outputClosed: boolean;
  /** Nothing of the run is left, and this record will not change again. */
  settled: boolean;
}

/** Now, unless the clock has been set back to before the run's start. */
export function endTimeOf({ startTime }: RunRecord): number {
  return Math.max(startTime, Date.now());
}

export interface StopRequest extends SignalChoice {
  force: boolean;
  graceMs: number;
  by?: string;
  /** Why Porthole itself stops the run, such as a failed probe. A person's stop has none. */
  cause?: string;
}

export interface StopResult {
  /** False if nothing of the run was alive. */
  stopped: boolean;
  /** Pids that even SIGKILL did not end. */
  survivors: number[];
}

export interface Hello {
  protocol: number;
  /** Identifies the runner's code. */
  build: string;
  pid: number;
  runs: RunRecord[];
}

type ForRun<Fields = unknown> = { id: string } & Fields;

export interface Methods {
  hello: (request: object) => Hello;
  /** The run's record arrives as a notice before the reply. */
  launch: (spec: LaunchSpec) => void;
  /** `data` is base64. */
  write: (request: ForRun<{ data: string; close: boolean }>) => void;
  /** The run's reader has all that comes before `offset`. */
  consume: (request: ForRun<{ offset: number }>) => void;
  resize: (request: ForRun<TerminalSize>) => void;
  /** Null once the run has no terminal. */
  capture: (request: ForRun<{ format: ScreenFormat }>) => ScreenCapture | null;
  stop: (request: ForRun<StopRequest>) => StopResult;
  /** The server has stored a settled run, so the runner can drop it. */
  forget: (request: ForRun) => void;
  /** Exits if no run is alive, and says whether it will. */
  retire: (request: object) => boolean;
  /** Stops every run and exits. */
  shutDown: (request: StopRequest) => { stopped: number; survivors: number[] };
}

export type Method = keyof Methods;
export type Params<Name extends Method> = Parameters<Methods[Name]>[0];
export type Result<Name extends Method> = ReturnType<Methods[Name]>;

export interface Request {
  id: number;
  method: Method;
  params: unknown;
}

export type Notice =
  { type: "run"; run: RunRecord } | ({ type: "output"; id: string; end: number } & TerminalSize);

export type RunnerMessage = Notice | { type: "reply"; id: number; result?: unknown; error?: string };
