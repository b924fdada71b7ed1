import { MEGABYTE } from "../../../shared/sizes";
import type { Logger } from "../../kernel/logger";
import { DEFAULT_GRACE_MS } from "../../runner/protocol";
import { memoryOverrun } from "../../system/memory-overrun";
import type { Processes, TrackedRun } from "../processes/plugin";
import type { Snapshot, Tree } from "./snapshot";

/** Stops the runs that use more memory than they were launched with. While no server is up, the runner does. */
export class MemoryLimits {
  readonly #beingHandled = new Set<TrackedRun>();

  constructor(
    private readonly processes: Processes,
    private readonly log: Logger,
  ) {}

  enforce({ trees }: Snapshot): void {
    for (const [run, tree] of trees) {
      const limitMb = run.state.label.memoryLimitMb ?? Infinity;
      if (tree.memoryBytes <= limitMb * MEGABYTE || run.state.stopping || this.#beingHandled.has(run))
        continue;
      this.#beingHandled.add(run);
      void this.#stopIfOver(run, tree, limitMb)
        .catch((error: unknown) =>
          this.log.error({ err: error, process_id: run.id }, "Could not enforce a memory limit"),
        )
        .finally(() => this.#beingHandled.delete(run));
    }
  }

  async #stopIfOver(run: TrackedRun, tree: Tree, limitMb: number): Promise<void> {
    const cause = await memoryOverrun(
      tree.members.map(({ process }) => process),
      limitMb,
    );
    if (!cause) return;
    this.log.warn({ process_id: run.id, cause }, "Stopping a run at its memory limit");
    await this.processes.stop(run, { force: false, graceSeconds: DEFAULT_GRACE_MS / 1000, cause });
  }
}
