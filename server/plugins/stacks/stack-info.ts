import type { ProjectLabel } from "../../../shared/project-label";
import { editOf, isWanted } from "./edit";
import { hasNoDefault } from "./graph";
import { portsInfo } from "./ports/info";
import type { StackRecord } from "./records";
import type { EditAction, ServiceInfo, StackInfo } from "./schemas";
import type { StackFile } from "./stack-file";
import { isInCrashLoop } from "./supervision/restart-policy";
import type { Service } from "./supervision/service";
import { triggerInfo } from "./triggers/trigger-info";

const EDITED_SINCE = "It has been edited since it ran. Start it to run it as it is now.";
const IN_OLD_FOLDER = "It runs in a folder that was deleted and made again. `porthole up` restarts it.";

export function toStackInfo(
  stack: {
    id: string;
    record: StackRecord;
    services: Map<string, Service>;
    file: StackFile;
    isRestarting: boolean;
    folder: string;
    project: ProjectLabel;
    isFolderGone: boolean;
  },
  commandFailures: Map<string, string>,
  clashes: string[],
): StackInfo {
  const { loaded, error } = stack.file;
  const { name, format, source, order } = stack.record;
  const { folder, isFolderGone } = stack;
  const { warnings: portWarnings, ...ports } = portsInfo(stack.record.ports ?? []);
  // While the files cannot be read, nothing of them can be applied.
  const edit =
    loaded && !error ? editOf(loaded, stack.services, stack.record) : new Map<string, EditAction>();
  const services = [...new Set([...order, ...stack.services.keys()])].flatMap((one) => {
    const service = stack.services.get(one);
    return service ? toServiceInfo(service, edit.get(one)) : [];
  });
  const changes = Array.from(edit, ([service, action]) => ({ service, action }));
  const unset = Array.from(
    commandFailures,
    ([variable, failure]) => `${variable} got no value from env_cmds, because its command ${failure}.`,
  );
  return {
    stack_id: stack.id,
    name,
    ...stack.project,
    file: source.file,
    overrides: (loaded ?? source).overrides,
    format,
    services,
    ...ports,
    warnings: [...portWarnings, ...clashes, ...(loaded?.warnings ?? []), ...unset],
    pending: edit.size > 0,
    changes: edit.size > 0 ? changes : undefined,
    restarting: stack.isRestarting || undefined,
    stopped: (!isWanted(stack.services) && !stack.isRestarting && !stack.record.endedBy) || undefined,
    needs_choice: (loaded && hasNoDefault(loaded)) || undefined,
    folder_gone: isFolderGone || undefined,
    file_error: isFolderGone ? `Its folder ${folder} has gone.` : error,
  };
}

function toServiceInfo(service: Service, action: EditAction | undefined): ServiceInfo {
  const { record, isActive } = service;
  const { definition, state, reason, runId, restarts, progress, commandThatRan } = record;
  const notes = [
    reason,
    commandThatRan !== undefined && EDITED_SINCE,
    action && service.isInOldFolder && IN_OLD_FOLDER,
  ];
  const isLaunching = state === "starting" && progress === "none";
  return {
    name: definition.name,
    group: definition.group,
    state,
    ...triggerInfo(service, notes.filter(Boolean).join(" ") || undefined),
    process_id: isLaunching ? undefined : runId,
    restarts,
    command: commandThatRan ?? definition.command,
    depends_on: definition.dependsOn.map(({ name, condition }) => ({ name, condition })),
    stopping: (isActive && !record.wantedBy) || undefined,
    crash_loop: isInCrashLoop(record) || undefined,
    pending: action && true,
    pending_action: action,
  };
}
