/** What a service's record holds at the points of its life that several orders lead to. */
import type { ServiceDefinition } from "../definition";
import type { ServiceRecord } from "../records";

export const NO_RUN_YET = { envFilesDigest: undefined, commandThatRan: undefined, watchedNames: undefined };
export const FRESH = {
  progress: "none",
  restarts: 0,
  quickEnds: 0,
  reason: undefined,
  standby: undefined,
  changedFile: undefined,
  ...NO_RUN_YET,
} as const;
export const UNSCHEDULED = { nextTime: undefined, standby: undefined };
export const WITH_A_RUN = new Set(["starting", "running", "ready"]);

export function idleRecord(definition: ServiceDefinition): ServiceRecord {
  const state = definition.disabled ? "disabled" : "stopped";
  return {
    version: 1,
    definition,
    state,
    reason: definition.problem,
    progress: "none",
    restarts: 0,
    quickEnds: 0,
  };
}

/** It has a run, or is between one and the next. */
export function isUnderWay({ state }: ServiceRecord): boolean {
  return WITH_A_RUN.has(state) || state === "restarting";
}
