import type { ServiceRecord } from "../records";
import { isBetweenRuns } from "../supervision/conditions";
import { WITH_A_RUN } from "../supervision/record-states";

/**
 * What becomes of a service's runs when its time comes: those that are still going are left to finish beside the new
 * one. Undefined if the time is skipped, because there is no room or a start is already on its way.
 */
export function runsAtItsTime(
  record: ServiceRecord,
  isRunning: (runId: string) => boolean,
): Pick<ServiceRecord, "runId" | "earlierRunIds"> | undefined {
  const { definition, state, progress, runId, earlierRunIds = [] } = record;
  const hasRun = WITH_A_RUN.has(state) && progress !== "none";
  if (!hasRun && !isBetweenRuns(record)) return undefined;
  const going = [...earlierRunIds, ...(hasRun && runId ? [runId] : [])].filter(isRunning);
  if (going.length >= (definition.schedule?.maxConcurrent ?? Infinity)) return undefined;
  return {
    runId: runId && going.includes(runId) ? undefined : runId,
    earlierRunIds: going.length > 0 ? going : undefined,
  };
}
