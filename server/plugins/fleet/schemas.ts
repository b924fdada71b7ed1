import { z } from "zod";
import { ROLES } from "../../kernel/caller";
import type { BusEvent } from "../../kernel/events";

export const MAX_FAILING_SERVICES = 20;
export const MAX_TEXT_LENGTH = 200;

/** It becomes part of NATS subjects and of file names. */
export const hostName = z
  .string()
  .trim()
  .toLowerCase()
  .regex(/^[a-z\d][\w-]{0,62}$/, "Use up to 63 letters, digits, hyphens and underscores");

const text = z.string().max(MAX_TEXT_LENGTH);

export const hostReport = z.object({
  version: text,
  max_role: z.enum(ROLES).describe("The most that a hub's users may be on it."),
  cpu_percent: z.number(),
  memory_used_bytes: z.number(),
  memory_total_bytes: z.number(),
  disk_percent: z.number().optional().describe("Of its fullest disk."),
  running_count: z.int(),
  runs_changed_time: z.int().describe("When a run last began, ended or changed."),
  waiting_approvals: z.int(),
  approvals_changed_time: z.int().optional().describe("When a request last began or ceased to wait."),
  shares_changed_time: z.int().optional().describe("When a share link was last made or ended."),
  failing_count: z.int(),
  failing_services: z
    .array(z.object({ stack_id: text, stack: text, service: text }))
    .max(MAX_FAILING_SERVICES)
    .describe(`The first ${MAX_FAILING_SERVICES}.`),
});

export const hostInfo = z.object({
  name: z.string(),
  online: z.boolean(),
  local: z.boolean().describe("The server that answers this call."),
  last_seen_time: z.int(),
  problem: z.string().optional(),
  report: hostReport.optional().describe("As of when it was last seen."),
});

export type HostReport = z.infer<typeof hostReport>;
export type HostInfo = z.infer<typeof hostInfo>;

/** A box came, went or has a problem; there are new figures; or other requests wait on a box. */
export type FleetEvent = BusEvent<"fleet.changed" | "fleet.measured" | "fleet.approvals_changed", null>;
