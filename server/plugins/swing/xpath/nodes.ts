/** The tree that an XPath is evaluated on, and its axes. */

/** A component, the root above the windows, or else a value of a component: an attribute or its text. */
export interface XNode {
  /** Its place in document order. */
  order: number;
  parent?: XNode;
  children: XNode[];
  /** A component's class and superclasses. A step matches any of them. */
  names?: string[];
  text: string;
  /** Other texts that an attribute equals, as a class does its superclasses' names. */
  aliases?: string[];
  /** An attribute's text, and then its aliases. */
  attribute?: (name: string) => string[];
}

function descendantsOf(node: XNode, found: XNode[] = []): XNode[] {
  for (const child of node.children) {
    found.push(child);
    descendantsOf(child, found);
  }
  return found;
}

const ancestorsOf = ({ parent }: XNode): XNode[] => (parent ? [parent, ...ancestorsOf(parent)] : []);
const siblingsOf = ({ parent }: XNode): XNode[] => parent?.children ?? [];
const after = (node: XNode): XNode[] => siblingsOf(node).filter(({ order }) => order > node.order);
const before = (node: XNode): XNode[] => siblingsOf(node).filter(({ order }) => order < node.order);
const withDescendants = (node: XNode): XNode[] => descendantsOf(node, [node]);
const withAncestors = (node: XNode): XNode[] => [node, ...ancestorsOf(node)];

/** Each gives the nearest node first, which is how a predicate counts. */
export const AXES = new Map<string, (node: XNode) => XNode[]>([
  ["self", (node) => [node]],
  ["child", ({ children }) => children],
  ["parent", ({ parent }) => (parent ? [parent] : [])],
  ["descendant", (node) => descendantsOf(node)],
  ["descendant-or-self", withDescendants],
  ["ancestor", ancestorsOf],
  ["ancestor-or-self", withAncestors],
  ["following-sibling", after],
  ["preceding-sibling", (node) => before(node).toReversed()],
  ["following", (node) => withAncestors(node).flatMap(after).flatMap(withDescendants)],
  [
    "preceding",
    (node) => withAncestors(node).flatMap((up) => before(up).flatMap(withDescendants).toReversed()),
  ],
]);

export function valueNode(parent: XNode, text: string): XNode {
  return { order: parent.order + 0.5, parent, children: [], text };
}

export function inOrder(nodes: XNode[]): XNode[] {
  return [...new Set(nodes)].toSorted((a, b) => a.order - b.order);
}
