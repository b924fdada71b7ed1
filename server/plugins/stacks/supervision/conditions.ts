import { setMaxListeners } from "node:events";
import type { Condition, Dependency } from "../definition";
import type { ServiceRecord } from "../records";
import type { ServiceState } from "../schemas";
import { mayAskServer } from "./probed-ports";

const MAX_NAMED = 3;
const FINAL_STATES = new Set<ServiceState>(["completed", "failed", "skipped", "stopped", "disabled"]);

export const isFinal = (state: ServiceState): boolean => FINAL_STATES.has(state);

/** It has no run, and none is on its way. */
export const isBetweenRuns = ({ state, standby }: ServiceRecord): boolean =>
  isFinal(state) || standby === true;

/** It has not ended, or its schedule will run it again. */
export const isOngoing = ({ state, definition, nextTime }: ServiceRecord): boolean =>
  !isFinal(state) || (definition.schedule !== undefined && nextTime !== undefined);

const CONDITION_WORDS: Record<Condition, string> = {
  process_started: "start",
  process_completed: "end",
  process_completed_successfully: "complete successfully",
  process_healthy: "be healthy",
  process_log_ready: "print its ready line",
};

export interface ServiceView {
  record: ServiceRecord;
  /** Some process of its latest run is alive, though the run itself may have ended. */
  hasProcesses: boolean;
}

export interface DependencyView extends ServiceView {
  /** Its run has been seen alive since the server started, and is not ending. */
  isUp: boolean;
  changed(signal: AbortSignal): Promise<void>;
}

export function awaitsEndOf(name: string, dependencies: Dependency[]): boolean {
  return dependencies.some((one) => one.name === name && one.condition.startsWith("process_completed"));
}

/** It has never had a run, or starts only by name. */
export function wasNeverAskedFor({ state, runId, reason }: ServiceRecord): boolean {
  return state === "disabled" || (state === "stopped" && !runId && !reason);
}

/** Whether a service has been stopped short of what a dependent needs of it. */
export function isStoppedShortOf(condition: Condition, service: ServiceView): boolean {
  const { record } = service;
  if (record.wantedBy || record.definition.disabled || wasNeverAskedFor(record)) return false;
  if (condition === "process_started" || condition === "process_completed") return false;
  return record.state !== "completed" || (condition === "process_healthy" && isGone(service));
}

/** It has crashed, or was a server and has left nothing behind. Its port may be another checkout's by now. */
function isGone({ record: { state, definition, outsideSockets = [] }, hasProcesses }: ServiceView): boolean {
  if (state !== "completed") return isFinal(state);
  return mayAskServer(definition.readiness) && !hasProcesses && outsideSockets.length === 0;
}

/** Resolves once all the conditions hold at the same moment, or with why one never will. */
export async function awaitDependencies(
  { definition: { dependsOn }, startsAnew = false }: ServiceRecord,
  find: (name: string) => DependencyView | undefined,
  onWait: (reason: string) => void,
  signal: AbortSignal,
): Promise<string | undefined> {
  const awaited = dependsOn.flatMap((dependency) => {
    const { name, condition } = dependency;
    const service = find(name);
    return service && isAwaited(service, dependency, startsAnew)
      ? { service, condition, words: `${name} to ${CONDITION_WORDS[condition]}` }
      : [];
  });
  for (;;) {
    const judged = awaited.map((one) => ({ ...one, verdict: judge(one.condition, one.service, startsAnew) }));
    const hopeless = judged.find(({ verdict }) => typeof verdict === "string");
    if (hopeless) return `It needs ${hopeless.words}, but ${hopeless.verdict}.`;
    const unmet = judged.filter(({ verdict }) => !verdict);
    if (unmet.length === 0) return undefined;

    const named = unmet.slice(0, MAX_NAMED).map(({ words }) => words);
    if (unmet.length > MAX_NAMED) named.push(`${unmet.length - MAX_NAMED} more`);
    onWait(`Waiting for ${named.join(", and ")}.`);
    const woken = new AbortController();
    const either = AbortSignal.any([signal, woken.signal]);
    setMaxListeners(0, either);
    await Promise.race(unmet.map(({ service }) => service.changed(either))).finally(() => woken.abort());
  }
}

/** A dependency that nobody has asked for, such as a disabled one, is not waited for, unless it cannot run at all. */
function isAwaited(service: ServiceView, { condition, orderOnly }: Dependency, startsAnew: boolean): boolean {
  const { wantedBy, state, definition, standby } = service.record;
  // As in process-compose, nothing waits for the first time of a schedule.
  if (standby) return false;
  if (orderOnly) return wantedBy !== undefined && !isFinal(state);
  return (
    (wantedBy ?? definition.problem) !== undefined || (startsAnew && isStoppedShortOf(condition, service))
  );
}

/** Whether a condition is met or, as text, why it never will be. */
function judge(condition: Condition, service: DependencyView, startsAnew: boolean): boolean | string {
  const { record, isUp } = service;
  const { definition, state, progress, wantedBy } = record;
  const { name } = definition;
  if (definition.problem) return `${name} cannot run here`;
  if (condition === "process_healthy" && !definition.readiness) return `${name} has no readiness probe`;
  if (!wantedBy) return `${name} ${state === "failed" ? "failed" : "was stopped"}`;

  const hasEnded = isFinal(state);
  const hasEndedReady = hasEnded && !(startsAnew && isGone(service));
  const isMet = {
    process_started: progress !== "none" && (isUp || hasEnded || state === "restarting"),
    process_completed: hasEnded,
    process_completed_successfully: state === "completed",
    process_healthy: progress === "ready" && (hasEndedReady || (isUp && state === "ready")),
    process_log_ready: progress === "ready" && (hasEndedReady || isUp),
  }[condition];
  if (isMet || !hasEnded) return isMet;
  if (state === "skipped") return `${name} was skipped`;
  if (state === "failed") return `${name} failed`;
  return `${name} ${progress === "ready" ? "has ended" : "ended first"}`;
}
