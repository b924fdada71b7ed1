import type { Calls } from "./gateway/calls";
import { anyToolProcedure, router, toolProcedures } from "./gateway/trpc";
import { eventsProcedure } from "./gateway/trpc-events";
import type { EventBus } from "./kernel/events";
import type { RegistryEvent } from "./kernel/plugin";
import type { AgentEvent, AgentTools } from "./plugins/agents/plugin";
import type { AlertEvent, AlertTools } from "./plugins/alerts/plugin";
import type { AnswerTools } from "./plugins/answers/plugin";
import type { ApprovalEvent, ApprovalTools } from "./plugins/approvals/plugin";
import type { AuditEvent, AuditTools } from "./plugins/audit/plugin";
import type { EditorEvent, EditorTools } from "./plugins/editors/plugin";
import type { ExecEvent, ExecTools } from "./plugins/exec/plugin";
import type { ExplorerTools, IdeEvent } from "./plugins/explorer/plugin";
import type { IdeTools } from "./plugins/ides/plugin";
import type { InspectorTools } from "./plugins/inspector/plugin";
import type { FleetEvent, FleetTools } from "./plugins/fleet/plugin";
import type { KotlinTools } from "./plugins/kotlin/plugin";
import type { LoaderTools } from "./plugins/loader/plugin";
import type { LogTools } from "./plugins/logs/plugin";
import type { MonitorEvent, MonitorTools } from "./plugins/monitor/plugin";
import type { MountEvent, MountTools } from "./plugins/mounts/plugin";
import type { PreviewEvent, PreviewTools } from "./plugins/previews/plugin";
import type { ProcessEvent, ProcessTools } from "./plugins/processes/plugin";
import type { SearchTools } from "./plugins/search/plugin";
import type { SharingTools, ViewEvent } from "./plugins/sharing/plugin";
import type { StackEvent, StackTools } from "./plugins/stacks/plugin";
import type { TeamEvent, TeamTools } from "./plugins/team/plugin";

type BuiltInTools = ProcessTools &
  PreviewTools &
  SearchTools &
  LogTools &
  AgentTools &
  TeamTools &
  SharingTools &
  AlertTools &
  AnswerTools &
  ApprovalTools &
  AuditTools &
  MonitorTools &
  ExecTools &
  KotlinTools &
  FleetTools &
  LoaderTools &
  MountTools &
  EditorTools &
  ExplorerTools &
  IdeTools &
  InspectorTools &
  StackTools;

export type DashboardEvent =
  | RegistryEvent
  | ProcessEvent
  | PreviewEvent
  | AgentEvent
  | TeamEvent
  | ViewEvent
  | AlertEvent
  | ApprovalEvent
  | AuditEvent
  | MonitorEvent
  | ExecEvent
  | FleetEvent
  | MountEvent
  | EditorEvent
  | IdeEvent
  | StackEvent;

/** Each built-in tool under its own name: a query if it reads, a mutation if it writes. */
export function createRouter(calls: Calls, events: EventBus) {
  return router({
    ...toolProcedures<BuiltInTools>(calls),
    anyTool: anyToolProcedure(calls),
    events: eventsProcedure<DashboardEvent>(calls, events),
  });
}

export type AppRouter = ReturnType<typeof createRouter>;
