import { gatewaySettings } from "./gateway/settings";
import { acpPlugin } from "./plugins/acp/plugin";
import { agentsPlugin } from "./plugins/agents/plugin";
import { alertsPlugin } from "./plugins/alerts/plugin";
import { answersPlugin } from "./plugins/answers/plugin";
import { approvalsPlugin } from "./plugins/approvals/plugin";
import { auditPlugin } from "./plugins/audit/plugin";
import { editorsPlugin } from "./plugins/editors/plugin";
import { execPlugin } from "./plugins/exec/plugin";
import { explorerPlugin } from "./plugins/explorer/plugin";
import { fleetPlugin } from "./plugins/fleet/plugin";
import { idesPlugin } from "./plugins/ides/plugin";
import { inspectorPlugin } from "./plugins/inspector/plugin";
import { intellijLivePlugin } from "./plugins/intellij-live/plugin";
import { intellijPlugin } from "./plugins/intellij/plugin";
import { jvmPlugin } from "./plugins/jvm/plugin";
import { kotlinPlugin } from "./plugins/kotlin/plugin";
import { llmPlugin } from "./plugins/llm/plugin";
import { loaderPlugin } from "./plugins/loader/plugin";
import { logsPlugin } from "./plugins/logs/plugin";
import { monitorPlugin } from "./plugins/monitor/plugin";
import { mountsPlugin } from "./plugins/mounts/plugin";
import { previewsPlugin } from "./plugins/previews/plugin";
import { processesPlugin } from "./plugins/processes/plugin";
import { searchPlugin } from "./plugins/search/plugin";
import { sharingPlugin } from "./plugins/sharing/plugin";
import { stacksPlugin } from "./plugins/stacks/plugin";
import { swingPlugin } from "./plugins/swing/plugin";
import { teamPlugin } from "./plugins/team/plugin";
import { vscodeLivePlugin } from "./plugins/vscode-live/plugin";
import { vscodePlugin } from "./plugins/vscode/plugin";

export const BUILT_IN_PLUGINS = [
  auditPlugin,
  processesPlugin,
  stacksPlugin,
  searchPlugin,
  logsPlugin,
  teamPlugin,
  previewsPlugin,
  sharingPlugin,
  approvalsPlugin,
  monitorPlugin,
  explorerPlugin,
  intellijPlugin,
  vscodePlugin,
  idesPlugin,
  jvmPlugin,
  editorsPlugin,
  intellijLivePlugin,
  vscodeLivePlugin,
  inspectorPlugin,
  swingPlugin,
  execPlugin,
  kotlinPlugin,
  agentsPlugin,
  acpPlugin,
  llmPlugin,
  loaderPlugin,
  mountsPlugin,
  alertsPlugin,
  fleetPlugin,
  answersPlugin,
];

/** All that config.yaml may have. It is checked before any plugin starts. */
export const ALL_SETTINGS = [gatewaySettings, ...BUILT_IN_PLUGINS.flatMap(({ settings }) => settings ?? [])];
