import { isCollection, isPair, isScalar, type Scalar } from "yaml";

/** Calls back once for each text under `root`, however many aliases lead to it. */
export function forEachText(root: unknown, onText: (node: Scalar<string>, isKey: boolean) => void): void {
  const anchored = new Set<unknown>();
  const walk = (node: unknown, isKey: boolean): void => {
    if (isPair(node)) {
      walk(node.key, true);
      return walk(node.value, false);
    }
    if ((!isScalar(node) && !isCollection(node)) || anchored.has(node)) return;
    if (node.anchor) anchored.add(node);
    if (isCollection(node)) for (const item of node.items) walk(item, false);
    else if (typeof node.value === "string") onText(node as Scalar<string>, isKey);
  };
  walk(root, false);
}
