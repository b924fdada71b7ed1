import { z } from "zod";
import type { Resource } from "../../kernel/caller";
import type { BusEvent } from "../../kernel/events";
import { CONDITIONS } from "./definition";

export const stackId = z.string().min(1).max(64);
export const serviceName = z.string().min(1).max(200);
export const controlAction = z.enum(["start", "stop", "restart"]);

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

const serviceInfo = z.object({
  name: z.string(),
  state: serviceState,
  reason: z.string().optional(),
  process_id: z.string().optional().describe("Its latest run."),
  restarts: z.int(),
  command: z.string(),
  depends_on: dependencies,
  stopping: z.boolean().optional(),
  crash_loop: z.boolean().optional(),
  pending: z.boolean().optional().describe("The file has changed. A restart uses the change."),
});

export const stackInfo = z.object({
  stack_id: z.string(),
  name: z.string(),
  file: z.string(),
  overrides: z.array(z.string()),
  format: z.string(),
  services: z.array(serviceInfo),
  warnings: z.array(z.string()),
  pending: z.boolean().describe("The file differs from what is in force."),
  file_error: z.string().optional().describe("Why the edited file cannot be used."),
});

export type ControlAction = z.infer<typeof controlAction>;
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
