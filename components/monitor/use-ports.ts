import { useQuery } from "@tanstack/react-query";
import { RUN_RECENT } from "../api/metrics-cache";
import { useClient } from "../api/provider";

/** The ports that a run listens on, or with "seen_ports" all that it ever has. */
export function usePorts(processId: string, which: "ports" | "seen_ports" = "ports"): number[] {
  const { data } = useQuery({
    ...useClient().tools.get_process_metrics.queryOptions({ process_id: processId, ...RUN_RECENT }),
    select: (metrics) => metrics[which],
  });
  return data ?? [];
}
