/** The difference between a stack's files and what is in force. The status shows it, and every order draws on it. */
import { isDeepStrictEqual } from "node:util";
import { append } from "../../../shared/groups";
import type { ServiceDefinition } from "./definition";
import { digestFor } from "./env-files";
import { byDefault } from "./graph";
import type { LoadedStack } from "./loading";
import type { ServiceRecord, StackRecord } from "./records";
import type { EditAction } from "./schemas";
import { isOngoing, type ServiceView, wasNeverAskedFor } from "./supervision/conditions";

/** By service, what putting the files in force does to it. A service that they leave as it is has no entry. */
export type Edit = Map<string, EditAction>;

export type InForce = ReadonlyMap<string, ServiceView & { isInOldFolder?: boolean }>;

/** Someone has asked for some of it, and has not stopped that since. It may have ended by itself. */
export function isWanted(inForce: InForce): boolean {
  return [...inForce.values()].some(({ record }) => record.wantedBy);
}

export function editOf(loaded: LoadedStack, inForce: InForce, { scope }: StackRecord): Edit {
  const welcome = isWanted(inForce) && scope !== "named" ? byDefault(loaded, scope) : new Set<string>();
  const edit: Edit = new Map();
  for (const definition of loaded.services) {
    const { record, isInOldFolder } = inForce.get(definition.name) ?? {};
    if (record && !isInOldFolder && !differs(record, definition, loaded)) continue;
    edit.set(definition.name, actionFor(record, definition, welcome.has(definition.name)));
  }
  const inFile = new Map(loaded.services.map((definition) => [definition.name, definition]));
  addNewDependencies(edit, inFile, inForce);
  addHeldDependents(edit, inFile, inForce);
  for (const name of inForce.keys()) if (!inFile.has(name)) edit.set(name, "remove");
  return edit;
}

export function starts(action: EditAction | undefined): boolean {
  return action === "start" || action === "restart";
}

function differs(record: ServiceRecord, definition: ServiceDefinition, loaded: LoadedStack): boolean {
  if (!isDeepStrictEqual(record.definition, definition)) return true;
  // An env_file is read at each start, so its edit matters only to a run that is going or has failed.
  const mayMatter = record.wantedBy && ["starting", "running", "ready", "failed"].includes(record.state);
  if (!mayMatter || record.envFilesDigest === undefined) return false;
  return record.envFilesDigest !== digestFor(definition, (file) => loaded.envFiles[file]);
}

function actionFor(
  record: ServiceRecord | undefined,
  definition: ServiceDefinition,
  isWelcome: boolean,
): EditAction {
  if (!record) return isWelcome ? "start" : "add";
  const isActive = isOngoing(record);
  if (isNewlyDisabled(record, definition)) return isActive ? "stop" : "update";
  if (!record.wantedBy) return record.definition.disabled && isWelcome ? "start" : "update";
  if (isActive) return record.state === "waiting" ? "start" : "restart";
  return record.state === "completed" || definition.disabled ? "update" : "start";
}

export function isNewlyDisabled({ definition: before }: ServiceRecord, after: ServiceDefinition): boolean {
  return (
    (after.disabled && !before.disabled) || (after.problem !== undefined && before.problem === undefined)
  );
}

/** A service that starts brings a dependency that it has gained, unless that is disabled or was stopped. */
function addNewDependencies(edit: Edit, inFile: Map<string, ServiceDefinition>, inForce: InForce): void {
  const starting = new Set([...edit].flatMap(([name, action]) => (starts(action) ? name : [])));
  for (const name of starting) {
    const before = inForce.get(name)?.record;
    const known = new Set(before?.wantedBy ? before.definition.dependsOn.map((one) => one.name) : []);
    for (const { name: needed, orderOnly } of inFile.get(name)?.dependsOn ?? []) {
      const record = inForce.get(needed)?.record;
      if (orderOnly || known.has(needed) || inFile.get(needed)?.disabled) continue;
      if (record && !wasNeverAskedFor(record)) continue;
      edit.set(needed, "start");
      starting.add(needed);
    }
  }
}

/** What was skipped for want of a service gets another chance when that one starts, or is no longer waited for. */
export function addHeldDependents(
  edit: Edit,
  inFile: Map<string, ServiceDefinition>,
  inForce: InForce,
): void {
  const dependents = new Map<string, ServiceRecord[]>();
  for (const { name, dependsOn, disabled } of inFile.values()) {
    const record = inForce.get(name)?.record;
    if (!record?.wantedBy || disabled || !["skipped", "waiting"].includes(record.state)) continue;
    for (const one of dependsOn) append(dependents, one.name, record);
  }
  const isReleased = (name: string): boolean => edit.has(name) && inFile.get(name)?.disabled === true;
  const changed = new Set(
    [...edit].flatMap(([name, action]) => (starts(action) || isReleased(name) ? name : [])),
  );
  for (const name of changed) {
    for (const { definition, state } of dependents.get(name) ?? []) {
      if (state === "waiting" && !isReleased(name)) continue;
      edit.set(definition.name, "start");
      changed.add(definition.name);
    }
  }
}
