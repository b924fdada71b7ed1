import type { Query } from "@tanstack/react-query";
import type { IdeInfo } from "@/server/plugins/explorer/schemas";
import type { Client } from "./client";
import { amend, refresh } from "./refresh";

/**
 * Applies an IDE's new state, which is null once it has gone. The list may show that revision already while the
 * other answers are old, since a listing that finds a change arrives ahead of its event.
 */
export function applyIdeChange(client: Client, ideId: string, ide: IdeInfo | null): void {
  updateList(client, ideId, ide);
  // One that is pending again has dropped its index, and only a read makes the next.
  if (!ide?.revision || ide.state === "indexing" || ide.state === "failed") return;
  const answers = { predicate: (query: Query) => asksAbout(query, ideId) };
  // A read that is under way at the first revision has been waiting for it, and so is current.
  const isFirst = ide.state === "ready" && ide.revision === 1;
  if (isFirst) void client.cache.invalidateQueries(answers, { cancelRefetch: false });
  else void refresh(client.cache, answers);
}

function updateList({ cache, tools }: Client, ideId: string, ide: IdeInfo | null): void {
  const queryKey = tools.arch_list_ides.queryKey({});
  const place = cache.getQueryData(queryKey)?.ides.findIndex(({ ide_id }) => ide_id === ideId) ?? -1;
  if (ide && place >= 0) amend(cache, queryKey, (data) => ({ ...data, ides: data.ides.with(place, ide) }));
  else void refresh(cache, { queryKey });
}

function asksAbout({ queryKey }: Query, ideId: string): boolean {
  const { input } = (queryKey[1] ?? {}) as { input?: { ide_id?: string; other_ide_id?: string } };
  return input?.ide_id === ideId || input?.other_ide_id === ideId;
}
