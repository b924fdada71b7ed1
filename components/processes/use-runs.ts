import { useInfiniteQuery } from "@tanstack/react-query";
import { useEffect, useMemo } from "react";
import type { ProcessInfo } from "@/server/plugins/processes/schemas";
import { useClient } from "../api/provider";
import type { ProjectLabel } from "@/shared/project-label";
import { isCurrent } from "@/shared/run-filter";
import { runListOptions, runsOf } from "../api/run-lists";

export const SHOW_OPTIONS = {
  all: "All",
  running: "Running",
  ended: "Ended",
  failed: "Failed",
  pinned: "Pinned",
};
export type Show = keyof typeof SHOW_OPTIONS;

const ALIVE_PAGE_SIZE = 1000;
const PAST_PAGE_SIZE = 100;
/** Each list that is kept has to be updated at each event, and typing a filter makes many. */
const UNUSED_LIST_LIFETIME_MS = 10_000;

export interface Runs {
  alive: ProcessInfo[];
  past: ProcessInfo[];
  loading: boolean;
  error: Error | undefined;
  retry: () => void;
  /** Missing when there are no older runs, or they are on their way. */
  loadOlder?: () => void;
}

/** Two lists, so that a server started a month ago is not buried under the runs that have ended since. */
export function useRuns(show: Show, query: string, project?: ProjectLabel): Runs {
  const client = useClient();
  const wantsAlive = show === "all" || show === "running";
  const wantsPast = show !== "running";
  const text = { ...project, query: query || undefined };

  const aliveList = useInfiniteQuery({
    ...runListOptions(client, { ...text, max_results: ALIVE_PAGE_SIZE }),
    enabled: wantsAlive,
    gcTime: UNUSED_LIST_LIFETIME_MS,
  });
  const only = show === "failed" || show === "pinned" ? show : "ended";
  const pastList = useInfiniteQuery({
    ...runListOptions(client, { ...text, include_terminated: true, only, max_results: PAST_PAGE_SIZE }),
    enabled: wantsPast,
    gcTime: UNUSED_LIST_LIFETIME_MS,
  });

  const aliveIsPartial = aliveList.hasNextPage && !aliveList.isFetching && !aliveList.isError;
  const { fetchNextPage: loadMoreAlive, data: alivePages } = aliveList;
  useEffect(() => {
    if (aliveIsPartial) void loadMoreAlive();
  }, [aliveIsPartial, alivePages, loadMoreAlive]);

  const pastPages = pastList.data;
  const sections = useMemo(() => {
    const pinned = show === "pinned" ? runsOf(pastPages) : [];
    const alive = wantsAlive ? runsOf(alivePages) : pinned.filter(isCurrent);
    const aliveIds = new Set(alive.map((run) => run.process_id));
    const past = wantsPast ? runsOf(pastPages).filter((run) => !aliveIds.has(run.process_id)) : [];
    return { alive, past };
  }, [show, wantsAlive, wantsPast, alivePages, pastPages]);

  const lists = [...(wantsAlive ? [aliveList] : []), ...(wantsPast ? [pastList] : [])];
  const canLoadOlder = wantsPast && pastList.hasNextPage && !pastList.isFetching && !pastList.isError;
  return {
    ...sections,
    loading: lists.some((list) => list.isPending),
    error: lists.find((list) => list.error)?.error ?? undefined,
    retry: () => lists.forEach((list) => void list.refetch()),
    loadOlder: canLoadOlder ? () => void pastList.fetchNextPage({ cancelRefetch: false }) : undefined,
  };
}
