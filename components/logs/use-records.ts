import { useMutation, useQuery } from "@tanstack/react-query";
import { useEffect, useEffectEvent, useState } from "react";
import { toast } from "sonner";
import type { LogRecord } from "@/server/plugins/logs/schemas";
import { cursorAt } from "@/shared/log-records";
import { useClient } from "../api/provider";
import type { Selection } from "./subject";

const PAGE = 200;
const MAX_SHOWN = 1000;

interface Stretch {
  records: LogRecord[];
  hasEarlier: boolean;
  /** There are later records than these. */
  isShort: boolean;
}

export interface Records extends Partial<Stretch> {
  error: { message: string } | null;
  retry: () => unknown;
  isFollowing: boolean;
  /** Keeps what is shown as it is. */
  pause: () => void;
  resume: () => void;
  load: (direction: "backward" | "forward") => void;
}

/** The latest records, read again whenever `version` changes, or else those from the moment `at`. */
export function useRecords(selection: Selection, at: number | null, version: number | undefined): Records {
  const { tools, rpc } = useClient();
  const since = Math.max(at ?? 0, selection.since ?? 0);
  const start = at === null ? {} : ({ direction: "forward", since } as const);
  const { data, error, refetch, isFetching } = useQuery(
    tools.log_query.queryOptions(
      { ...selection, ...start, limit: PAGE },
      { gcTime: 0, trpc: { abortOnUnmount: true } },
    ),
  );
  const [held, setHeld] = useState<Stretch>();
  const shown =
    held ??
    (data && {
      records: data.records,
      hasEarlier: at !== null || Boolean(data.next_cursor),
      isShort: at !== null,
    });
  const isFollowing = at === null && !held;

  const [readVersion, setReadVersion] = useState<number>();
  const readAgain = useEffectEvent(() => void refetch().then(() => setReadVersion(version)));
  const isBehind = isFollowing && !isFetching && version !== readVersion;
  useEffect(() => void (isBehind && readAgain()), [isBehind]);

  const more = useMutation({
    async mutationFn(direction: "backward" | "forward"): Promise<Stretch> {
      const { records = [], hasEarlier = false, isShort = false } = shown ?? {};
      const edge = records.at(direction === "forward" ? -1 : 0);
      const beyond = edge ? { cursor: cursorAt(edge) } : direction === "forward" && { since };
      const page = await rpc.log_query.query({ ...selection, ...beyond, direction, limit: PAGE });
      if (direction === "backward")
        return {
          records: [...page.records, ...records].slice(0, MAX_SHOWN),
          hasEarlier: Boolean(page.next_cursor),
          isShort: isShort || page.records.length + records.length > MAX_SHOWN,
        };
      if (page.records.length === 0) toast("There are no later records yet.", { id: "later-records" });
      const all = [...records, ...page.records];
      return {
        records: all.slice(-MAX_SHOWN),
        hasEarlier: hasEarlier || all.length > MAX_SHOWN,
        isShort: Boolean(page.next_cursor),
      };
    },
    onError: ({ message }) => toast.error(message),
  });

  return {
    ...shown,
    isShort: shown?.isShort || (at === null && version !== readVersion),
    error,
    retry: refetch,
    isFollowing,
    pause: () => setHeld(shown),
    resume() {
      more.reset();
      setHeld(undefined);
    },
    load(direction) {
      setHeld(shown);
      if (!more.isPending) more.mutate(direction, { onSuccess: setHeld });
    },
  };
}
