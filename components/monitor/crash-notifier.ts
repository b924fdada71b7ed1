import type { ManagedBy, ProcessInfo } from "@/server/plugins/processes/schemas";
import type { StackInfo } from "@/server/plugins/stacks/schemas";
import type { DashboardEvent } from "@/server/router";
import type { Client } from "../api/client";
import { HOST_NOW } from "../api/metrics-cache";
import { describeProject, stackTitle } from "@/shared/project-label";
import { hasFailed } from "@/shared/run-filter";
import { revealBidi } from "../ui/reveal";
import { type Notice, notify } from "./notification-setting";

/** A change to a run that ended longer ago than this is not its end. */
const NEWS_MS = 60_000;
/** Past this many crashes within NEWS_MS, one notification stands for the rest. */
const MAX_SEPARATE = 5;
const MAX_NAME_LENGTH = 60;

/** Raises a browser notification for each crash, and once for a crash loop. */
export class CrashNotifier {
  /** When each recent crash happened, by the run's id. */
  readonly #crashes = new Map<string, number>();
  /** The services that are in a crash loop, by the id of their stack or their plain run's manager. */
  readonly #loops = new Map<string, string[]>();

  constructor(private readonly client: Client) {}

  apply(events: DashboardEvent[]): void {
    for (const event of events) {
      if (event.type === "process.changed") this.#onRun(event.data);
      if (event.type === "stack.changed") this.#onStack(event.data);
      if (event.type === "stack.removed") this.#loops.delete(event.resource.id);
    }
  }

  #onRun(run: ProcessInfo): void {
    const { process_id: processId, end_time: endTime, managed_by: service } = run;
    if (service && run.supervision) this.#onSupervised(run, service);
    if (endTime === undefined || !isCrash(run) || this.#crashes.has(processId)) return;
    if (service && this.#loops.get(service.id)?.includes(service.part)) return;
    const { cache, tools } = this.client;
    const oldest =
      (cache.getQueryData(tools.host_get_metrics.queryKey(HOST_NOW))?.time ?? Date.now()) - NEWS_MS;
    if (endTime < oldest) return;
    for (const [id, time] of this.#crashes) if (time < oldest) this.#crashes.delete(id);
    this.#crashes.set(processId, endTime);

    const where = run.branch === undefined ? "" : ` in ${describeProject(run)}`;
    const name = revealBidi((run.name ?? run.command).slice(0, MAX_NAME_LENGTH) + where);
    const count = this.#crashes.size;
    this.#show(
      count > MAX_SEPARATE
        ? {
            tag: "crashes",
            title: `${count} runs crashed in the last minute`,
            body: `The latest is ${name}.`,
            processId,
          }
        : {
            tag: processId,
            title: `${name} ${run.stop_cause ? "was stopped" : "crashed"}`,
            body: causeOf(run),
            processId,
          },
    );
  }

  #onSupervised(
    { supervision, name, command, process_id: processId }: ProcessInfo,
    { id, part }: ManagedBy,
  ): void {
    if (!supervision?.crash_loop) return void this.#loops.delete(id);
    if (this.#loops.has(id)) return;
    this.#loops.set(id, [part]);
    const title = `${revealBidi(name ?? command).slice(0, MAX_NAME_LENGTH)} is in a crash loop`;
    this.#show({ tag: id, title, body: supervision.reason, processId });
  }

  #onStack(stack: StackInfo): void {
    const { stack_id: stackId, services } = stack;
    const looping = services.filter(({ crash_loop }) => crash_loop);
    for (const { name, reason, process_id: processId } of looping) {
      if (this.#loops.get(stackId)?.includes(name)) continue;
      this.#show({
        tag: `${stackId} ${name}`,
        title: `${name} in ${stackTitle(stack)} is in a crash loop`,
        body: reason,
        processId,
      });
    }
    this.#loops.set(
      stackId,
      looping.map(({ name }) => name),
    );
  }

  #show({ processId, ...notice }: Notice & { processId?: string }): void {
    notify(notice, () => processId && location.assign(this.client.urls.runPath(processId)));
  }
}

function isCrash(run: ProcessInfo): boolean {
  // An agent runs tests and searches all day, and reads their exit codes itself.
  const isAgentsErrand = run.started_by.kind === "agent" && run.name === undefined && !run.managed_by;
  const isEverydayEnd = run.end_reason === "exited" || run.end_reason === "timed_out";
  return hasFailed(run) && !(isAgentsErrand && isEverydayEnd);
}

function causeOf({ stop_cause, end_reason, signal, exit_code }: ProcessInfo): string {
  if (stop_cause) return stop_cause;
  if (end_reason === "lost") return "Its runner died or the box restarted.";
  return signal ? `It was ended by ${signal}.` : `It exited with code ${exit_code}.`;
}
