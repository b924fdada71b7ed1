import { z } from "zod";
import type { Settings } from "../../kernel/settings";
import { alertType } from "./schemas";

const MAX_WEBHOOKS = 20;

export const httpUrl = z
  .url({ protocol: /^https?$/, error: "expected an http or https URL" })
  .max(2000, "over 2000 characters");
export const webhookFormat = z.enum(["json", "slack", "discord", "ntfy"]);
export const chosenEvents = z.array(alertType).min(1, "name at least one event, or leave the list out");

const webhook = z.strictObject({
  url: httpUrl,
  format: webhookFormat.default("json"),
  events: chosenEvents.optional(),
});

export type WebhookFormat = z.infer<typeof webhookFormat>;
export type WebhookSettings = z.infer<typeof webhook>;

export const alertSettings = {
  keys: {
    alerts: {
      webhooks: z.preprocess(
        (value) => value ?? [],
        z.array(webhook).max(MAX_WEBHOOKS, `there may be up to ${MAX_WEBHOOKS} webhooks`),
      ),
      disk_percent: z.number().positive().max(100).default(90),
      push_services: z.preprocess((value) => value ?? [], z.array(httpUrl)),
    },
  },
} satisfies Settings;
