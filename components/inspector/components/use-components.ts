import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useEffect, useEffectEvent, useMemo, useState } from "react";
import type { ComponentInfo } from "@/server/plugins/inspector/schemas";
import type { ToolOutputs } from "../../api/client";
import { useClient } from "../../api/provider";
import type { TreeNode } from "../../ui/tree/rows";
import { useTree } from "../../ui/tree/use-tree";
import { useDebounced } from "../../ui/use-debounced";
import { usePlace } from "../place";
import { shortClassOf } from "./label";

const MAX_MATCHES = 200;
const OPEN_LEVELS = 2;

export interface ComponentNode extends TreeNode<ComponentNode> {
  component: ComponentInfo;
}

export type Components = ReturnType<typeof useComponents>;

export const isXpath = (search: string): boolean => /^\s*(\(*\/|\.\/)/.test(search);

/** A page's tree, the search in it, and what is selected. The picture and the panes all show these. */
export function useComponents(page_id: string) {
  const { tools } = useClient();
  const { place, set } = usePlace();
  const [showsAll, setShowsAll] = useState(false);
  const input = { page_id, max_depth: 500, include_invisible: showsAll, fold_wrappers: !showsAll };
  const tree = useQuery({ ...tools.ui_get_tree.queryOptions(input), placeholderData: keepPreviousData });
  const search = useSearch(page_id, useDebounced(place.q).trim(), showsAll);

  const { byId, parents, roots } = useMemo(() => indexOf(tree.data), [tree.data]);
  const matches = search?.data?.matches;
  const listed = useMemo(() => matches?.map((match) => nodeOf(match)) ?? roots, [matches, roots]);
  const state = useTree(listed, matches ? "matches" : "tree");

  const selectedId = place.node ?? undefined;
  const isInTree = byId.has(selectedId ?? "");
  const isSearching = matches !== undefined;
  const reveal = useEffectEvent(() => {
    const ancestors: string[] = [];
    for (let id = parents.get(selectedId ?? ""); id; id = parents.get(id)) ancestors.push(id);
    if (!isSearching) state.setOpen(ancestors, true);
    state.moveTo(selectedId);
  });
  useEffect(() => reveal(), [selectedId, isInTree, isSearching]);

  return {
    tree,
    search,
    state,
    showsAll,
    setShowsAll,
    matches,
    selected: byId.get(selectedId ?? "") ?? matches?.find(({ id }) => id === selectedId),
    select: (id: string) => set({ node: id }),
    /** The nearest of a lineage that has a row, since wrappers are folded away. */
    nearestShown: (lineage: ComponentInfo[]) => lineage.find(({ id }) => byId.has(id)),
    pick: async (lineage: ComponentInfo[]): Promise<void> => {
      const nodes = byId.has(lineage[0]?.id ?? "") ? tree.data?.nodes : (await tree.refetch()).data?.nodes;
      const picked = lineage.find(({ id }) => nodes?.some((node) => node.id === id));
      set({ node: picked?.id ?? null, q: null });
    },
  };
}

function useSearch(page_id: string, text: string, include_invisible: boolean) {
  const { tools } = useClient();
  const common = { page_id, include_invisible, limit: MAX_MATCHES };
  const byXpath = useQuery({
    ...tools.ui_find_by_xpath.queryOptions({ ...common, xpath: text }),
    enabled: isXpath(text),
    placeholderData: keepPreviousData,
  });
  const byName = useQuery({
    ...tools.ui_find_by_name.queryOptions({ ...common, query: text }),
    enabled: text !== "" && !isXpath(text),
    placeholderData: keepPreviousData,
  });
  if (text === "") return undefined;
  return isXpath(text) ? byXpath : byName;
}

function nodeOf(component: ComponentInfo, children: ComponentNode[] = [], startsOpen = false): ComponentNode {
  const { id, accessible_name, text, name } = component;
  const label = [accessible_name ?? text, shortClassOf(component), name].filter(Boolean).join(" ");
  return { id, label, component, children: children.length > 0 ? children : undefined, startsOpen };
}

function indexOf(tree: ToolOutputs["ui_get_tree"] | undefined) {
  const byId = new Map(tree?.nodes.map((node) => [node.id, node]));
  const parents = new Map(tree?.nodes.flatMap(({ id, children }) => children.map((child) => [child, id])));
  // An only child is no choice to make, so it does not count as a level.
  const nodesOf = (ids: string[], level: number): ComponentNode[] =>
    ids
      .flatMap((id) => byId.get(id) ?? [])
      .map((component) => {
        const below = component.children.length > 1 ? level + 1 : level;
        return nodeOf(component, nodesOf(component.children, below), level < OPEN_LEVELS);
      });
  return { byId, parents, roots: nodesOf(tree?.root_ids ?? [], 0) };
}
