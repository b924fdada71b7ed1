import { useEffect, useEffectEvent, useRef } from "react";
import type { AlertInfo } from "@/server/plugins/alerts/schemas";
import { useWaitingApprovals } from "../approvals/use-waiting";
import { useNavigate } from "../shell/navigation";
import { notify } from "./notification-setting";

/** Raises a notification for each alert that comes while the tab is open. A request's is withdrawn with the request. */
export function useNotifications(alerts: AlertInfo[] | undefined): void {
  const navigate = useNavigate();
  const open = useEffectEvent(navigate);
  const known = useRef<Set<string>>(undefined);
  const ofRequests = useRef(new Map<string, Notification | undefined>());

  useEffect(() => {
    if (!alerts) return;
    const fresh = alerts.filter(({ alert_id }) => known.current?.has(alert_id) === false);
    known.current = new Set(alerts.map(({ alert_id }) => alert_id));
    for (const { alert_id: tag, title, path, approval_id } of fresh.toReversed()) {
      const notification = notify({ tag, title }, () => open(path));
      if (approval_id) ofRequests.current.set(approval_id, notification);
    }
  }, [alerts]);

  const waiting = useWaitingApprovals();
  // An alert may come before its request is listed, so only one that was listed can have gone.
  const listed = useRef<string[]>([]);
  useEffect(() => {
    const ids = waiting.map(({ approval_id }) => approval_id);
    for (const id of listed.current.filter((one) => !ids.includes(one))) {
      ofRequests.current.get(id)?.close();
      ofRequests.current.delete(id);
    }
    listed.current = ids;
  }, [waiting]);
}
