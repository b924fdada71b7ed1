import type { PluginContext } from "../../../kernel/plugin";
import { alertsPlugin } from "../../alerts/plugin";
import type { Services } from "../../services";
import type { Hosts } from "./hosts";

const LOOK_MS = 1000;
/** Long enough for a box's server to restart, and for a hub that has just started to hear from its boxes. */
const GRACE_MS = 8000;

export function alertOfOfflineHosts(hosts: Hosts, context: PluginContext<Services>): void {
  const alerts = context.use(alertsPlugin);
  // A box that has no note was gone before there were alerts.
  const told = alerts.notes<"online" | "offline">("host");
  const missedSince = new Map<string, number>();

  const look = (): void => {
    for (const [name] of told.entries()) {
      if (hosts.find(name)) continue;
      told.set(name, undefined);
      missedSince.delete(name);
    }
    for (const { name, online } of hosts.all()) {
      const path = `/hosts?q=${name}`;
      if (online) {
        missedSince.delete(name);
        if (told.get(name) === "offline")
          alerts.raise({ type: "recovered", title: `The box ${name} is back`, path });
        told.set(name, "online");
      } else if (told.get(name) === "online") {
        const since = missedSince.get(name) ?? performance.now();
        missedSince.set(name, since);
        if (performance.now() - since < GRACE_MS) continue;
        told.set(name, "offline");
        alerts.raise({ type: "host_offline", title: `The box ${name} is offline`, path });
      }
    }
  };
  const timer = setInterval(look, LOOK_MS);
  context.onRelease(() => clearInterval(timer));
}
