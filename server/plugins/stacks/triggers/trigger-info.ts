import type { ServiceInfo } from "../schemas";
import { isBetweenRuns } from "../supervision/conditions";
import type { Service } from "../supervision/service";

type TriggerInfo = Pick<
  ServiceInfo,
  "reason" | "standby" | "next_run_time" | "changed_file" | "watch_problem"
>;

/** What a service's status says of its watch and its times. */
export function triggerInfo({ record, triggers }: Service, reason = record.reason): TriggerInfo {
  const { watchProblem, areArmed } = triggers;
  return {
    reason: [reason, watchProblem].filter(Boolean).join(" ") || undefined,
    standby: (areArmed && isBetweenRuns(record)) || undefined,
    next_run_time: areArmed ? record.nextTime : undefined,
    changed_file: record.changedFile,
    watch_problem: watchProblem,
  };
}
