import type { Query, QueryClient, QueryFilters } from "@tanstack/react-query";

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
