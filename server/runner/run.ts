import { setTimeout as delay } from "node:timers/promises";
import pTimeout from "p-timeout";
import { LogReader } from "../output/log-reader";
import { isAlive, type ProcessIdentity, processTable } from "../system/process-table";
import { Sweep } from "../system/sweep";
import { findMembers, type TreeRoot } from "../system/tree";
import { Capture } from "./capture";
import type { ExitStatus } from "./child";
import type { JournalEntry } from "./journal";
import { MemoryWatch } from "./memory-watch";
import {
  DEFAULT_GRACE_MS,
  endTimeOf,
  type LaunchSpec,
  type RunEnd,
  type RunRecord,
  type StopRequest,
  type StopResult,
} from "./protocol";

// After the leader exits, a child such as `tee` may still be passing on its last output.
const LAST_OUTPUT_MS = 250;
// Runs that end within one such interval share a look at the process table.
const LEFTOVER_SEARCH_MS = 100;
const LEFTOVER_POLL_MS = 1000;

const bootId = processTable.bootId();
const memoryWatch = new MemoryWatch();
let nextSearch: Promise<void> | undefined;

export type StopReason = Extract<RunEnd["reason"], "stopped" | "timed_out" | "lost">;

export interface RunObserver {
  onChange: (run: Run) => void;
  onProgress: (run: Run) => void;
}

/** One run's life: running, perhaps stopping, ended, and settled once nothing of it is left. */
export class Run {
  capture?: Capture;
  #root: TreeRoot;
  #exit?: ExitStatus;
  #members: readonly ProcessIdentity[] = [];
  #stop?: { sweep: Sweep; done: Promise<StopResult> };
  /** Why the run is ending, when a stop rather than the leader decided it. */
  #pendingEnd?: Omit<RunEnd, "time">;
  #exitReportDelayMs = 0;
  #searched = false;
  #poll?: NodeJS.Timeout;
  #timeout?: NodeJS.Timeout;
  #endMemoryWatch?: () => void;
  #lastRecordingError?: string;
  readonly #exited = milestone();
  readonly #outputClosed = milestone();

  private constructor(
    private readonly state: JournalEntry,
    private readonly observer: RunObserver,
  ) {
    const { record, leaderStart, spare } = state;
    this.#root = {
      runId: record.id,
      leader: { pid: record.pid, start: leaderStart },
      trustSession: false,
      spare,
    };
  }

  static launch(entry: JournalEntry, spec: LaunchSpec, logDirectory: string, observer: RunObserver): Run {
    const capture = new Capture(spec, logDirectory, {
      onProgress: () => observer.onProgress(run),
      onTrouble: (error) => run.#onRecordingTrouble(error),
      onExit: (status) => void run.#onExit(status),
      onOutputClosed: () => run.#onOutputClosed(),
    });
    const pid = capture.start();

    const leaderStart = processTable.find(pid)?.start ?? "";
    const record = { ...entry.record, pid };
    const run: Run = new Run({ ...entry, record, leaderStart }, observer);
    run.capture = capture;
    run.#root.trustSession = true;
    run.#exitReportDelayMs = spec.exitDoubtMs ?? 0;
    run.#watchMemory();
    if (spec.timeoutMs > 0) {
      const request = { force: false, graceMs: DEFAULT_GRACE_MS };
      run.#timeout = setTimeout(() => void run.stop(request, "timed_out"), spec.timeoutMs);
    }
    return run;
  }

  /** Takes over a run from a runner that has gone. Its output cannot be, but its processes can be stopped. */
  static async recover(entry: JournalEntry, logDirectory: string, observer: RunObserver): Promise<Run> {
    const run = new Run(entry, observer);
    const { record } = entry;
    run.#exited.reach();
    run.#outputClosed.reach();
    if (record.settled) return run;

    record.outputEnd = new LogReader(logDirectory, { end: record.outputEnd, closed: true }).end;
    record.outputClosed = true;
    record.stopping = false;
    record.end ??= { time: endTimeOf(record), reason: "lost" };
    if (entry.bootId === bootId) await run.#trackLeftovers();
    else Object.assign(record, { leftoverPids: [], settled: true });
    if (!record.settled) run.#watchMemory();
    return run;
  }

  get entry(): JournalEntry {
    const { record } = this.state;
    if (this.capture) Object.assign(record, this.capture.log.size, { outputEnd: this.capture.log.end });
    return this.state;
  }

  get record(): RunRecord {
    return this.entry.record;
  }

  write(bytes: Buffer, close: boolean): void {
    this.capture?.write(bytes, close);
    if (close && !this.record.terminal) this.#update({ inputClosed: true });
  }

  /** Resolves once every process of the run is gone and its end has been reported. */
  async stop(request: StopRequest, reason: StopReason): Promise<StopResult> {
    const { force, graceMs, by, cause } = request;
    // A box that is going down signals the run too, which may then exit as if its work were done.
    const isExitUnreported = !this.#exit || (this.#exitReportDelayMs > 0 && !this.record.end);
    if (reason === "lost" && isExitUnreported) this.#pendingEnd ??= { reason };
    const members = this.record.settled ? [] : await findMembers(this.#root, this.#members);
    if (this.#stop) {
      this.#stop.sweep.hurry(force ? 0 : graceMs);
      return this.#stop.done;
    }
    if (members.length === 0) {
      await this.#exited.reached;
      await this.#reportEnd();
      return { stopped: false, survivors: [] };
    }

    const sweep = new Sweep(this.#root, members, force ? 0 : graceMs, request);
    // A leader that had already exited by itself keeps that as its end.
    const end = this.#exit || this.record.end ? undefined : { reason, stoppedBy: by, stopCause: cause };
    this.#stop = { sweep, done: this.#finishStop(sweep, end) };
    this.#update({ stopping: true });
    return this.#stop.done;
  }

  #watchMemory(): void {
    const { memoryLimitMb: limitMb } = this.state;
    if (!limitMb) return;
    this.#endMemoryWatch = memoryWatch.add({
      limitMb,
      members: async () => (this.#stop ? [] : findMembers(this.#root, this.#members)),
      stop: (cause) => void this.stop({ force: false, graceMs: DEFAULT_GRACE_MS, cause }, "stopped"),
    });
  }

  #onRecordingTrouble(error: Error | undefined): void {
    this.#lastRecordingError = error?.message ?? this.#lastRecordingError;
    this.#update({ recordingError: this.record.end ? this.#lastRecordingError : error?.message });
  }

  async #finishStop(sweep: Sweep, end?: Omit<RunEnd, "time">): Promise<StopResult> {
    const survivors = await sweep.done;
    if (end) this.#pendingEnd = { ...end, forced: sweep.forced };
    if (!survivors.includes(this.record.pid)) {
      await this.#exited.reached;
      await this.#reportEnd();
    }
    this.#stop = undefined;
    this.record.stopping = false;
    if (this.record.end) await this.#trackLeftovers();
    if (!this.record.settled) this.#update({});
    return { stopped: true, survivors };
  }

  async #onExit(status: ExitStatus): Promise<void> {
    this.#exit = status;
    this.#exited.reach();
    // A stop reports the end itself, when the rest of the tree has gone too.
    if (this.#stop) return;

    nextSearch ??= delay(LEFTOVER_SEARCH_MS).then(() => (nextSearch = undefined));
    const search = nextSearch.then(() => this.#trackLeftovers());
    await this.#reportEnd();
    await search;
    this.#settleIfDone();
  }

  async #reportEnd(): Promise<void> {
    const time = endTimeOf(this.record);
    // What ends as soon as it has started was not ended from outside, and its restart should not be held up.
    const delayMs = this.#pendingEnd ? 0 : Math.min(this.#exitReportDelayMs, time - this.record.startTime);
    if (delayMs > 0) await delay(delayMs);
    await pTimeout(this.#outputClosed.reached, {
      milliseconds: Math.max(1, LAST_OUTPUT_MS - delayMs),
      message: false,
    });
    if (this.record.end) return;
    const reason = this.#exit?.signal ? "signaled" : "exited";
    const end: RunEnd = { time, reason, ...this.#exit, ...this.#pendingEnd };
    this.#update({ end, stopping: false, recordingError: this.#lastRecordingError });
  }

  #onOutputClosed(): void {
    this.#outputClosed.reach();
    this.record.outputClosed = true;
    if (this.record.end) this.#update({});
    this.#settleIfDone();
  }

  /** Looks for processes that outlived the leader, and again whenever one of them ends. */
  async #trackLeftovers(): Promise<void> {
    this.#members = await findMembers(this.#root, this.#members);
    this.#searched = true;
    clearInterval(this.#poll);
    if (this.#members.length > 0) {
      this.#poll = setInterval(() => {
        if (!this.#members.every(isAlive)) void this.#trackLeftovers();
      }, LEFTOVER_POLL_MS);
    } else {
      this.#root.trustSession = false;
    }

    const leftoverPids = this.#members.map(({ pid }) => pid);
    if (leftoverPids.join() !== this.record.leftoverPids.join()) this.#update({ leftoverPids });
    this.#settleIfDone();
  }

  /** A spared daemon may hold the output open after the run's own processes have gone. It is still recorded. */
  #settleIfDone(): void {
    const { end, outputClosed, settled } = this.record;
    const nothingLeft = this.#searched && this.#members.length === 0 && !this.#stop;
    if (!end || !outputClosed || !nothingLeft || settled) return;
    // Until now the deadline held for the children that outlived the leader.
    clearTimeout(this.#timeout);
    this.#endMemoryWatch?.();
    this.#update({ settled: true });
  }

  #update(changes: Partial<RunRecord>): void {
    Object.assign(this.record, changes);
    this.observer.onChange(this);
  }
}

/** A run as it stands before its process exists. */
export function intendedRun(spec: LaunchSpec): JournalEntry {
  const { id, command, directory, terminal, label, cols, rows, spare, reader, memoryLimitMb } = spec;
  const record: RunRecord = {
    id,
    command,
    directory,
    terminal,
    label,
    cols,
    rows,
    reader,
    pid: 0,
    startTime: Date.now(),
    outputEnd: 0,
    stopping: false,
    leftoverPids: [],
    outputClosed: false,
    settled: false,
  };
  return { record, bootId, leaderStart: "", spare, memoryLimitMb };
}

function milestone(): { reached: Promise<void>; reach: () => void } {
  let reach = (): void => {};
  const reached = new Promise<void>((resolve) => (reach = resolve));
  return { reached, reach };
}
