import { z } from "zod";
import { CALLER_KINDS, type Resource } from "../../kernel/caller";
import type { BusEvent } from "../../kernel/events";
import { STREAMS } from "../../output/format";

/** An id, the start of one, or a name. The dispatcher makes it an id. */
export const processId = z.string().min(1).max(200);

export const processStatus = z.enum(["RUNNING", "COMPLETED", "FAILED", "TIMED_OUT"]);
export const endReason = z.enum(["exited", "signaled", "stopped", "timed_out", "lost"]);
export const waitOutcome = z.enum(["exited", "matched", "listening", "still_running"]);

export const restartPolicy = z.enum(["no", "on_failure", "always"]);

const actor = z.object({ user_id: z.string(), name: z.string(), kind: z.enum(CALLER_KINDS) });

const managedBy = z.object({
  type: z.string().describe('Such as "stack", or "run" for one with restart or watch.'),
  id: z.string(),
  part: z.string().describe("For a stack, the service."),
});

const supervision = z.object({
  restarts: z.int().describe("By its policy, since someone or a file last started it."),
  reason: z.string().optional(),
  standby: z.boolean().optional().describe("It runs again when a watched file changes."),
  changed_file: z.string().optional().describe("The watched file that caused this run."),
  crash_loop: z.boolean().optional(),
});

/** In an output they say what a run or a stack belongs to, and in an input they narrow a list to that. */
export const projectFields = {
  project_name: z.string().optional().describe("Its git repository's name, or else its folder's."),
  branch: z.string().optional(),
};

export const processInfo = z.object({
  process_id: z.string(),
  command: z.string(),
  working_directory: z.string(),
  project: z.string().optional().describe("If that is not the working directory."),
  ...projectFields,
  status: processStatus,
  exit_code: z.int().optional(),
  start_time: z.int(),
  end_time: z.int().optional(),
  pid: z.int(),
  name: z.string().optional(),
  started_by: actor,
  stopping: z.boolean(),
  end_reason: endReason.optional(),
  signal: z.string().optional(),
  show_in_terminal: z.boolean(),
  stdin_closed: z.boolean().optional(),
  forced: z.boolean().optional().describe("The stop took SIGKILL."),
  stopped_by: z.string().optional(),
  leftover_pids: z.array(z.int()).optional().describe("Children that outlived the run and still live."),
  stop_cause: z.string().optional().describe("Why Porthole itself stopped it."),
  managed_by: managedBy.optional(),
  timeout_seconds: z.number().optional(),
  memory_limit_mb: z.number().optional(),
  pinned: z.boolean().optional(),
  recording_error: z
    .string()
    .optional()
    .describe("Why output is not being recorded or, after the end, why some was not."),
  warning: z.string().optional().describe("Why it lacks the variables of the account's profile."),
  restart: restartPolicy.optional(),
  watch: z.array(z.string()).optional(),
  supervision: supervision
    .optional()
    .describe("On the latest run with restart or watch, until it ends for good."),
});

export const portHolder = z
  .object({
    message: z.string(),
    pid: z.int().optional(),
    name: z.string().optional(),
    process_id: z.string().optional(),
    started_by: actor.optional(),
  })
  .describe("Who has the awaited port, if not this run.");

export const outputMatch = z
  .object({
    line: z.string().describe("The line in which the match ends."),
    offset: z.int().describe("Where that line starts."),
    stream: z.enum(STREAMS),
    time: z.int().describe("When it was printed."),
  })
  .describe("The first place where the pattern matched.");

export const latestProcessId = z.string().optional().describe("The run that has taken this one's place.");

export const actionOutcome = z.object({ success: z.boolean(), error_message: z.string().optional() });

/** Protocol Buffers writes 64-bit integers as decimal strings in JSON. */
export const byteOffset = z.union(
  [
    z.int().min(0),
    z
      .string()
      .regex(/^\d{1,15}$/)
      .transform(Number),
  ],
  { error: "expected a byte offset: a whole number, 0 or more" },
);

// Linux refuses to start a program with a single argument or variable over 128 KiB.
const MAX_ARGUMENT_BYTES = 120_000;
// It also limits them together, usually to 2 MB, and the server's own variables need room.
const MAX_ENVIRONMENT_BYTES = 1_000_000;

export const programArgument = z
  .string()
  .refine((text) => !text.includes("\0"), "must not contain a NUL character")
  .refine((text) => Buffer.byteLength(text) <= MAX_ARGUMENT_BYTES, `over ${MAX_ARGUMENT_BYTES} bytes`);

export const environmentVariables = z
  .record(z.string(), programArgument)
  .refine(
    (variables) => Object.keys(variables).every((name) => /^[^=\0]+$/.test(name)),
    'a variable\'s name must not be empty or contain "="',
  )
  .refine(
    (variables) => Buffer.byteLength(Object.entries(variables).join()) <= MAX_ENVIRONMENT_BYTES,
    `over ${MAX_ENVIRONMENT_BYTES} bytes in all. Pass large values in a file`,
  );

export const port = z.int().min(1).max(65535);
export const terminalDimension = z.int().min(2).max(1000);

export const maxWaitSeconds = z
  .number()
  .min(0)
  .max(3600)
  .default(50)
  .describe("After this it returns, and stops nothing.");

export const outputPattern = z
  .string()
  .min(1)
  .max(1000)
  .superRefine((source, context) => {
    try {
      RegExp(source);
    } catch (error) {
      const reason = String(error).split(": ").at(-1);
      context.addIssue({
        code: "custom",
        message: `not a JavaScript regular expression (${reason}). To match a sign such as ( or +, put a backslash before it`,
      });
    }
  });

/** What runs a plain run again. */
export interface RunPolicy {
  restart: z.infer<typeof restartPolicy>;
  /** As they were given. */
  watch: string[];
}

export type Actor = z.infer<typeof actor>;
export type ManagedBy = z.infer<typeof managedBy>;
export type Supervision = z.infer<typeof supervision>;
export type ProcessInfo = z.infer<typeof processInfo>;
export type OutputMatch = z.infer<typeof outputMatch>;
export type PortHolder = z.infer<typeof portHolder>;
export type ProcessStatus = z.infer<typeof processStatus>;
export type ActionOutcome = z.infer<typeof actionOutcome>;
export type WaitOutcome = z.infer<typeof waitOutcome>;

export type ProcessEvent = BusEvent<"process.changed", ProcessInfo> | BusEvent<"process.removed", null>;

export function processResource(id: string): Resource {
  return { type: "process", id };
}

export function namedProcess(input: { process_id: string }): Resource[] {
  return [processResource(input.process_id)];
}
