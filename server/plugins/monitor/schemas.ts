import { hostname } from "node:os";
import { z } from "zod";
import type { Resource } from "../../kernel/caller";
import type { BusEvent } from "../../kernel/events";

const runSample = z.object({
  time: z.int(),
  duration_ms: z.int().describe("What it covers, up to its time."),
  cpu_percent: z.number(),
  memory_bytes: z.int(),
  child_count: z.int(),
});

export const processUsage = z.object({
  pid: z.int(),
  name: z.string(),
  command: z.string().optional(),
  cpu_percent: z.number(),
  memory_bytes: z.int(),
});

export const runMetrics = z.object({
  cpu_percent: z.number().describe("100 is one core."),
  memory_bytes: z.int(),
  child_count: z.int(),
  ports: z.array(z.int()),
  peak_cpu_percent: z.number(),
  peak_memory_bytes: z.int(),
  seen_ports: z.array(z.int()).describe("Open now or earlier."),
  processes: z.array(processUsage).describe("The largest in the tree."),
  samples: z.array(runSample),
});

export const hostSample = z.object({
  time: z.int(),
  cpu_percent: z.number().describe("Of all the CPU that the box may use, from 0 to 100."),
  load_average: z.array(z.number()).describe("Of the whole machine, over 1, 5 and 15 minutes."),
  memory_used_bytes: z.int(),
  network: z
    .object({ received_bytes_per_second: z.int(), sent_bytes_per_second: z.int() })
    .optional()
    .describe("Without loopback. Only on Linux."),
});

const disk = z.object({ path: z.string(), total_bytes: z.int(), used_bytes: z.int(), free_bytes: z.int() });

export const hostMetrics = hostSample.extend({
  cores: z.int().describe("Those that the box may use, rounded up."),
  cpu_limit_cores: z.number().optional().describe("The exact number, if a quota or affinity limits it."),
  machine_cores: z.int(),
  uptime_seconds: z.int(),
  memory_total_bytes: z.int().describe("The machine's, or a cgroup's limit."),
  machine_memory_bytes: z.int(),
  disks: z.array(disk),
});

/** Says which run a process of the box belongs to, if any. */
export const ofRun = z.object({
  process_id: z.string().optional().describe("The run that it belongs to."),
  run_name: z.string().optional(),
  project_name: z.string().optional(),
  branch: z.string().optional(),
  started_by: z.string().optional(),
});

export type RunSample = z.infer<typeof runSample>;
export type ProcessUsage = z.infer<typeof processUsage>;
export type RunMetrics = z.infer<typeof runMetrics>;
export type HostSample = z.infer<typeof hostSample>;
export type Disk = z.infer<typeof disk>;
export type HostMetrics = z.infer<typeof hostMetrics>;
export type OfRun = z.infer<typeof ofRun>;

/** It leaves the processes out, since what a caller may see of them depends on the caller. */
export type RunReading = Omit<RunMetrics, "processes" | "samples"> & { sample: RunSample };

export type MonitorEvent = BusEvent<"host.metrics", HostMetrics> | BusEvent<"process.metrics", RunReading>;

export function hostResource(): Resource {
  return { type: "host", id: hostname() };
}
