import { useQuery, type UseQueryResult } from "@tanstack/react-query";
import type { HostInfo } from "@/server/plugins/fleet/schemas";
import type { ToolOutputs } from "../api/client";
import { useClient, useFrontClient } from "../api/provider";
import { createUrls, type Urls } from "../api/urls";

/** The first is the server that serves the page. With reports, the list is read again on every beat. */
export function useHosts({ withReports = false } = {}): UseQueryResult<
  ToolOutputs["host_list"],
  { message: string }
> {
  const { tools, cache } = useFrontClient();
  return useQuery(tools.host_list.queryOptions({ include_reports: withReports }), cache);
}

export function urlsOn({ name, local }: Pick<HostInfo, "name" | "local">): Urls {
  return createUrls({ host: local ? undefined : name });
}

/** `chosen` is absent for the server that serves the page. */
export function isChosen({ name, local }: HostInfo, chosen: string | undefined): boolean {
  return chosen === undefined ? local : name === chosen;
}

/** The hub knows that the chosen box has gone before the connections to it give up. */
export function useIsHostOffline(): boolean {
  const { host } = useClient();
  return useHosts().data?.hosts.find(({ name }) => name === host)?.online === false;
}
