import type { Plugin } from "../../kernel/plugin";
import { VERSION } from "../../store/installation";
import { agentsPlugin } from "../agents/plugin";
import { approvalsPlugin } from "../approvals/plugin";
import { idesPlugin } from "../ides/plugin";
import { monitorPlugin } from "../monitor/plugin";
import { processesPlugin } from "../processes/plugin";
import type { Services } from "../services";
import { stacksPlugin } from "../stacks/plugin";
import { Alerts } from "./alerts";
import { Devices } from "./delivery/devices";
import { Webhooks } from "./delivery/webhooks";
import { alertSettings } from "./settings";
import { watchApprovals } from "./sources/approvals";
import { watchDisks } from "./sources/disks";
import { watchFailedRuns } from "./sources/failed-runs";
import { watchFrozenIdes } from "./sources/frozen-ides";
import { watchTurns } from "./sources/turns";
import { WatchedRuns } from "./sources/watched-runs";
import { AlertStore } from "./store";
import { alertTools } from "./tools/alert-tools";
import { deviceTools } from "./tools/device-tools";
import { webhookTools } from "./tools/webhook-tools";

export type { AlertEvent } from "./schemas";

export type AlertTools = ReturnType<typeof alertTools> &
  ReturnType<typeof webhookTools> &
  ReturnType<typeof deviceTools>;

export type AlertsApi = Pick<Alerts, "raise" | "notes" | "accept" | "deliverTo" | "links">;

export const alertsPlugin: Plugin<Services, AlertsApi> = {
  id: "porthole.alerts",
  name: "Alerts",
  version: VERSION,
  description: "Decides what people should be told of, and sends it to webhooks and their devices.",
  dependsOn: [processesPlugin, stacksPlugin, monitorPlugin, approvalsPlugin, idesPlugin, agentsPlugin].map(
    ({ id }) => id,
  ),
  settings: alertSettings,
  toolsets: [{ name: "alerts", on_request: "alert your user when a run ends" }],
  async activate(context) {
    const { database, config } = context.services;
    const store = new AlertStore(database, context.log);
    await store.load();
    context.onRelease(() => store.close());
    const alerts = new Alerts(context, store);

    // The channels come first, so that a new webhook is told of what happened while the server was down.
    context.contributeTools(webhookTools(new Webhooks(alerts, context), config));
    context.contributeTools(deviceTools(new Devices(alerts, context)));

    const watched = new WatchedRuns(alerts, context);
    context.contributeTools(alertTools(alerts, watched));
    await Promise.all([watchFailedRuns(alerts, context), watched.catchUp()]);
    for (const watch of [watchDisks, watchFrozenIdes, watchApprovals, watchTurns]) watch(alerts, context);
    return alerts;
  },
};
