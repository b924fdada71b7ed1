import type { PluginContext } from "../../../kernel/plugin";
import { type MonitorEvent, monitorPlugin } from "../../monitor/plugin";
import type { Services } from "../../services";
import type { Alerts } from "../alerts";
import { alertSettings } from "../settings";
import { oneLine } from "../wording";

/** So that a disk which hovers at the limit is told of once. */
const RECOVERY_MARGIN_PERCENT = 5;

export function watchDisks(alerts: Alerts, context: PluginContext<Services>): void {
  const full = alerts.notes<true>("disk");
  context.subscribe<MonitorEvent>("host.metrics", () => {
    const limit = context.services.config.of(alertSettings).alerts.disk_percent;
    for (const { path, used_bytes: used, free_bytes: free } of context.use(monitorPlugin).hostMetrics()
      .disks) {
      const percent = (100 * used) / Math.max(1, used + free);
      const wasFull = full.get(path) ?? false;
      const isFull = percent >= (wasFull ? limit - RECOVERY_MARGIN_PERCENT : limit);
      if (isFull === wasFull) continue;
      full.set(path, isFull || undefined);
      alerts.raise({
        type: isFull ? "disk" : "recovered",
        title: `The disk at ${oneLine(path)} ${isFull ? `is ${Math.floor(percent)}% full` : "has room again"}`,
        path: "/hosts?show=box",
      });
    }
  });
}
