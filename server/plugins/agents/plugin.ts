import type { Plugin, PluginContext } from "../../kernel/plugin";
import { socketRoutesPoint } from "../../kernel/points";
import { VERSION } from "../../store/installation";
import { approvalsPlugin } from "../approvals/plugin";
import { logsPlugin } from "../logs/plugin";
import { processesPlugin } from "../processes/plugin";
import type { Services } from "../services";
import { type TeamEvent, teamPlugin } from "../team/plugin";
import { chatRoute } from "./chat-route";
import { Chats } from "./chats";
import { engineSourcesPoint } from "./engine";
import { Engines } from "./engines";
import { ENGINES_CHANGED } from "./schemas";
import { agentSettings } from "./settings";
import { changeTools } from "./tools/change-tools";
import { chatTools } from "./tools/chat-tools";
import { configTools } from "./tools/config-tools";
import { messageTools } from "./tools/message-tools";
import { sessionTools } from "./tools/session-tools";

export {
  type ChatHost,
  type Engine,
  EngineError,
  type EngineSession,
  engineSourcesPoint,
  type Message,
} from "./engine";
export { linesOf } from "./files";
export { PROVIDER_URLS } from "./presets";
export { type AcpAgentSettings, agentSettings, AUTODEV_CONTEXT_SIZE, type ModelSettings } from "./settings";
export {
  type AgentEvent,
  type ChatControls,
  ENGINES_CHANGED,
  type ItemDraft,
  type SessionHealth,
  type TimelineItem,
} from "./schemas";
export { isCommand, retell, transcriptOf, untoldReverts, userText } from "./transcript";

const MAX_IDLE_CHECK_MS = 30_000;

const agentTools = (chats: Chats, engines: Engines, context: PluginContext<Services>) => ({
  ...chatTools(chats, context),
  ...messageTools(chats),
  ...changeTools(chats),
  ...sessionTools(chats, engines),
  ...configTools(context.services.config, engines, chats),
});

export type AgentTools = ReturnType<typeof agentTools>;

export const agentsPlugin: Plugin<Services, Pick<Chats, "cleanUpWith" | "infoOf">> = {
  id: "porthole.agents",
  name: "Agents",
  version: VERSION,
  description: "Chats with coding agents and models, which outlive the browser.",
  dependsOn: [processesPlugin.id, logsPlugin.id, approvalsPlugin.id, teamPlugin.id],
  points: [engineSourcesPoint],
  settings: agentSettings,
  async activate(context) {
    const { config } = context.services;
    const engines = new Engines(
      () => context.extensionsOf(engineSourcesPoint),
      () => context.publish(ENGINES_CHANGED),
    );
    const chats = new Chats(context, engines, context.use(approvalsPlugin));
    await chats.load();
    context.onRelease(async () => void (await Promise.all(chats.all().map((chat) => chat.suspend()))));
    context.onRelease(config.onChange(() => engines.forgetTests()));
    context.subscribe<TeamEvent>("user.changed", () => chats.followUsers());

    const idleMs = (): number => config.of(agentSettings).agents.idle_minutes * 60_000;
    const rest = (): void => {
      for (const chat of chats.all()) void chat.restIfIdle(idleMs());
    };
    const timer = setInterval(rest, Math.min(MAX_IDLE_CHECK_MS, idleMs()));
    context.onRelease(() => clearInterval(timer));

    context.contributeTools(agentTools(chats, engines, context));
    context.contribute(socketRoutesPoint, chatRoute(chats, context.dispatcher));
    return chats;
  },
};
