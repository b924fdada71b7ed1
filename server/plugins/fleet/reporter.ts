import type { Role } from "../../kernel/caller";
import type { PluginContext } from "../../kernel/plugin";
import { VERSION } from "../../store/installation";
import { type ApprovalEvent, approvalsPlugin } from "../approvals/plugin";
import { monitorPlugin } from "../monitor/plugin";
import { type ProcessEvent, processesPlugin } from "../processes/plugin";
import type { Services } from "../services";
import { stacksPlugin } from "../stacks/plugin";
import type { TeamEvent } from "../team/plugin";
import { type HostReport, MAX_FAILING_SERVICES, MAX_TEXT_LENGTH } from "./schemas";

/** Sums this box up. Every viewer of the hub is shown the result. */
export class Reporter {
  #runsChangedTime = Date.now();
  #approvalsChangedTime = Date.now();
  #sharesChangedTime = Date.now();

  constructor(
    private readonly context: PluginContext<Services>,
    private readonly maxRole: Role,
  ) {
    for (const topic of ["process.changed", "process.removed"] as const)
      context.subscribe<ProcessEvent>(topic, () => void (this.#runsChangedTime = Date.now()));
    context.subscribe<TeamEvent>("share.changed", () => void (this.#sharesChangedTime = Date.now()));
    context.subscribe<ApprovalEvent>("approval.changed", () => {
      // The hub tells a change by it, so it never stays the same.
      this.#approvalsChangedTime = Math.max(Date.now(), this.#approvalsChangedTime + 1);
    });
  }

  async report(): Promise<HostReport> {
    const metrics = this.context.use(monitorPlugin).hostMetrics();
    const failing = await this.context.use(stacksPlugin).failingServices();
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
      approvals_changed_time: this.#approvalsChangedTime,
      shares_changed_time: this.#sharesChangedTime,
      failing_count: failing.length,
      failing_services: failing.slice(0, MAX_FAILING_SERVICES).map(({ stack_id, stack, service }) => ({
        stack_id,
        stack: shortened(stack),
        service: shortened(service),
      })),
    };
  }
}

function shortened(text: string): string {
  return text.slice(0, MAX_TEXT_LENGTH);
}
