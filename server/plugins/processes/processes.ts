import type { Caller } from "../../kernel/caller";
import { unlessNotFound } from "../../kernel/errors";
import type { TerminalSize } from "../../output/format";
import type { ScreenCapture, ScreenFormat } from "../../output/screen";
import { RunnerRefusal } from "../../runner/client";
import { DEFAULT_GRACE_MS } from "../../runner/protocol";
import type { Census } from "./census";
import type { FailureMark, Failures } from "./failures";
import type { Launcher, Management } from "./launcher";
import { type RunManager, supervisorAmong } from "./managers";
import type { LaunchRequest, Origin, StopManner } from "./requests";
import type { ListRequest, RunListing, RunPage, RunRange } from "./run-listing";
import type { RunTracker } from "./run-tracker";
import type { ActionOutcome, Supervision } from "./schemas";
import type { TrackedRun } from "./tracked-run";

export const DEFAULT_GRACE_SECONDS = DEFAULT_GRACE_MS / 1000;

/** The API that dependent plugins get: finding runs, and acting on one. */
export class Processes {
  constructor(
    private readonly tracker: RunTracker,
    private readonly launcher: Launcher,
    private readonly listing: RunListing,
    readonly census: Census,
    readonly managers: () => RunManager[],
  ) {}

  /** Porthole's home, which has the runs' output. */
  get homeDirectory(): string {
    return this.tracker.home.root;
  }

  get(id: string): Promise<TrackedRun> {
    return this.tracker.get(id);
  }

  /** Undefined if it has been removed, or was never launched. */
  async find(id: string | undefined): Promise<TrackedRun | undefined> {
    return id === undefined ? undefined : this.get(id).catch(unlessNotFound);
  }

  isRunning(id: string): boolean {
    const run = this.live(id);
    return run !== undefined && !run.state.end;
  }

  /** It is running, or has left children that are. */
  hasProcesses(id: string): boolean {
    return this.live(id)?.state.settled === false;
  }

  /** A page of runs, newest first. */
  list(request: ListRequest): Promise<RunPage> {
    return this.listing.list(request);
  }

  /** The runs that may have output on disk, newest first, a batch at a time. */
  idsWithOutput(range: RunRange, batchSize: number): AsyncGenerator<string[]> {
    return this.listing.idsWithOutput(range, batchSize);
  }

  /** Gives each failed run once to a reader that keeps the mark. */
  failuresSince(mark: FailureMark | undefined): Promise<Failures> {
    return this.listing.failuresSince(mark);
  }

  /** A run that is not yet settled, without a wait. */
  live(id: string): TrackedRun | undefined {
    return this.tracker.find(id);
  }

  /** The runs that are going, or whose children still are. */
  alive(): TrackedRun[] {
    return this.tracker.alive();
  }

  /** Whether a run belongs to the whole team, whoever started it. */
  isCommon(run: TrackedRun): boolean {
    return this.managerOf(run)?.runsAreCommon ?? false;
  }

  managerOf({ state: { label } }: TrackedRun): RunManager | undefined {
    return this.managers().find(({ type }) => type === label.managedBy?.type);
  }

  /** For any run of a plain run that is still supervised, the latest, which a stop or a restart acts on. */
  async standInFor({ state: { label } }: TrackedRun): Promise<TrackedRun | undefined> {
    return label.policy && label.managedBy && supervisorAmong(this.managers())?.latestRun(label.managedBy);
  }

  /** The runs that have replaced a service's or a supervised one. */
  async successorsOf(run: TrackedRun): Promise<{ next?: string; latest?: string }> {
    return this.managerOf(run) ? this.listing.successorsOf(run.state) : {};
  }

  /** The newest run in the place of one that has ended: its supervisor's, its project's of the same name, or a restart. */
  async replacementOf(run: TrackedRun, caller: Caller): Promise<string | undefined> {
    const { end, label } = run.state;
    // A share link tells of no other run.
    if (!end || caller.scope) return undefined;
    const { latest } = await this.successorsOf(run);
    if (latest || this.isCommon(run)) return latest;
    if (label.name === undefined) return this.listing.latestRestartOf(run.id);
    const named = { name: label.name, project: label.project };
    const [newest] = (await this.list({ named, include_terminated: true, max_results: 1 })).processes;
    return newest?.process_id === run.id ? undefined : newest?.process_id;
  }

  showSupervision(runId: string, supervision: Supervision | undefined): void {
    this.tracker.showSupervision(runId, supervision);
  }

  /** Never reuses a run, since the manager keeps its own from being doubled. */
  launchManaged(request: LaunchRequest, origin: Origin, management: Management): Promise<TrackedRun> {
    return this.launcher.start(request, origin, management);
  }

  async stop(
    run: TrackedRun,
    { graceSeconds, ...manner }: StopManner,
    by?: Pick<Caller, "name">,
  ): Promise<ActionOutcome> {
    const request = { id: run.id, ...manner, graceMs: graceSeconds * 1000, by: by?.name };
    const { stopped, survivors } = await this.tracker.runner.request("stop", request);
    await this.tracker.stored();
    if (!stopped) return alreadyEnded(run);
    if (survivors.length === 0) return { success: true };
    const cause = "They may belong to another user, or be stuck in the kernel.";
    return {
      success: false,
      error_message: `SIGKILL did not end the pids ${survivors.join(", ")}. ${cause}`,
    };
  }

  async write(run: TrackedRun, bytes: Buffer, close: boolean): Promise<ActionOutcome> {
    if (run.state.end) return alreadyEnded(run);
    try {
      await this.tracker.runner.request("write", { id: run.id, data: bytes.toString("base64"), close });
      if (close) await this.tracker.stored();
      return { success: true };
    } catch (error) {
      if (error instanceof RunnerRefusal) return { success: false, error_message: error.message };
      throw error;
    }
  }

  /** The run's reader has all that comes before `offset`. */
  consume(run: TrackedRun, offset: number): Promise<void> {
    return this.tracker.readers.advance(run.id, offset);
  }

  async resize(run: TrackedRun, { cols, rows }: TerminalSize): Promise<void> {
    await this.tracker.runner.request("resize", { id: run.id, cols, rows });
  }

  async screen(run: TrackedRun, format: ScreenFormat): Promise<ScreenCapture> {
    const { terminal, end } = run.state;
    const live = terminal && !end && (await this.tracker.runner.request("capture", { id: run.id, format }));
    if (live) return live;
    const { replayScreen } = await import("../../output/replay");
    return replayScreen(run.log(), run.state, format);
  }
}

function alreadyEnded({ info }: TrackedRun): ActionOutcome {
  const code = info.exit_code === undefined ? info.signal : `exit code ${info.exit_code}`;
  const how = [info.status, info.end_reason, code].filter(Boolean).join(", ");
  return { success: false, error_message: `The process has already ended (${how}).` };
}
