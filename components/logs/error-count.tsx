import type { ReactNode } from "react";
import { formatCount } from "../ui/format";
import { useCounts } from "./use-counts";

const FOLLOW_MS = 2000;

/** How many errors a service's latest run has logged. All of a stack's services share one call. */
export function ErrorCount({ stackId, processId }: { stackId: string; processId: string }): ReactNode {
  const input = { stack_id: stackId, latest_runs: true, level: "error", max_buckets: 1 } as const;
  const count = useCounts(input, FOLLOW_MS).data?.by_run[processId];
  if (!count) return null;
  return (
    <span title="In its latest run" className="shrink-0 text-xs text-danger">
      {formatCount(count, "error")}
    </span>
  );
}
