import { useQuery, type UseQueryResult } from "@tanstack/react-query";
import type { ToolOutputs } from "../api/client";
import { useClient, useFrontClient } from "../api/provider";
import { useFollowHosts } from "../hosts/use-follow-hosts";
import { useHosts } from "../hosts/use-hosts";

/** The share links of a hub's boxes. They are not asked for on any other server, or while one box is chosen. */
export function useBoxShares(): UseQueryResult<ToolOutputs["host_list_shares"], { message: string }> {
  const { tools, cache } = useFrontClient();
  const { host } = useClient();
  const enabled = useHosts().data?.fleet_role === "hub" && host === undefined;
  const hosts = useHosts({ withReports: enabled }).data?.hosts ?? [];
  const query = useQuery(tools.host_list_shares.queryOptions({}, { enabled, staleTime: 0 }), cache);
  useFollowHosts(query, enabled ? hosts.filter(({ local }) => !local) : [], "shares_changed_time");
  return query;
}
