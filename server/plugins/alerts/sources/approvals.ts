import type { PluginContext } from "../../../kernel/plugin";
import { type ApprovalEvent, approvalsPlugin } from "../../approvals/plugin";
import type { Services } from "../../services";
import type { Alerts } from "../alerts";
import { aboutRun, pagePath } from "../links";
import { oneLine } from "../wording";

export function watchApprovals(alerts: Alerts, context: PluginContext<Services>): void {
  // It is published twice: when the request begins to wait, and when it is no longer there.
  context.subscribe<ApprovalEvent>("approval.changed", ({ resource }) => {
    const waiting = context.use(approvalsPlugin).find(resource.id);
    if (!waiting) return;
    const { requester, about } = waiting.info;
    const onlyUserId = waiting.request.onlyUserId?.();
    alerts.raise({
      type: "approval",
      // The request's own title may quote a command.
      title: `${oneLine(requester.name)} is waiting for approval`,
      // Any other page shows the request too.
      path: about?.type === "chat" ? pagePath("/agents", { chat: about.id }) : "/processes",
      ...(about?.type === "process" && aboutRun(about.id)),
      approvalId: resource.id,
      role: "operator",
      userIds: onlyUserId === undefined ? undefined : [onlyUserId],
    });
  });
}
