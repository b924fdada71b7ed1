import { keepPreviousData, useQuery, type UseQueryResult } from "@tanstack/react-query";
import type { LogCounts } from "@/server/plugins/logs/schemas";
import type { ToolInputs } from "../api/client";
import { useClient } from "../api/provider";

/** A flood takes long to count, so the pause grows with that, and leaves the box to its work. */
const PAUSE_PER_MS_TAKEN = 5;

/** Asks again every `intervalMs`, if there is one. No event tells of output. */
export function useCounts(input: ToolInputs["log_count"], intervalMs?: number): UseQueryResult<LogCounts> {
  const { tools, rpc } = useClient();
  return useQuery({
    // So it is counted once more when its run has ended.
    queryKey: [...tools.log_count.queryKey(input), intervalMs],
    async queryFn({ signal }) {
      const start = performance.now();
      return { ...(await rpc.log_count.query(input, { signal })), tookMs: performance.now() - start };
    },
    refetchInterval: ({ state: { data } }) =>
      intervalMs !== undefined && Math.max(intervalMs, (data?.tookMs ?? 0) * PAUSE_PER_MS_TAKEN),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
}
