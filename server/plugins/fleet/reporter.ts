import type { Caller, Role } from "../../kernel/caller";
import { newId } from "../../kernel/ids";
import type { PluginContext } from "../../kernel/plugin";
import { VERSION } from "../../store/installation";
import { approvalsPlugin } from "../approvals/plugin";
import type { HostMetrics } from "../monitor/plugin";
import { type ProcessEvent, processesPlugin } from "../processes/plugin";
import type { Services } from "../services";
import type { StackInfo } from "../stacks/plugin";
import { type HostReport, MAX_FAILING_SERVICES, MAX_TEXT_LENGTH } from "./schemas";

const REPORTER: Caller = { user_id: "", name: "fleet", role: "viewer", kind: "agent", credential_id: "" };

/** Sums this box up. It asks as a viewer, since every viewer of the hub is shown the result. */
export class Reporter {
  #runsChangedTime = Date.now();

  constructor(
    private readonly context: PluginContext<Services>,
    private readonly maxRole: Role,
  ) {
    for (const topic of ["process.changed", "process.removed"] as const)
      context.subscribe<ProcessEvent>(topic, () => void (this.#runsChangedTime = Date.now()));
  }

  async report(): Promise<HostReport> {
    const metrics = (await this.#read("host_get_metrics", { max_processes: 0 })) as HostMetrics;
    const { stacks } = (await this.#read("stack_list", {})) as { stacks: StackInfo[] };
    const failing = stacks.flatMap(({ stack_id, name: stack, services }) =>
      services
        .filter(({ state, crash_loop }) => state === "failed" || crash_loop)
        .map(({ name }) => ({ stack_id, stack: shortened(stack), service: shortened(name) })),
    );
    const disks = metrics.disks.map(
      ({ used_bytes: used, free_bytes: free }) => used / Math.max(1, used + free),
    );
    return {
      version: VERSION,
      max_role: this.maxRole,
      cpu_percent: metrics.cpu_percent,
      memory_used_bytes: metrics.memory_used_bytes,
      memory_total_bytes: metrics.memory_total_bytes,
      disk_percent: disks.length > 0 ? Math.ceil(100 * Math.max(...disks)) : undefined,
      running_count: this.context.use(processesPlugin).alive().length,
      runs_changed_time: this.#runsChangedTime,
      waiting_approvals: this.context.use(approvalsPlugin).waitingCount,
      failing_count: failing.length,
      failing_services: failing.slice(0, MAX_FAILING_SERVICES),
    };
  }

  #read(tool: string, input: object): Promise<unknown> {
    return this.context.dispatcher.call(tool, input, {
      caller: REPORTER,
      door: "http",
      project: this.context.services.home.root,
      baseUrl: this.context.services.network.url,
      request_id: newId(),
      metadata: {},
      signal: new AbortController().signal,
    });
  }
}

function shortened(text: string): string {
  return text.slice(0, MAX_TEXT_LENGTH);
}
