/** How a row looks in the view. */
import { ThemeColor, ThemeIcon, TreeItem, TreeItemCollapsibleState } from "vscode";
import type { ProcessInfo } from "../../../server/plugins/processes/schemas";
import type { ControlAction, ServiceInfo } from "../../../server/plugins/stacks/schemas";
import { describeState, describeWait, hasFailed, isCurrent } from "../../../shared/run-filter";
import { describeService, isActive, isMoving, isUp } from "../../../shared/service-states";
import { processIdOf, type Row, titleOf } from "./rows";

const ICONS = {
  up: new ThemeIcon("circle-filled", new ThemeColor("testing.iconPassed")),
  moving: new ThemeIcon("circle-filled", new ThemeColor("testing.iconQueued")),
  failed: new ThemeIcon("error", new ThemeColor("testing.iconFailed")),
  down: new ThemeIcon("circle-outline"),
};

interface Look {
  state: string;
  icon: ThemeIcon;
  tooltip: string;
  actions: ControlAction[];
}

const actionsWhen = (isOn: boolean): ControlAction[] => (isOn ? ["restart", "stop"] : ["start"]);

export function itemOf(row: Row): TreeItem {
  const { state, icon, tooltip, actions } = lookOf(row);
  const item = new TreeItem(titleOf(row));
  item.id = row.kind === "run" ? row.run.process_id : row.key;
  item.description = state;
  item.iconPath = icon;
  item.tooltip = tooltip;
  item.contextValue = actions.join(" ");
  item.accessibilityInformation = { label: `${titleOf(row)}, ${state}` };
  if (row.kind === "stack") item.collapsibleState = TreeItemCollapsibleState.Expanded;
  else if (processIdOf(row)) item.command = { command: "porthole.open", title: "Open", arguments: [row] };
  return item;
}

export function lookOf(row: Row): Look {
  if (row.kind === "run") return runLook(row.run);
  if (row.kind === "service") return serviceLook(row.service);
  const { services, file, file_error } = row.stack;
  const isPartlyOn = services.some(isActive);
  return {
    state: `${services.filter(isUp).length} of ${services.length} up`,
    icon: new ThemeIcon("layers"),
    tooltip: [file, file_error].filter(Boolean).join("\n"),
    actions: actionsWhen(isPartlyOn),
  };
}

function runLook(run: ProcessInfo): Look {
  const ended = hasFailed(run) ? ICONS.failed : ICONS.down;
  return {
    state: [describeState(run), describeWait(run)].filter(Boolean).join(", "),
    icon: run.stopping ? ICONS.moving : run.status === "RUNNING" ? ICONS.up : ended,
    tooltip: `${run.command}\n${run.working_directory}\nStarted by ${run.started_by.name}`,
    actions: actionsWhen(isCurrent(run)),
  };
}

function serviceLook(service: ServiceInfo): Look {
  const { state, stopping, command, reason } = service;
  const resting = state === "failed" ? ICONS.failed : isUp(service) ? ICONS.up : ICONS.down;
  return {
    state: describeService(service),
    icon: stopping || isMoving(service) ? ICONS.moving : resting,
    tooltip: [command, reason].filter(Boolean).join("\n"),
    actions: actionsWhen(isActive(service)),
  };
}
