import { z } from "zod";
import { ROLES } from "../../kernel/caller";
import type { BusEvent } from "../../kernel/events";

export const MAX_TITLE_LENGTH = 300;

export const alertType = z.enum([
  "crash",
  "crash_loop",
  "recovered",
  "probe_failed",
  "limit",
  "disk",
  "host_offline",
  "ide_frozen",
  "approval",
  "turn_ended",
  "run_ended",
]);

const id = z.string().min(1).max(64);

/** As it is stored, and as a box hands it to its hub. Fields may only be added. */
export const alert = z.object({
  id,
  type: alertType,
  time: z.int().min(0).max(8.64e15),
  /** Made of names and fixed words, and never of output or a command. */
  title: z.string().max(4 * MAX_TITLE_LENGTH),
  /** A page of the dashboard, with its query. */
  path: z.string().regex(/^\/[a-z]+(\?[\w%&=.*+-]{0,2000})?$/),
  processId: id.optional(),
  approvalId: id.optional(),
  /** The least role that may be told. */
  role: z.enum(ROLES),
  /** If present, the only people who are told. */
  userIds: z.array(id).max(1000).optional(),
});

export const alertInfo = z.object({
  alert_id: z.string(),
  type: alertType,
  time: z.int(),
  title: z.string(),
  path: z.string().describe("The page of the dashboard that it leads to."),
  host: z.string().optional().describe("On a hub, the box that it came from."),
  process_id: z.string().optional(),
  approval_id: z.string().optional(),
});

export const deliveryInfo = z.object({
  waiting: z.int().describe("How many alerts it has yet to take."),
  sent_time: z.int().optional().describe("When it last took one, since the server started."),
  problem: z.string().optional().describe("Why the last attempt failed."),
});

export const testOutcome = z.object({ success: z.boolean(), error_message: z.string().optional() });

export type AlertType = z.infer<typeof alertType>;
export type Alert = z.infer<typeof alert> & { host?: string };
export type AlertInfo = z.infer<typeof alertInfo>;
export type DeliveryInfo = z.infer<typeof deliveryInfo>;
export type TestOutcome = z.infer<typeof testOutcome>;

/** What a source says. By default it has happened just now, and every person may be told. */
export type AlertDraft = Omit<Alert, "id" | "time" | "role"> & Partial<Pick<Alert, "time" | "role">>;

/** What a channel is given: an alert, or the message of a test. */
export type Message = Pick<Alert, "id" | "time" | "title" | "path" | "processId" | "host"> & {
  type: AlertType | "test" | "sign_in_ending";
};

/** They carry nothing, since not everyone may see every alert. */
export type AlertEvent = BusEvent<"alert.added" | "alert.receivers_changed" | "alert.watches_changed", null>;
