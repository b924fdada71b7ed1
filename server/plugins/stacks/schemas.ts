import { z } from "zod";
import type { Resource } from "../../kernel/caller";
import type { BusEvent } from "../../kernel/events";
import { CONDITIONS } from "./definition";

/** An id, the start of one, or a name. The dispatcher makes it an id. */
export const stackId = z.string().min(1).max(200);
export const serviceName = z.string().min(1).max(200);
export const controlAction = z.enum(["start", "stop", "restart"]);

/** `add` and `update` run nothing: the service is listed, or takes the edit for its next start. */
const editAction = z.enum(["start", "restart", "stop", "remove", "add", "update"]);

export const serviceState = z.enum([
  "waiting",
  "starting",
  "running",
  "ready",
  "restarting",
  "completed",
  "failed",
  "skipped",
  "stopped",
  "disabled",
]);

export const dependencies = z.array(z.object({ name: z.string(), condition: z.enum(CONDITIONS) }));

export const needsChoice = z
  .boolean()
  .optional()
  .describe("It has no default task: name the services to run.");

const serviceInfo = z.object({
  name: z.string(),
  group: z.string().optional().describe("The name that its replicas share."),
  state: serviceState,
  reason: z.string().optional(),
  process_id: z.string().optional().describe("Its latest run."),
  restarts: z.int(),
  command: z.string(),
  depends_on: dependencies,
  stopping: z.boolean().optional(),
  crash_loop: z.boolean().optional(),
  standby: z
    .boolean()
    .optional()
    .describe("Between runs, until its next time or a change to a watched file."),
  next_run_time: z.int().optional(),
  changed_file: z.string().optional().describe("The watched file that caused its latest restart."),
  watch_problem: z.string().optional().describe("Why a change may not restart it. It is in the reason too."),
  pending: z.boolean().optional().describe("The file has changed. A restart uses the change."),
  pending_action: editAction.optional(),
});

export const stackInfo = z.object({
  stack_id: z.string(),
  name: z.string(),
  project_name: z.string().optional(),
  branch: z.string().optional().describe("The git branch that its folder is on now."),
  file: z.string(),
  overrides: z.array(z.string()),
  format: z.string(),
  services: z.array(serviceInfo),
  ports: z.record(z.string(), z.int()).describe("By NAME, the port that ${PORTHOLE_PORT_NAME} stands for."),
  moved_ports: z
    .array(z.object({ name: z.string(), from: z.int(), to: z.int() }))
    .optional()
    .describe("The named ports and Procfile processes whose port was taken."),
  warnings: z.array(z.string()),
  pending: z.boolean().describe("The file differs from what is in force."),
  changes: z
    .array(z.object({ service: z.string(), action: editAction }))
    .optional()
    .describe("What stack_apply would do."),
  restarting: z.boolean().optional().describe("What has stopped is about to start again."),
  stopped: z.boolean().optional().describe("Someone has stopped all of it."),
  needs_choice: needsChoice,
  folder_gone: z.boolean().optional().describe("Its folder has been deleted. stack_remove clears it."),
  file_error: z.string().optional().describe("Why the edited file cannot be used."),
});

export type ControlAction = z.infer<typeof controlAction>;
export type EditAction = z.infer<typeof editAction>;
export type ServiceState = z.infer<typeof serviceState>;
export type ServiceInfo = z.infer<typeof serviceInfo>;
export type StackInfo = z.infer<typeof stackInfo>;
export type StackEvent = BusEvent<"stack.changed", StackInfo> | BusEvent<"stack.removed", null>;

/** The `managed_by.type` of a service's runs. */
export const MANAGER_TYPE = "stack";

export function stackResource(id: string): Resource {
  return { type: "stack", id };
}

export function namedStack(input: { stack_id: string }): Resource[] {
  return [stackResource(input.stack_id)];
}
