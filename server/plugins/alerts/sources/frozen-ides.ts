import type { PluginContext } from "../../../kernel/plugin";
import { isSameProcess, type ProcessIdentity, processTable } from "../../../system/process-table";
import { type AttachedIde, idesPlugin } from "../../ides/plugin";
import type { Services } from "../../services";
import type { Alerts } from "../alerts";
import { pagePath } from "../links";
import { lookRepeatedly } from "../repeat";
import { oneLine } from "../wording";

const LOOK_MS = 5000;
/** Shorter freezes are everyday, and the Health view lists them. */
const FROZEN_MS = 10_000;
const LATEST_FREEZE = { samples: 1, limit: 1, offset: 0, stackDepth: 0, withMessages: false };

export function watchFrozenIdes(alerts: Alerts, context: PluginContext<Services>): void {
  const frozen = alerts.notes<ProcessIdentity>("frozen_ide");
  const stop = new AbortController();

  const check = async (ide: AttachedIde): Promise<void> => {
    // One that gives no answer may be ending, or held by a debugger.
    const health = await ide.health(LATEST_FREEZE, stop.signal).catch(() => undefined);
    if (!health) return;
    const [name, path] = [oneLine(ide.name), pagePath("/explorer", { ide: ide.id, view: "health" })];
    const [freeze] = health.freezes;
    if (!frozen.get(ide.id) && freeze?.ongoing && freeze.duration_ms >= FROZEN_MS) {
      frozen.set(ide.id, { pid: ide.pid, start: ide.start });
      alerts.raise({ type: "ide_frozen", title: `${name} is frozen`, path });
    } else if (frozen.get(ide.id) && health.ui_thread !== "frozen") {
      frozen.set(ide.id, undefined);
      alerts.raise({ type: "recovered", title: `${name} responds again`, path });
    }
  };

  lookRepeatedly(context, LOOK_MS, async () => {
    for (const [id, program] of frozen.entries()) {
      const now = processTable.find(program.pid);
      if (!now || !isSameProcess(now, program)) frozen.set(id, undefined);
    }
    await Promise.all(context.use(idesPlugin).attached().map(check));
  });
  context.onRelease(() => stop.abort());
}
