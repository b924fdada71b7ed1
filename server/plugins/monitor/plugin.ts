import type { Plugin } from "../../kernel/plugin";
import { httpRoutesPoint } from "../../kernel/points";
import { VERSION } from "../../store/installation";
import { processesPlugin } from "../processes/plugin";
import type { Services } from "../services";
import { Monitor } from "./monitor";
import { prometheusRoute } from "./prometheus";
import type { HostMetrics } from "./schemas";
import { monitorTools } from "./tools";

export type { MonitorEvent } from "./schemas";
export type MonitorTools = ReturnType<typeof monitorTools>;

export interface MonitorApi {
  /** The latest sample, which any viewer may see. */
  hostMetrics(): HostMetrics;
}

export const monitorPlugin: Plugin<Services, MonitorApi> = {
  id: "porthole.monitor",
  name: "Monitor",
  version: VERSION,
  description: "Measures the box and each run's tree, and enforces memory limits.",
  dependsOn: [processesPlugin.id],
  toolsets: [{ name: "host", on_request: "the box's load, listening ports and fleet" }],
  async activate(context) {
    const monitor = new Monitor(context, context.use(processesPlugin));
    await monitor.start();
    context.contributeTools(monitorTools(monitor, context.dispatcher.can, context.services.home));
    context.contribute(httpRoutesPoint, prometheusRoute(monitor, context.dispatcher));
    return { hostMetrics: () => monitor.host.latest };
  },
};
