import { z } from "zod";
import { PortholeError } from "../../../kernel/errors";
import { defineTool } from "../../../kernel/tool";
import type { ConfigFile } from "../../../store/config-file";
import type { Webhooks } from "../delivery/webhooks";
import { deliveryInfo, testOutcome } from "../schemas";
import { chosenEvents, httpUrl, webhookFormat } from "../settings";

const FOR_ADMINS = { toolset: "admin", role: "admin", peopleOnly: true } as const;

const webhookId = z.string().min(1).max(64);
const events = chosenEvents.optional().describe("By default, all but turn_ended.");

export const webhookTools = (webhooks: Webhooks, config: ConfigFile) => ({
  alert_list_webhooks: defineTool({
    ...FOR_ADMINS,
    name: "alert_list_webhooks",
    description: "List the webhooks, and how sending to each is going.",
    effect: "read",
    input: z.strictObject({}),
    output: z.object({
      webhooks: z.array(
        deliveryInfo.extend({
          webhook_id: z.string(),
          origin: z.string().describe("The rest of its URL is a secret."),
          format: webhookFormat,
          events,
        }),
      ),
      config_problem: z.string().optional().describe("Why the latest edit of config.yaml is not in force."),
    }),
    run: () => ({
      webhooks: webhooks.list().map(({ id, settings: { url, ...rest }, courier }) => ({
        webhook_id: id,
        origin: new URL(url).origin,
        ...rest,
        ...courier.info,
      })),
      config_problem: config.problem,
    }),
  }),

  alert_save_webhook: defineTool({
    ...FOR_ADMINS,
    name: "alert_save_webhook",
    description: "Add a webhook to config.yaml, or change one. A new one gets only later alerts.",
    effect: "write",
    secretFields: ["url"],
    input: z.strictObject({
      webhook_id: webhookId.optional().describe("The one to change. It keeps what is left out."),
      url: httpUrl.optional(),
      format: webhookFormat.optional().describe("For a new one, json by default."),
      events: chosenEvents.nullish().describe("Null, as for a new one by default, means all but turn_ended."),
    }),
    output: z.object({ webhook_id: z.string() }),
    run({ webhook_id, url, format, events: chosen }) {
      const given = {
        ...(url && { url }),
        ...(format && { format }),
        ...(chosen !== undefined && { events: chosen ?? undefined }),
      };
      if (webhook_id) return { webhook_id: webhooks.update(webhook_id, given) };
      if (!url) throw new PortholeError("invalid_input", "A new webhook needs a url.");
      return { webhook_id: webhooks.add({ url, format: "json", ...given }) };
    },
  }),

  alert_remove_webhook: defineTool({
    ...FOR_ADMINS,
    name: "alert_remove_webhook",
    description: "Remove a webhook from config.yaml. What still waits for it is not sent.",
    effect: "write",
    input: z.strictObject({ webhook_id: webhookId }),
    output: z.object({}),
    run({ webhook_id }) {
      webhooks.remove(webhook_id);
      return {};
    },
  }),

  alert_test_webhook: defineTool({
    ...FOR_ADMINS,
    name: "alert_test_webhook",
    description: "Send a webhook a test message, once, and say whether it was taken.",
    effect: "write",
    additive: true,
    input: z.strictObject({ webhook_id: webhookId }),
    output: testOutcome,
    run: ({ webhook_id }) => webhooks.courierOf(webhook_id).test(),
  }),
});
