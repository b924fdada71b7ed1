import pLimit, { type LimitFunction } from "p-limit";
import { MEGABYTE } from "../../../shared/sizes";
import { PortholeError } from "../../kernel/errors";
import { newId } from "../../kernel/ids";
import { RunnerRefusal } from "../../runner/client";
import type { ConfigFile } from "../../store/config-file";
import { realOrSame } from "../../system/paths";
import { projectLabelOf } from "../../system/project";
import { directoryProblem } from "../../system/start-failure";
import { environmentFor } from "./environment";
import { loginEnvironmentIn } from "./login/login-environment";
import type { RunSupervisor } from "./managers";
import type { LaunchRequest, Origin, Starter } from "./requests";
import type { RunLabel } from "./run-state";
import type { RunTracker } from "./run-tracker";
import { explainRunnerError } from "./runner-trouble";
import type { ManagedBy } from "./schemas";
import { processSettings } from "./settings";
import type { TrackedRun } from "./tracked-run";
import { workingDirectory } from "./working-directory";

export interface Launched {
  run: TrackedRun;
  reused: boolean;
  /** The name's holder was between two runs, and its next one was started for this launch. */
  ranAgain?: boolean;
}

/** What a manager keeps of a caller, to start runs in their name later. */
export function starterOf({ user_id, name, kind, credential_id }: Starter): Starter {
  return { user_id, name, kind, credential_id };
}

export interface Management {
  /** Chosen and stored by the manager first, so that after a crash it can tell whether the run started. */
  id: string;
  managedBy: ManagedBy;
  shownCommand?: string;
  shownDirectory?: string;
  /** The folder whose project and branch it shows, if that is not its working directory. */
  belongsTo?: string;
  /** How long an exit goes unreported, in case it was the start of the box going down. */
  exitReportDelayMs?: number;
}

/** Starts runs, and keeps each name in a project to one live run. */
export class Launcher {
  /** Launches of one name take turns. */
  readonly #turns = new Map<string, LimitFunction>();

  constructor(
    private readonly tracker: RunTracker,
    private readonly config: ConfigFile,
    private readonly supervisor: () => RunSupervisor | undefined,
  ) {}

  /** The run that holds a name in a project. */
  runningAs(name: string | undefined, project: string): TrackedRun | undefined {
    if (name === undefined) return undefined;
    return this.tracker
      .live()
      .find(({ state: { end, label } }) => !end && label.name === name && label.project === project);
  }

  async launch(request: LaunchRequest, origin: Origin): Promise<Launched> {
    if (request.name === undefined) return this.#launchNew(request, origin);

    const key = JSON.stringify([origin.project, request.name]);
    const inTurn = this.#turns.get(key) ?? pLimit(1);
    this.#turns.set(key, inTurn);
    return inTurn(() =>
      this.#reuseOrStart(request, origin).finally(() => inTurn.pendingCount === 0 && this.#turns.delete(key)),
    );
  }

  /** Never reuses a run. */
  async start(
    request: LaunchRequest,
    { caller, project, authorId, signal }: Origin,
    management?: Management,
  ): Promise<TrackedRun> {
    const { command, name, cols, rows, show_in_terminal: terminal, environment = {} } = request;
    const directory = await workingDirectory(project, request.working_directory);
    const { variables: profile, warning } = await loginEnvironmentIn(directory);
    const { project_name, branch } = projectLabelOf(await realOrSame(management?.belongsTo ?? directory));
    // The call may have been taken back while it waited for the shell, or for its name.
    signal?.throwIfAborted();
    const timeoutMs = Math.ceil(request.timeout_seconds * 1000);
    const startedBy = { user_id: caller.user_id, name: caller.name, kind: caller.kind };
    const label: RunLabel = {
      project,
      projectName: project_name,
      branch,
      name,
      environment,
      timeoutMs,
      memoryLimitMb: request.memory_limit_mb || undefined,
      startedBy,
      credentialId: caller.credential_id,
      authorId,
      warning,
      managedBy: management?.managedBy,
      policy: request.policy,
      shownCommand: management?.shownCommand,
      shownDirectory: management?.shownDirectory,
    };

    const { retention, processes } = this.config.of(processSettings);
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
      // The directory may have gone while the login shell ran.
      const cause = directoryProblem(directory) ?? explainRunnerError(error.message);
      throw new PortholeError("unavailable", `The process could not be started: ${cause}`);
    }
    await this.tracker.stored();
    return this.tracker.get(id);
  }

  async #launchNew(request: LaunchRequest, origin: Origin): Promise<Launched> {
    if (!request.policy) return { run: await this.start(request, origin), reused: false };
    const supervisor = this.supervisor();
    if (supervisor) return { run: await supervisor.launch(request, origin), reused: false };
    throw new PortholeError("unavailable", "restart and watch need the stacks plugin, which is not running.");
  }

  async #reuseOrStart(request: LaunchRequest, origin: Origin): Promise<Launched> {
    const supervisor = this.supervisor();
    const running = this.runningAs(request.name, origin.project);
    if (running?.state.stopping) await running.ended();
    const holder =
      running && !running.state.end
        ? running
        : await supervisor?.runNamed(request.name ?? "", origin.project);
    if (!holder) return this.#launchNew(request, origin);
    if (holder.info.command === request.command) {
      const { end, label } = holder.state;
      const next = end && label.managedBy ? await supervisor?.runNow(label.managedBy) : undefined;
      return { run: next ?? holder, reused: true, ranAgain: next !== undefined };
    }

    const { name, kind } = holder.state.label.startedBy;
    throw new PortholeError(
      "conflict",
      `"${request.name}" is already running with a different command, as process ${holder.id}, started by ` +
        `${name} (${kind}). Use that one, stop it first, or choose another name.`,
    );
  }
}
