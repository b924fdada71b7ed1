import { PortholeError } from "../../../kernel/errors";
import type { PluginContext } from "../../../kernel/plugin";
import { type ProcessEvent, type Processes, type ProcessInfo, processesPlugin } from "../../processes/plugin";
import type { Services } from "../../services";
import type { Alerts } from "../alerts";
import { aboutRun } from "../links";
import type { Notes } from "../notes";
import { nameOfRun } from "../wording";

/** "Tell me when this run ends." */
export class WatchedRuns {
  readonly #processes: Processes;
  /** By run, the users who have asked. */
  readonly #watchers: Notes<string[]>;

  constructor(
    private readonly alerts: Alerts,
    context: PluginContext<Services>,
  ) {
    this.#processes = context.use(processesPlugin);
    this.#watchers = alerts.notes("watchers");
    context.subscribe<ProcessEvent>("process.changed", ({ data }) => void (data && this.#tellIfEnded(data)));
  }

  /** Tells of those that ended while the server was down. */
  async catchUp(): Promise<void> {
    for (const [id] of this.#watchers.entries()) {
      const run = await this.#processes.find(id);
      if (run) this.#tellIfEnded(run.info);
      else this.#watchers.set(id, undefined);
    }
  }

  watchedBy(userId: string): string[] {
    return this.#watchers.entries().flatMap(([id, userIds]) => (userIds.includes(userId) ? id : []));
  }

  async set(processId: string, userId: string, isWatched: boolean): Promise<void> {
    const run = await this.#processes.get(processId);
    if (isWatched && run.state.end) throw new PortholeError("conflict", "The run has already ended.");
    const others = this.#watchers.get(run.id)?.filter((id) => id !== userId) ?? [];
    const userIds = isWatched ? [...others, userId] : others;
    await this.#watchers.commit(run.id, userIds.length > 0 ? userIds : undefined);
    this.alerts.announce("alert.watches_changed");
  }

  #tellIfEnded(run: ProcessInfo): void {
    const { process_id: id, end_time: time } = run;
    const userIds = this.#watchers.get(id);
    if (!userIds || time === undefined) return;
    this.#watchers.set(id, undefined);
    const title = `${nameOfRun(run)} ${endingOf(run)}`;
    this.alerts.raise({ type: "run_ended", title, time, userIds, ...aboutRun(id) });
  }
}

function endingOf({ status, end_reason, exit_code }: ProcessInfo): string {
  if (status === "COMPLETED") return "has finished";
  if (end_reason === "exited") return `has ended with exit code ${exit_code}`;
  return end_reason === "stopped" || end_reason === "timed_out" ? "was stopped" : "was cut off";
}
