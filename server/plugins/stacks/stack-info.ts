import { isDeepStrictEqual } from "node:util";
import type { ServiceDefinition } from "./definition";
import type { StackRecord } from "./records";
import type { ServiceInfo, StackInfo } from "./schemas";
import type { StackFile } from "./stack-file";
import { isInCrashLoop } from "./supervision/restart-policy";
import type { Service } from "./supervision/service";

export function toStackInfo(
  stack: { id: string; record: StackRecord; services: Map<string, Service>; file: StackFile },
  commandFailures: Map<string, string>,
): StackInfo {
  const { loaded, error } = stack.file;
  const { name, format, source, order } = stack.record;
  const inFile = new Map(loaded?.services.map((definition) => [definition.name, definition]));
  const services = [...new Set([...order, ...stack.services.keys()])].flatMap((one) => {
    const service = stack.services.get(one);
    return service ? toServiceInfo(service, loaded && (inFile.get(one) ?? null)) : [];
  });
  const hasNewServices = [...inFile.keys()].some((one) => !stack.services.has(one));
  const unset = Array.from(
    commandFailures,
    ([variable, failure]) => `${variable} got no value from env_cmds, because its command ${failure}.`,
  );
  return {
    stack_id: stack.id,
    name,
    file: source.file,
    overrides: source.overrides,
    format,
    services,
    warnings: [...(loaded?.warnings ?? []), ...unset],
    pending: hasNewServices || services.some((service) => service.pending),
    file_error: error,
  };
}

/** `inFile` is null if the file no longer has the service, and undefined if the file cannot be read. */
function toServiceInfo(
  { record, isActive }: Service,
  inFile: ServiceDefinition | null | undefined,
): ServiceInfo {
  const { definition, state, reason, runId, restarts, progress } = record;
  const isLaunching = state === "starting" && progress === "none";
  return {
    name: definition.name,
    state,
    reason,
    process_id: isLaunching ? undefined : runId,
    restarts,
    command: definition.command,
    depends_on: definition.dependsOn.map(({ name, condition }) => ({ name, condition })),
    stopping: (isActive && !record.wantedBy) || undefined,
    crash_loop: isInCrashLoop(record) || undefined,
    pending: (inFile !== undefined && !isDeepStrictEqual(inFile, definition)) || undefined,
  };
}
