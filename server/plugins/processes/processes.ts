import { explainTrouble } from "../../../shared/trouble";
import type { Caller } from "../../kernel/caller";
import { PortholeError } from "../../kernel/errors";
import { newId } from "../../kernel/ids";
import type { TerminalSize } from "../../output/format";
import type { ScreenCapture, ScreenFormat } from "../../output/screen";
import { RunnerRefusal } from "../../runner/client";
import { DEFAULT_GRACE_MS, type LaunchSpec, type Result, type StopRequest } from "../../runner/protocol";
import { MEGABYTE } from "../../store/config";
import type { ConfigFile } from "../../store/config-file";
import { Census } from "./census";
import { environmentFor } from "./environment";
import { loginEnvironmentIn } from "./login/login-environment";
import type { RunManager } from "./managers";
import type { ListRequest, RunPage, RunRange } from "./run-listing";
import { authorOf, type RunLabel } from "./run-state";
import type { RunStore } from "./run-store";
import type { RunTracker } from "./run-tracker";
import type { ActionOutcome, ManagedBy } from "./schemas";
import type { TrackedRun } from "./tracked-run";
import { workingDirectory } from "./working-directory";

export const DEFAULT_GRACE_SECONDS = DEFAULT_GRACE_MS / 1000;

export interface LaunchRequest extends TerminalSize {
  command: string;
  working_directory?: string;
  environment?: Record<string, string>;
  timeout_seconds: number;
  /** 0 means none. */
  memory_limit_mb?: number;
  show_in_terminal: boolean;
  name?: string;
  reader?: LaunchSpec["reader"];
}

export interface Launched {
  run: TrackedRun;
  reused: boolean;
}

export type Starter = Pick<Caller, "user_id" | "name" | "kind" | "credential_id">;

/** What a manager keeps of a caller, to start runs in their name later. */
export function starterOf({ user_id, name, kind, credential_id }: Caller): Starter {
  return { user_id, name, kind, credential_id };
}

interface Origin {
  caller: Starter;
  project: string;
  authorId?: RunLabel["authorId"];
  signal?: AbortSignal;
}

export interface Management {
  /** Chosen and stored by the manager first, so that after a crash it can tell whether the run started. */
  id: string;
  managedBy: ManagedBy;
  shownCommand?: string;
  shownDirectory?: string;
  /** How long an exit goes unreported, in case it was the start of the box going down. */
  exitReportDelayMs?: number;
}

export interface StopManner extends Pick<StopRequest, "cause" | "signal" | "leaderOnly"> {
  force: boolean;
  graceSeconds: number;
}

/** What can be done to processes. This is the API that dependent plugins get. */
export class Processes {
  readonly census = new Census(
    () => this.alive(),
    () => this.config.current.processes.spare,
  );
  /** For each name, the launch that the next one of that name must wait for. */
  readonly #namedLaunches = new Map<string, Promise<Launched>>();
  readonly #restarts = new Map<string, Promise<TrackedRun>>();

  constructor(
    private readonly tracker: RunTracker,
    private readonly store: RunStore,
    private readonly config: ConfigFile,
    private readonly managers: () => RunManager[],
  ) {}

  get(id: string): Promise<TrackedRun> {
    return this.tracker.get(id);
  }

  /** A page of runs, newest first. */
  list(request: ListRequest): Promise<RunPage> {
    return this.store.listing.list(request);
  }

  /** The runs that may have output on disk, newest first, a batch at a time. */
  idsWithOutput(range: RunRange, batchSize: number): AsyncGenerator<string[]> {
    return this.store.listing.idsWithOutput(range, batchSize);
  }

  /** A run that is not yet settled, without a wait. */
  live(id: string): TrackedRun | undefined {
    return this.tracker.find(id);
  }

  /** The runs that are going, or whose children still are. */
  alive(): TrackedRun[] {
    return this.tracker.live().filter(({ state }) => !state.end || state.leftoverPids.length > 0);
  }

  /** The run that holds a name in a project. */
  runningAs(name: string | undefined, project: string): TrackedRun | undefined {
    if (name === undefined) return undefined;
    return this.tracker
      .live()
      .find(({ state: { end, label } }) => !end && label.name === name && label.project === project);
  }

  async launch(request: LaunchRequest, origin: Origin): Promise<Launched> {
    if (request.name === undefined) return { run: await this.#start(request, origin), reused: false };

    const key = JSON.stringify([origin.project, request.name]);
    const attempt = (): Promise<Launched> => this.#reuseOrStart(request, origin);
    const launch = this.#namedLaunches.get(key)?.then(attempt, attempt) ?? attempt();
    this.#namedLaunches.set(key, launch);
    try {
      return await launch;
    } finally {
      if (this.#namedLaunches.get(key) === launch) this.#namedLaunches.delete(key);
    }
  }

  /** Never reuses a run, since the manager keeps its own from being doubled. */
  launchManaged(request: LaunchRequest, origin: Origin, management: Management): Promise<TrackedRun> {
    return this.#start(request, origin, management);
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

  /** As `stop`, but a supervised run that has ended by itself is not replaced either. */
  async stopForGood(run: TrackedRun, manner: StopManner, caller: Caller): Promise<ActionOutcome> {
    const {
      end,
      label: { managedBy },
    } = run.state;
    const outcome = await this.stop(run, manner, caller);
    if (!managedBy || !run.state.end || (outcome.success && !end)) return outcome;
    const wasDue = await this.#managerOf(run)?.cancelRestart(managedBy, run.id, caller);
    return wasDue && run.state.leftoverPids.length === 0 ? { success: true } : outcome;
  }

  /** Restarts that arrive together share one new run. */
  restart(run: TrackedRun, caller: Caller): Promise<TrackedRun> {
    const restart =
      this.#restarts.get(run.id) ??
      this.#stopAndLaunch(run, caller).finally(() => this.#restarts.delete(run.id));
    this.#restarts.set(run.id, restart);
    return restart;
  }

  async write(run: TrackedRun, bytes: Buffer, close: boolean): Promise<ActionOutcome> {
    if (run.state.end) return alreadyEnded(run);
    try {
      await this.tracker.runner.request("write", { id: run.id, data: bytes.toString("base64"), close });
      return { success: true };
    } catch (error) {
      if (error instanceof RunnerRefusal) return { success: false, error_message: error.message };
      throw error;
    }
  }

  /** The short way for a key, whose refusal comes later if at all. False if it has to go by `write`. */
  type(run: TrackedRun, key: Buffer, onRefusal: (message: string) => void): boolean {
    run.onKeyRefused = onRefusal;
    return this.tracker.runner.type(run.id, key);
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

  async shutDown(by: Caller): Promise<Result<"shutDown">> {
    const alive = this.alive();
    await Promise.allSettled(this.managers().map((manager) => manager.stopAll(by)));
    const request = { force: false, graceMs: DEFAULT_GRACE_MS, by: by.name };
    const { stopped, survivors } = await this.tracker.runner.shutDown(request);
    await this.tracker.stored();
    return { stopped: Math.max(stopped, alive.length), survivors };
  }

  async #reuseOrStart(request: LaunchRequest, origin: Origin): Promise<Launched> {
    const holder = this.runningAs(request.name, origin.project);
    if (holder?.state.stopping) await holder.ended();
    if (!holder || holder.state.end) return { run: await this.#start(request, origin), reused: false };
    if (holder.info.command === request.command) return { run: holder, reused: true };

    const { name, kind } = holder.state.label.startedBy;
    throw new PortholeError(
      "conflict",
      `"${request.name}" is already running with a different command, as process ${holder.id}, started by ` +
        `${name} (${kind}). Use that one, stop it first, or choose another name.`,
    );
  }

  async #start(
    request: LaunchRequest,
    { caller, project, authorId, signal }: Origin,
    management?: Management,
  ): Promise<TrackedRun> {
    const { command, name, cols, rows, show_in_terminal: terminal, environment = {} } = request;
    const directory = await workingDirectory(project, request.working_directory);
    const { variables: profile, warning } = await loginEnvironmentIn(directory);
    // The call may have been taken back while it waited for the shell, or for its name.
    signal?.throwIfAborted();
    const timeoutMs = Math.ceil(request.timeout_seconds * 1000);
    const startedBy = { user_id: caller.user_id, name: caller.name, kind: caller.kind };
    const label: RunLabel = {
      project,
      name,
      environment,
      timeoutMs,
      memoryLimitMb: request.memory_limit_mb || undefined,
      startedBy,
      credentialId: caller.credential_id,
      authorId,
      warning,
      managedBy: management?.managedBy,
      shownCommand: management?.shownCommand,
      shownDirectory: management?.shownDirectory,
    };

    const { retention, processes } = this.config.current;
    const id = management?.id ?? newId();
    try {
      await this.tracker.runner.request("launch", {
        id,
        command,
        directory,
        environment: environmentFor(
          { directory, terminal, byAgent: caller.kind === "agent", profile },
          environment,
        ),
        terminal,
        cols,
        rows,
        timeoutMs,
        logLimitBytes: Math.min(retention.run_mb, retention.total_mb) * MEGABYTE,
        memoryLimitMb: label.memoryLimitMb,
        reader: request.reader,
        exitDoubtMs: management?.exitReportDelayMs,
        spare: processes.spare,
        label,
      });
    } catch (error) {
      if (!(error instanceof RunnerRefusal)) throw error;
      const cause = explainTrouble(error.message) ?? error.message;
      throw new PortholeError("unavailable", `The process could not be started: ${cause}`);
    }
    await this.tracker.stored();
    return this.tracker.get(id);
  }

  #managerOf({ state: { label } }: TrackedRun): RunManager | undefined {
    return this.managers().find(({ type }) => type === label.managedBy?.type);
  }

  async #stopAndLaunch(run: TrackedRun, caller: Caller): Promise<TrackedRun> {
    const { command, directory, terminal, cols, rows, label } = run.state;
    const manager = this.#managerOf(run);
    if (manager && label.managedBy) return manager.restart(label.managedBy, caller);

    if (label.shownCommand !== undefined) {
      const message = `Its command is partly hidden, so only the ${label.managedBy?.type} that started it can do so again.`;
      throw new PortholeError("conflict", message);
    }

    // Checked first, so that a run is not stopped only to find that it cannot start again.
    await workingDirectory(directory);
    const outcome = await this.stop(run, { force: false, graceSeconds: DEFAULT_GRACE_SECONDS }, caller);
    if (!run.state.end || run.state.leftoverPids.length > 0) {
      throw new PortholeError("conflict", `The run was not restarted. ${outcome.error_message ?? ""}`);
    }

    const request: LaunchRequest = {
      command,
      working_directory: directory,
      environment: label.environment,
      timeout_seconds: label.timeoutMs / 1000,
      memory_limit_mb: label.memoryLimitMb,
      show_in_terminal: terminal,
      name: label.name,
      cols,
      rows,
    };
    return (await this.launch(request, { caller, project: label.project, authorId: authorOf(label) })).run;
  }
}

function alreadyEnded({ info }: TrackedRun): ActionOutcome {
  const code = info.exit_code === undefined ? info.signal : `exit code ${info.exit_code}`;
  const how = [info.status, info.end_reason, code].filter(Boolean).join(", ");
  return { success: false, error_message: `The process has already ended (${how}).` };
}
