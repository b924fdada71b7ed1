import { z } from "zod";

/** What the tools for running IDEs have in common. */
export const IDE_TOOL = { toolset: "ide" } as const;

export const ideId = z.string().min(1).max(100).describe("From ide_attach or ide_list_running.");

export const runningIde = z.object({
  pid: z.int(),
  kind: z.enum(["intellij", "vscode", "jvm"]),
  name: z.string(),
  version: z.string().optional(),
  path: z.string().optional().describe("An IDE's install."),
  attached: z.boolean(),
  ide_id: z.string().optional().describe("Once it is attached."),
  process_id: z.string().optional().describe("The run of Porthole's that it is part of."),
});

const stack = z.array(z.string()).describe("Innermost first.");
const pluginId = z.string().optional().describe("The plugin whose code is innermost on the stack.");

const thread = z.object({
  name: z.string(),
  waits_for: z.string().optional().describe("A lock."),
  stack,
  plugin_id: pluginId,
});

const sample = z.object({
  time: z.int(),
  heap_bytes: z.number(),
  cpu_percent: z.number(),
  gc_percent: z.number().describe("The share of the time in which garbage collection paused it."),
  threads: z.int(),
});

export const ideHealth = z.object({
  memory_bytes: z.number().describe("Resident memory."),
  cpu_percent: z.number().describe("Of one core."),
  heap_bytes: z.number(),
  heap_max_bytes: z.number(),
  threads: z.int(),
  gc_count: z.int().describe("Since it started."),
  gc_ms: z.int(),
  ui_thread: z.enum(["responsive", "frozen", "none"]),
  samples: z.array(sample).describe("Two seconds apart, oldest first."),
  freezes: z
    .array(
      z.object({
        start_time: z.int(),
        duration_ms: z.int(),
        ongoing: z.boolean(),
        gc_ms: z.int().describe("How much of it was garbage collection."),
        stack,
        plugin_id: pluginId,
        blocked_by: thread.optional().describe("The thread that held the lock which it waited for."),
      }),
    )
    .describe("Of the UI thread, newest first."),
  freezes_total: z.int(),
  deadlocks: z.array(z.object({ threads: z.array(thread).describe("Each waits for the next.") })),
  errors: z
    .array(z.object({ time: z.int(), message: z.string(), plugin_id: pluginId }))
    .describe("Deadlocks, then what it has logged, newest first."),
});

export type RunningIdeInfo = z.infer<typeof runningIde>;
export type IdeHealth = z.infer<typeof ideHealth>;
export type IdeThread = z.infer<typeof thread>;
