import type { HostMetrics } from "@/server/plugins/monitor/schemas";
import { formatBytes, formatCount } from "../ui/format";

/** What the box's CPU, memory and load are measured against. */
export function capacityOf(metrics: HostMetrics): {
  cpu: string;
  memory: string;
  loadCores: number;
  isCpuLimited: boolean;
} {
  const {
    cores,
    cpu_limit_cores: limit,
    machine_cores,
    memory_total_bytes: total,
    machine_memory_bytes,
  } = metrics;
  const isCpuLimited = limit !== undefined;
  return {
    cpu: `of ${formatCount(limit ?? cores, "core")}${isCpuLimited ? " allowed" : ""}`,
    memory: `of ${formatBytes(total)}${total < machine_memory_bytes ? " allowed" : ""}`,
    // The kernel has no load average for less than the machine.
    loadCores: isCpuLimited ? machine_cores : cores,
    isCpuLimited,
  };
}
