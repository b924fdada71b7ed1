import { useEffect, useSyncExternalStore } from "react";
import type { AlertInfo } from "@/server/plugins/alerts/schemas";
import { readSetting, subscribeToSettings, writeSetting } from "./browser-settings";

const SEEN_KEY = "porthole.alerts.seen";

/** How many alerts have come since the list was last shown, in any tab of this browser. */
export function useUnseen(alerts: AlertInfo[], isShown: boolean): number {
  const seenId = useSyncExternalStore(subscribeToSettings, () => readSetting(SEEN_KEY));
  const latestId = alerts[0]?.alert_id;
  useEffect(() => {
    if (isShown && latestId) writeSetting(SEEN_KEY, latestId);
  }, [isShown, latestId]);
  const place = alerts.findIndex(({ alert_id }) => alert_id === seenId);
  return place < 0 ? alerts.length : place;
}
