/** Which part of a pending edit each order puts in force, and what else it starts. */
import { PortholeError } from "../../kernel/errors";
import type { Dependency, ServiceDefinition } from "./definition";
import { addHeldDependents, type Edit, type InForce, starts } from "./edit";
import { byDefault, named, type Selection, withWhatTheyNeed } from "./graph";
import type { LoadedStack } from "./loading";
import type { ServiceRecord, StackRecord } from "./records";
import { isBetweenRuns, isOngoing, isStoppedShortOf } from "./supervision/conditions";
import { isInCrashLoop } from "./supervision/restart-policy";

const isGoing = (record?: ServiceRecord): boolean => record?.wantedBy !== undefined && isOngoing(record);

/** Some of it is going. What is left in a deleted folder does not count, since its jobs' work went with that. */
export function isStackUp(inForce: InForce): boolean {
  return [...inForce.values()].some(({ record, isInOldFolder }) => isGoing(record) && !isInOldFolder);
}

/**
 * It leaves running services alone, unless their folder was replaced, and starts nothing that was not chosen. The
 * rest of the edit stays pending.
 */
export function stepsOfUp(edit: Edit, chosen: Set<string>, inForce: InForce): Edit {
  const isUp = isStackUp(inForce);
  const steps: Edit = new Map([...edit].filter(([, action]) => !starts(action) && action !== "stop"));
  for (const name of chosen) {
    const { record, isInOldFolder } = inForce.get(name) ?? {};
    const isDone = isUp && record?.wantedBy && record.state === "completed";
    if (record && isGoing(record) ? starts(edit.get(name)) && (isInOldFolder || isStuck(record)) : !isDone)
      steps.set(name, "start");
  }
  return steps;
}

/** Such a service has nothing running to disturb, and its edit may be what mends it. */
function isStuck(record: ServiceRecord): boolean {
  return record.state === "waiting" || record.state === "restarting" || isInCrashLoop(record);
}

export interface Restart {
  steps: Edit;
  /** They have ended, and need something that stays stopped. They are left as they are, with any watch. */
  held: Set<string>;
}

/** The whole edit, and a start of all that was going. What ended runs again, unless it is held or was run by name. */
export function stepsOfRestart(
  edit: Edit,
  loaded: LoadedStack,
  inForce: InForce,
  { lastNamed = [] }: StackRecord,
): Restart {
  const recordOf = ({ name }: ServiceDefinition): ServiceRecord | undefined => inForce.get(name)?.record;
  const goesOn = (one: ServiceDefinition): boolean =>
    starts(edit.get(one.name)) || (isGoing(recordOf(one)) && edit.get(one.name) !== "stop");
  const wanted = loaded.services.filter((one) => !goesOn(one) && recordOf(one)?.wantedBy && !one.disabled);
  const held = heldAmong(wanted, edit, inForce);
  const ended = wanted.filter(({ name }) => !held.has(name));
  const defaults = byDefault(loaded);
  const usual = [...loaded.services.filter(goesOn), ...ended.filter(({ name }) => defaults.has(name))];
  const chosen = usual.length > 0 || ended.length === 0 ? usual : [soleTask(ended, lastNamed)];

  const steps: Edit = new Map(edit);
  for (const name of withWhatTheyNeed(chosen, ended)) steps.set(name, "start");
  return { steps, held };
}

/** Those that need a service which stays stopped, directly or through each other. */
function heldAmong(ended: ServiceDefinition[], edit: Edit, inForce: InForce): Set<string> {
  const staysStopped = ({ name, condition, orderOnly }: Dependency): boolean => {
    const service = inForce.get(name);
    return (
      !orderOnly && !starts(edit.get(name)) && service !== undefined && isStoppedShortOf(condition, service)
    );
  };
  const held = new Set(ended.filter(({ dependsOn }) => dependsOn.some(staysStopped)).map(({ name }) => name));
  for (const needed of held) {
    for (const { name, dependsOn } of ended)
      if (dependsOn.some((one) => one.name === needed && !one.orderOnly)) held.add(name);
  }
  return held;
}

/** The task that was last asked for, if the others ran only for its sake. Any other may be `clean` or `publish`. */
function soleTask(ended: ServiceDefinition[], lastNamed: string[]): ServiceDefinition {
  const [task, ...others] = ended.filter(({ name }) => lastNamed.includes(name));
  if (task && others.length === 0 && withWhatTheyNeed([task], ended).size === ended.length) return task;
  throw new PortholeError(
    "invalid_input",
    "Nothing is running, and several tasks have been run by name, so none was repeated. Start the one that you want.",
  );
}

/**
 * One service as the file now has it. Of the others, only what was skipped for want of it starts with it, and a
 * dependency that is new or mended.
 */
export function stepsOfControl(
  edit: Edit,
  loaded: LoadedStack,
  inForce: InForce,
  order: { name: string; action: "start" | "restart" },
): Edit {
  const isGoingNow = ({ name }: ServiceDefinition): boolean => {
    const record = inForce.get(name)?.record;
    return record?.wantedBy !== undefined && !isBetweenRuns(record);
  };
  const targets = named(loaded.services, order.name).filter(
    (one) => order.action === "restart" || !isGoingNow(one),
  );
  const unfit = targets.find((one) => one.problem && isGoingNow(one));
  if (unfit)
    throw new PortholeError(
      "conflict",
      `${unfit.name} was left running, since it could not start again. ${unfit.problem}`,
    );

  const awaited = loaded.services.filter(
    ({ name, disabled }) => edit.get(name) === "start" || (edit.get(name) === "add" && !disabled),
  );
  const released: Edit = new Map(targets.map(({ name }) => [name, "start"]));
  // A task that runs only by name, such as `publish`, must be asked for again.
  const defaults = byDefault(loaded);
  const skipped = loaded.services.filter(
    ({ name }) => defaults.has(name) && inForce.get(name)?.record.state === "skipped",
  );
  addHeldDependents(
    released,
    new Map([...awaited, ...skipped, ...targets].map((one) => [one.name, one])),
    inForce,
  );
  const chosen = loaded.services.filter(({ name }) => released.has(name));
  return new Map(Array.from(withWhatTheyNeed(chosen, awaited), (name) => [name, "start"]));
}

/** A stack's scope once `selection` has been brought up too. */
export function widened(scope: StackRecord["scope"], selection: Selection): StackRecord["scope"] {
  const { services = [], namespaces = [] } = selection;
  if (services.length > 0) return scope;
  if (namespaces.length === 0 || scope === undefined) return undefined;
  return [...new Set([...(scope === "named" ? [] : scope), ...namespaces])];
}
