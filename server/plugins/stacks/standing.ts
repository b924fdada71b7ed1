import type { ManagedBy } from "../processes/plugin";
import { isFinal } from "./supervision/conditions";
import type { Service } from "./supervision/service";

/** How a stack's service, or a plain run with a policy, is doing. */
export interface ServiceStanding {
  managedBy: ManagedBy;
  name: string;
  /** The title of its stack, if it has one. */
  stack?: string;
  /** `coming` is not yet well, or between two runs. After `failed`, only a person starts it. */
  phase: "up" | "coming" | "completed" | "failed" | "stopped";
  runId?: string;
  successCodes: number[];
}

export function standingOf(service: Service, managedBy: ManagedBy, stack?: string): ServiceStanding {
  const { runId, definition } = service.record;
  const { name, successCodes } = definition;
  return { managedBy, name, stack, phase: phaseOf(service), runId, successCodes };
}

function phaseOf({ record, isUp, isActive, triggers }: Service): ServiceStanding["phase"] {
  const { state, progress, unhealthy, definition } = record;
  if (state === "completed") return state;
  if (isFinal(state) && !isActive && !triggers.areArmed) return state === "failed" ? state : "stopped";
  // One that was ready, and is now only running, is failing its readiness probe.
  const isWell = state === "ready" || (state === "running" && progress !== "ready");
  const isAlive = !definition.liveness || unhealthy === false;
  // A scheduled job is well only once it has completed.
  return isUp && isWell && isAlive && !definition.schedule ? "up" : "coming";
}
