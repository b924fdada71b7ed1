import type { ComponentInfo } from "@/server/plugins/inspector/schemas";
import type { TreeNode } from "../../ui/tree/rows";
import { shortClassOf } from "./label";

const OPEN_LEVELS = 2;

export interface ComponentNode extends TreeNode<ComponentNode> {
  component: ComponentInfo;
}

export function nodeOf(component: ComponentInfo): ComponentNode {
  const { id, accessible_name, text, name } = component;
  const label = [accessible_name ?? text, shortClassOf(component), name].filter(Boolean).join(" ");
  return { id, label, component };
}

/** Those of a lineage that have a row in a whole tree, the deepest first. Wrappers have one only if `showsAll`. */
export function rowsAmong(lineage: ComponentInfo[], showsAll: boolean): ComponentInfo[] {
  const listed = new Set(lineage.flatMap(({ children }) => children));
  const hasRow = ({ id, class: tag }: ComponentInfo, index: number): boolean =>
    tag !== "html" && (showsAll || listed.has(id) || index === lineage.length - 1);
  return lineage.filter(hasRow);
}

/** Joins the parts of a tree that have been read. `path` leads up from a component that may be in none of them. */
export function indexOf(rootIds: string[], read: ComponentInfo[], path: ComponentInfo[]) {
  const readIds = new Set(read.map(({ id }) => id));
  const steps = path.map((step, index) => {
    const below = path[index - 1];
    return below ? { ...step, children: [below.id] } : step;
  });
  const byId = new Map([...steps, ...read].map((node) => [node.id, node]));
  const parents = new Map(
    [...byId.values()].flatMap(({ id, children }) => children.map((child) => [child, id])),
  );

  /** Those with children that have not been read. */
  const cutIds = new Set([...parents].filter(([child]) => !readIds.has(child)).map(([, parent]) => parent));

  const nodesOf = (ids: string[], level: number): ComponentNode[] =>
    ids
      .flatMap((id) => byId.get(id) ?? [])
      .map((component) => {
        const { children: childIds } = component;
        if (childIds.length === 0) return nodeOf(component);
        // An only child is no choice to make, so it does not count as a level.
        const children = nodesOf(childIds, childIds.length > 1 ? level + 1 : level);
        const startsOpen = level < OPEN_LEVELS && children.length > 0;
        return { ...nodeOf(component), children, startsOpen };
      });
  return { byId, parents, cutIds, roots: nodesOf(rootIds, 0) };
}
