import type { DataTag, Query, QueryClient, QueryFilters, QueryKey } from "@tanstack/react-query";

/** Reads again what is on show, and marks the rest to be read when it next is. */
export async function refresh(cache: QueryClient, filter: QueryFilters): Promise<void> {
  const refreshOne = async (query: Query): Promise<void> => {
    // A read that is under way may predate the change, and its answer would clear the mark.
    // Cancelling it instead would let a run of events starve the view.
    if (query.state.fetchStatus !== "idle") await query.promise?.catch(() => {});
    await cache.invalidateQueries({ predicate: (other) => other === query }, { cancelRefetch: false });
  };
  await Promise.all(cache.getQueryCache().findAll(filter).map(refreshOne));
}

/** Writes an event's change into a cached answer, which saves reading it again. */
export function amend<Data, Failure>(
  cache: QueryClient,
  queryKey: DataTag<QueryKey, Data, Failure>,
  update: (data: Data) => Data,
): void {
  const state = cache.getQueryState<Data>(queryKey as QueryKey);
  if (!state) return;
  if (state.data) cache.setQueryData<Data>(queryKey as QueryKey, update(state.data));
  // An answer on its way would undo the write, and the write clears the mark of an earlier `refresh`.
  if (state.fetchStatus !== "idle" || state.isInvalidated) void refresh(cache, { queryKey, exact: true });
}
