import type { Query } from "@tanstack/react-query";
import type { IdeInfo } from "@/server/plugins/explorer/schemas";
import type { Client, ToolOutputs } from "./client";
import { refresh } from "./refresh";

type IdeList = ToolOutputs["arch_list_ides"];

/** Applies an IDE's new state, which is null once it has gone. */
export function applyIdeChange(client: Client, ideId: string, ide: IdeInfo | null): void {
  updateList(client, ideId, ide);
  // The listed revision cannot tell whether this one is news: a listing that finds a change outruns its event.
  if (ide?.state !== "ready") return;
  const answers = { predicate: (query: Query) => asksAbout(query, ideId) };
  // A read that is under way at the first revision has been waiting for it, and so is current.
  if (ide.revision === 1) void client.cache.invalidateQueries(answers, { cancelRefetch: false });
  else void refresh(client.cache, answers);
}

function updateList({ cache, tools }: Client, ideId: string, ide: IdeInfo | null): void {
  const queryKey = tools.arch_list_ides.queryKey({});
  const { data, isInvalidated, fetchStatus } = cache.getQueryState<IdeList>(queryKey) ?? {};
  const place = data?.ides.findIndex(({ ide_id }) => ide_id === ideId) ?? -1;
  const isListed = data && ide && place >= 0;
  if (isListed) cache.setQueryData(queryKey, { ...data, ides: data.ides.with(place, ide) });
  // Writing to the list clears the mark that an earlier event left on it.
  if (!isListed || isInvalidated || fetchStatus !== "idle") void refresh(cache, { queryKey });
}

function asksAbout({ queryKey }: Query, ideId: string): boolean {
  const { input } = (queryKey[1] ?? {}) as { input?: { ide_id?: string; other_ide_id?: string } };
  return input?.ide_id === ideId || input?.other_ide_id === ideId;
}
