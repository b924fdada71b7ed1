import type { Caller } from "../../kernel/caller";
import { PortholeError } from "../../kernel/errors";
import type { Launched, Launcher } from "./launcher";
import { DEFAULT_GRACE_SECONDS, type Processes } from "./processes";
import type { LaunchRequest } from "./requests";
import { authorOf } from "./run-state";
import type { TrackedRun } from "./tracked-run";
import { workingDirectory } from "./working-directory";

/** Replaces a run with a new one of the same command, or has the run's manager do so. */
export class Restarter {
  readonly #restarts = new Map<string, Promise<Launched>>();

  constructor(
    private readonly processes: Processes,
    private readonly launcher: Launcher,
  ) {}

  /** Restarts that arrive together share one new run. */
  restart(run: TrackedRun, caller: Caller): Promise<Launched> {
    const restart =
      this.#restarts.get(run.id) ??
      this.#stopAndLaunch(run, caller).finally(() => this.#restarts.delete(run.id));
    this.#restarts.set(run.id, restart);
    return restart;
  }

  async #stopAndLaunch(run: TrackedRun, caller: Caller): Promise<Launched> {
    const { command, directory, terminal, cols, rows, label } = run.state;
    const manager = this.processes.managerOf(run);
    // A plain run whose supervision is over is launched anew, with its policy.
    const isManaged = !label.policy || (await this.processes.standInFor(run)) !== undefined;
    if (manager && label.managedBy && isManaged)
      return { run: await manager.restart(label.managedBy, caller), reused: false };

    if (label.shownCommand !== undefined) {
      const message = `Its command is partly hidden, so only the ${label.managedBy?.type} that started it can do so again.`;
      throw new PortholeError("conflict", message);
    }

    // Checked first, so that a run is not stopped only to find that it cannot start again.
    await workingDirectory(directory);
    const outcome = await this.processes.stop(
      run,
      { force: false, graceSeconds: DEFAULT_GRACE_SECONDS },
      caller,
    );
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
      policy: label.policy,
      cols,
      rows,
    };
    // A later run that holds the name is left alone: the caller was cleared to stop only this one.
    return this.launcher.launch(request, { caller, project: label.project, authorId: authorOf(label) });
  }
}
