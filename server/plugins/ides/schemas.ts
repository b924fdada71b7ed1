import { z } from "zod";

/** What the tools for running IDEs have in common. */
export const IDE_TOOL = { toolset: "ide" } as const;

export const ideId = z.string().min(1).max(100).describe("From ide_attach or ide_list_running.");

/** The refinement of an input that names a program either way. */
export const ONE_PROGRAM = [
  ({ ide_id, pid }: { ide_id?: string; pid?: number }) => !ide_id !== !pid,
  "Give exactly one of ide_id and pid",
] as const;

export const runningIde = z.object({
  pid: z.int(),
  kind: z.enum(["intellij", "vscode", "jvm"]),
  name: z.string(),
  version: z.string().optional(),
  path: z.string().optional().describe("An IDE's install."),
  extensions_path: z.string().optional().describe("Where a VS Code loads the user's extensions from."),
  data_path: z.string().optional().describe("Where a VS Code keeps its settings and logs."),
  attach_note: z.string().optional().describe("What attaching would change, to be shown first."),
  attached: z.boolean(),
  ide_id: z.string().optional().describe("Once it is attached. A VS Code has one only if it has one window."),
  windows: z
    .array(z.object({ ide_id: z.string(), name: z.string(), pid: z.int() }))
    .optional()
    .describe("A VS Code's connected windows, each of which is an IDE."),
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
  memory_bytes: z.number().optional().describe("For a VS Code window."),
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
  gc_count: z.int().describe("Since a JVM started, or while a VS Code window has been connected."),
  gc_ms: z.int(),
  ui_thread: z.enum(["responsive", "frozen", "none"]).describe("For a VS Code window, its extension host's."),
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

export const ideProcess = z.object({
  member_id: z
    .string()
    .describe("For ide_stop_process. Unlike a pid, it never comes to mean another process."),
  pid: z.int(),
  parent_pid: z.int().optional().describe("Absent for the program itself."),
  depth: z.int(),
  name: z.string(),
  role: z
    .string()
    .describe(
      "Such as main, server, extension_host, language_server, file_watcher, terminal_host, terminal or other.",
    ),
  plugin_id: z.string().optional().describe("The extension that started it, where that can be told."),
  window: z.string().optional().describe("An extension host's workspace, if the companion runs in it."),
  ide_id: z.string().optional().describe("That window's, while it is open."),
  abandoned: z.boolean().optional().describe("True for an extension host that no window is connected to."),
  memory_bytes: z.number().describe("Resident memory."),
  cpu_percent: z.number().describe("Of one core, over half a second."),
  protected: z.string().optional().describe("Why it cannot be stopped."),
});

export const ideProfile = z.object({
  duration_ms: z.int(),
  samples: z.int(),
  cpu_percent: z.number().describe("Of one core, by all threads of the extension host."),
  plugins: z
    .array(
      z.object({
        plugin_id: z.string(),
        percent: z.number().describe("time_ms and children_ms together, as a share of the duration."),
        time_ms: z
          .int()
          .describe("How long it held the host's thread, also in Node's and the editor's code."),
        children_ms: z.int().describe("The CPU time of the processes that it started."),
        functions: z.array(z.object({ name: z.string(), location: z.string(), time_ms: z.int() })),
      }),
    )
    .describe("Busiest first."),
  total: z.int(),
  idle_ms: z.int(),
  gc_ms: z.int(),
  ide_ms: z.int().describe("The editor's own work, with no extension on the stack."),
  unknown_ms: z.int().describe("Mostly a native call that has not returned yet."),
  other_children_ms: z
    .int()
    .describe("The CPU time of children that have ended, or are of no known extension."),
});

export type IdeProcess = z.infer<typeof ideProcess>;
export type IdeProfile = z.infer<typeof ideProfile>;
export type RunningIdeInfo = z.infer<typeof runningIde>;
export type IdeHealth = z.infer<typeof ideHealth>;
export type IdeThread = z.infer<typeof thread>;
