import { type Document, isAlias, isCollection, isNode, isPair, isScalar } from "yaml";
import { syntaxProblem } from "../../../store/yaml-position";

const MAX_INLINED_MB = 4;
/** What a value counts for besides its text, so that empty ones are not free. */
const VALUE_OVERHEAD = 16;

/** Checks a document, and puts each anchor's node in place of its aliases. The library's own way searches the file for each. */
export function inlineAliases(
  document: Document,
  source: string,
  refuse: (offset: number | undefined, problem: string) => Error,
): void {
  const check = (): void => {
    const mistake = syntaxProblem(document, source);
    if (mistake) throw refuse(mistake.offset, mistake.problem);
  };
  check();
  const anchors = new Map<string, { node: unknown; size: number }>();
  let [size, inlined] = [0, 0];
  const inline = (node: unknown): unknown => {
    if (isAlias(node)) {
      const anchor = anchors.get(node.source);
      if (!anchor) throw refuse(node.range?.[0], `*${node.source} has no anchor that ends before it`);
      size += anchor.size;
      inlined += anchor.size;
      if (inlined > MAX_INLINED_MB * 2 ** 20)
        throw refuse(
          node.range?.[0],
          `with its aliases written out, it is over the limit of ${MAX_INLINED_MB} MB`,
        );
      return anchor.node;
    }
    const sizeBefore = size;
    size += VALUE_OVERHEAD + (isScalar(node) ? String(node.value).length : 0);
    if (isPair(node)) [node.key, node.value] = [inline(node.key), inline(node.value)];
    if (isCollection(node)) node.items = node.items.map(inline);
    if (isNode(node) && node.anchor) anchors.set(node.anchor, { node, size: size - sizeBefore });
    return node;
  };
  inline(document.contents);
  // Aliases can deepen the nesting, and repeat a key.
  check();
}
