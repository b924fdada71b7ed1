import { z } from "zod";
import { defineTool } from "../../../kernel/tool";
import { processId } from "../../processes/plugin";
import { type Alerts, PEOPLE } from "../alerts";
import { pathOf } from "../links";
import { type Alert, type AlertInfo, alertInfo } from "../schemas";
import type { WatchedRuns } from "../sources/watched-runs";

export const alertTools = (alerts: Alerts, watched: WatchedRuns) => ({
  alert_list: defineTool({
    ...PEOPLE,
    name: "alert_list",
    description: "List the alerts that the caller may see, newest first. A hub has its boxes' too.",
    toolset: "alerts",
    effect: "read",
    input: z.strictObject({ limit: z.int().min(1).max(1000).default(50) }),
    output: z.object({ alerts: z.array(alertInfo) }),
    run: ({ limit }, { caller }) => ({ alerts: alerts.listFor(caller).slice(0, limit).map(toInfo) }),
  }),

  alert_watch_run: defineTool({
    name: "alert_watch_run",
    description: "Have the caller, or an agent's user, alerted when a run ends, however it ends.",
    toolset: "alerts",
    effect: "write",
    additive: true,
    role: "viewer",
    input: z.strictObject({
      process_id: processId,
      watch: z.boolean().default(true).describe("False takes the request back."),
    }),
    output: z.object({}),
    async run({ process_id, watch }, { caller }) {
      await watched.set(process_id, caller.user_id, watch);
      return {};
    },
  }),

  alert_list_watched_runs: defineTool({
    name: "alert_list_watched_runs",
    description: "List the runs whose end the caller has asked to be told of.",
    toolset: "alerts",
    effect: "read",
    role: "viewer",
    input: z.strictObject({}),
    output: z.object({ process_ids: z.array(z.string()) }),
    run: (_input, { caller }) => ({ process_ids: watched.watchedBy(caller.user_id) }),
  }),
});

function toInfo(alert: Alert): AlertInfo {
  const { id, type, time, title, host, processId: process_id, approvalId: approval_id } = alert;
  return { alert_id: id, type, time, title, path: pathOf(alert), host, process_id, approval_id };
}
