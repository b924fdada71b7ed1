import { useEffect, useEffectEvent, useRef } from "react";
import type { HostInfo } from "@/server/plugins/fleet/schemas";

/** Each reading asks every box, so a large fleet is read less often. */
const PAUSE_MS_A_HOST = 50;

interface FleetQuery {
  refetch: () => unknown;
  dataUpdatedAt: number;
  isFetching: boolean;
}

/** A hub hears no events of its boxes. This reads a query again when a box comes, goes or reports a change. */
export function useFollowHosts(
  { refetch, dataUpdatedAt, isFetching }: FleetQuery,
  hosts: HostInfo[],
  changedTime: "runs_changed_time" | "shares_changed_time",
): void {
  const revision = hosts.map(({ online, report }) => online && report?.[changedTime]).join();
  const readRevision = useRef(revision);
  const readAgain = useEffectEvent(() => {
    readRevision.current = revision;
    refetch();
  });
  useEffect(() => {
    if (isFetching || revision === readRevision.current) return undefined;
    const timer = setTimeout(readAgain, dataUpdatedAt + PAUSE_MS_A_HOST * hosts.length - Date.now());
    return () => clearTimeout(timer);
  }, [revision, isFetching, dataUpdatedAt, hosts.length]);
}
