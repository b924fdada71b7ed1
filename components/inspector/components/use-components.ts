import { keepPreviousData, skipToken, useQueries, useQuery } from "@tanstack/react-query";
import { useEffect, useEffectEvent, useMemo, useState } from "react";
import type { ComponentInfo } from "@/server/plugins/inspector/schemas";
import { errorCode } from "../../api/client";
import { useClient } from "../../api/provider";
import { useTree } from "../../ui/tree/use-tree";
import { useDebounced } from "../../ui/use-debounced";
import { usePlace } from "../place";
import { indexOf, nodeOf, rowsAmong } from "./component-index";
import { useSearch } from "./use-search";

export type Components = ReturnType<typeof useComponents>;

/** A page's tree, the search in it, and what is selected. The picture and the panes all show these. */
export function useComponents(page_id: string) {
  const { tools } = useClient();
  const { place, set } = usePlace();
  const [showsAll, setShowsAll] = useState(false);
  const input = { page_id, max_depth: 500, include_invisible: showsAll, fold_wrappers: !showsAll };
  const tree = useQuery({ ...tools.ui_get_tree.queryOptions(input), placeholderData: keepPreviousData });
  const search = useSearch(page_id, useDebounced(place.q).trim(), showsAll);

  // A large page's tree is cut. The rest is read for the rows that are open, and for the selection.
  const [branchIds, setBranchIds] = useState<string[]>([]);
  const branches = useQueries({
    queries: branchIds.map((root_selector) =>
      tools.ui_get_tree.queryOptions({ ...input, root_selector }, { gcTime: 0 }),
    ),
    combine: joined,
  });
  const selectedId = place.node ?? undefined;
  const isBeyondTree = tree.data?.nodes.every(({ id }) => id !== selectedId) ?? false;
  const { lineage, isMissing } = useLineage(page_id, isBeyondTree ? selectedId : undefined);

  const { byId, parents, cutIds, roots } = useMemo(() => {
    const { root_ids = [], nodes = [] } = tree.data ?? {};
    return indexOf(root_ids, [...branches.nodes, ...nodes], rowsAmong(lineage ?? [], showsAll));
  }, [tree.data, branches.nodes, lineage, showsAll]);
  const matches = search?.data?.matches;
  const listed = useMemo(() => matches?.map(nodeOf) ?? roots, [matches, roots]);
  const state = useTree(listed, matches ? "matches" : "tree");

  const wantedIds = state.rows
    .filter(({ node, open }) => open && (cutIds.has(node.id) || branchIds.includes(node.id)))
    .map(({ node }) => node.id);
  if (wantedIds.join() !== branchIds.join()) setBranchIds(wantedIds);

  const isInTree = byId.has(selectedId ?? "");
  const isSearching = matches !== undefined;
  const ancestors: string[] = [];
  for (let id = parents.get(selectedId ?? ""); id; id = parents.get(id)) ancestors.push(id);
  const openPath = useEffectEvent(() => isSearching || state.setOpen(ancestors, true));
  useEffect(() => void openPath(), [selectedId, isInTree, isSearching]);

  // The tree scrolls to its cursor once, so the cursor waits for the rows that are yet to come above it.
  const isAskedFor = (id: string): boolean => !cutIds.has(id) || branchIds.includes(id);
  const isPlaced = isSearching || (isInTree && ancestors.every(isAskedFor) && !branches.isPending);
  const moveCursor = useEffectEvent(() => {
    if (state.rows[state.cursor]?.node.id !== selectedId) state.moveTo(isPlaced ? selectedId : undefined);
  });
  useEffect(() => moveCursor(), [selectedId, isPlaced, isSearching]);

  /** The nearest of a lineage that has a row, since wrappers are folded away. */
  const nearestShown = (found: ComponentInfo[]): ComponentInfo | undefined => {
    const rows = rowsAmong(found, showsAll);
    return found.find((one) => byId.has(one.id) || rows.includes(one));
  };
  const known =
    byId.get(selectedId ?? "") ??
    [...(lineage ?? []), ...(matches ?? [])].find(({ id }) => id === selectedId);

  return {
    tree,
    search,
    state,
    showsAll,
    setShowsAll,
    matches,
    selected: isMissing ? undefined : known,
    /** The page itself has said that it has no such component. */
    isMissing,
    select: (id: string) => set({ node: id }),
    nearestShown,
    pick: (found: ComponentInfo[]): void => {
      const picked = nearestShown(found);
      // It may have been added since the picture last changed.
      if (picked && !parents.has(picked.id) && !tree.data?.truncated) void tree.refetch();
      set({ node: picked?.id ?? null, q: null });
    },
  };
}

function joined(branches: { data?: { nodes: ComponentInfo[] }; isPending: boolean }[]) {
  return {
    nodes: branches.flatMap(({ data }) => data?.nodes ?? []),
    isPending: branches.some(({ isPending }) => isPending),
  };
}

function useLineage(page_id: string, component_id: string | undefined) {
  const brief = { include_client_properties: false, include_accessible_context: false };
  const { data, error } = useQuery(
    useClient().tools.ui_get_properties.queryOptions(
      component_id ? { page_id, component_id, include_lineage: true, ...brief } : skipToken,
      // Or the rows that it has brought would vanish at each step among them.
      { staleTime: 0, placeholderData: component_id ? keepPreviousData : undefined },
    ),
  );
  const isMissing = errorCode(error) === "not_found" || errorCode(error) === "invalid_input";
  return { lineage: isMissing ? undefined : data?.lineage, isMissing };
}
