import type { PluginContext } from "../../../kernel/plugin";
import { type AgentEvent, agentsPlugin } from "../../agents/plugin";
import type { Services } from "../../services";
import type { Alerts } from "../alerts";
import { pagePath } from "../links";
import { oneLine } from "../wording";

/** Tells a chat's owner that its agent has stopped working. */
export function watchTurns(alerts: Alerts, context: PluginContext<Services>): void {
  const working = alerts.notes<true>("turn");

  const check = (chatId: string): void => {
    const chat = context.use(agentsPlugin).infoOf(chatId);
    const wasWorking = working.get(chatId);
    const isWorking = chat?.state === "working" || chat?.state === "waiting";
    working.set(chatId, isWorking || undefined);
    if (!chat || !wasWorking || isWorking) return;
    // A chat's title is the start of what was said in it.
    const agent = `${oneLine(chat.owner.name)}'s agent`;
    alerts.raise({
      type: "turn_ended",
      title: `${agent} ${chat.state === "error" ? "has stopped with an error" : "has finished its turn"}`,
      path: pagePath("/agents", { chat: chatId }),
      userIds: [chat.owner.user_id],
    });
  };

  context.subscribe<AgentEvent>("chat.changed", ({ resource }) => check(resource.id));
  for (const [chatId] of working.entries()) check(chatId);
}
