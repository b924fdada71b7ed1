import { forwardersPoint } from "../../access/passages";
import type { Plugin } from "../../kernel/plugin";
import { VERSION } from "../../store/installation";
import { approvalsPlugin } from "../approvals/plugin";
import { monitorPlugin } from "../monitor/plugin";
import { processesPlugin } from "../processes/plugin";
import type { Services } from "../services";
import { stacksPlugin } from "../stacks/plugin";
import { teamPlugin } from "../team/plugin";
import { Fleet } from "./fleet";
import { Relay } from "./hub/relay";
import { fleetTools } from "./tools";

export type { FleetEvent } from "./schemas";
export type FleetTools = ReturnType<typeof fleetTools>;

export const fleetPlugin: Plugin<Services> = {
  id: "porthole.fleet",
  name: "Fleet",
  version: VERSION,
  description: "Joins boxes through NATS, so that a hub serves them all.",
  dependsOn: [processesPlugin.id, stacksPlugin.id, monitorPlugin.id, approvalsPlugin.id, teamPlugin.id],
  async activate(context) {
    const fleet = new Fleet(context);
    context.contributeTools(fleetTools(fleet, context));
    await fleet.join();
    context.contribute(forwardersPoint, new Relay(fleet.settings.name, fleet.hub));
  },
};
