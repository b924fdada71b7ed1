import { useQuery } from "@tanstack/react-query";
import { useMemo } from "react";
import type { ApprovalInfo } from "@/server/plugins/approvals/schemas";
import { useMay } from "../api/caller";
import { useFrontClient } from "../api/provider";
import { useHosts } from "../hosts/use-hosts";

const ASK_AGAIN_MS = 2000;

/** `host` is absent for the server that serves the page. */
export type WaitingApproval = ApprovalInfo & { host?: string };

/** The requests of the whole fleet, whichever box is chosen. Oldest first. */
export function useWaitingApprovals(): WaitingApproval[] {
  const { tools, cache } = useFrontClient();
  const mayDecide = useMay("front")("approval_list");
  const isHub = useHosts().data?.fleet_role === "hub";
  // Two queries, so that a slow box does not hold up the hub's own requests.
  const { data: own } = useQuery(tools.approval_list.queryOptions({}, { enabled: mayDecide }), cache);
  const { data: ofBoxes } = useQuery(
    tools.host_list_approvals.queryOptions(
      {},
      {
        enabled: mayDecide && isHub,
        refetchInterval: ({ state }) => (state.data?.unreachable.length ? ASK_AGAIN_MS : false),
      },
    ),
    cache,
  );
  return useMemo(() => {
    const all = mayDecide ? [own, ofBoxes].flatMap((page) => page?.approvals ?? []) : [];
    return all.toSorted((a, b) => a.created_time - b.created_time);
  }, [mayDecide, own, ofBoxes]);
}
