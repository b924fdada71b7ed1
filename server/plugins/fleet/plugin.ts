import { forwardersPoint } from "../../access/passages";
import type { Plugin } from "../../kernel/plugin";
import { VERSION } from "../../store/installation";
import { alertsPlugin } from "../alerts/plugin";
import { approvalsPlugin } from "../approvals/plugin";
import { monitorPlugin } from "../monitor/plugin";
import { previewsPlugin } from "../previews/plugin";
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
  dependsOn: [
    processesPlugin.id,
    stacksPlugin.id,
    monitorPlugin.id,
    approvalsPlugin.id,
    teamPlugin.id,
    previewsPlugin.id,
    alertsPlugin.id,
  ],
  async activate(context) {
    const fleet = new Fleet(context);
    context.contributeTools(fleetTools(fleet, context));
    await fleet.join();
    const { hub } = fleet;
    const relay = new Relay(fleet.settings.name, hub);
    context.contribute(forwardersPoint, relay);
    if (!hub) return;
    context.use(previewsPlugin).serveFor({
      names: () => hub.hosts.all().map(({ name }) => name),
      dial: hub.dial.bind(hub),
      call: hub.call.bind(hub),
      findLink: relay.findLink.bind(relay),
    });
  },
};
