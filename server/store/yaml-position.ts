import { type Document, isMap, isNode, isScalar, isSeq, type Pair, type YAMLMap } from "yaml";

const MAX_DEPTH = 64;
const TOO_DEEP = `lists and maps nest more than ${MAX_DEPTH} deep`;

interface Mistake {
  offset: number;
  problem: string;
}

const indexes = new WeakMap<YAMLMap, Map<PropertyKey, Pair>>();

/** The library searches a map from its start, which is quadratic when every key has a warning. */
function pairOf(map: YAMLMap, wanted: PropertyKey): Pair | undefined {
  const index =
    indexes.get(map) ??
    new Map(map.items.map((pair) => [String(isScalar(pair.key) && pair.key.value), pair]));
  indexes.set(map, index);
  return index.get(wanted);
}

const startOf = (node: unknown): number | undefined => (isNode(node) ? node.range?.[0] : undefined);

/** Where the key or item at `path` is written, or else the nearest thing that holds it. */
export function offsetOf(document: Document, path: PropertyKey[]): number {
  let [node, offset]: [unknown, number] = [document.contents, 0];
  for (const key of path) {
    const pair = isMap(node) ? pairOf(node, key) : undefined;
    node = isSeq(node) ? node.items[Number(key)] : pair?.value;
    offset = startOf(pair?.key ?? node) ?? offset;
  }
  return offset;
}

/** The first mistake in the way that a document is written. Parse it without `uniqueKeys`, which is quadratic. */
export function syntaxProblem(document: Document, source: string): Mistake | undefined {
  // In an indent or after a key, YAML takes it for part of a word, and the error comes elsewhere or never.
  const noBreakSpace = /^ *(?:- +)*(?:-|[\w.-]+: *)?\u00a0/m.exec(source);
  if (noBreakSpace) {
    const problem =
      "this line has a no-break space, as text from a web page often does. Type a plain space instead";
    return { offset: noBreakSpace.index, problem };
  }
  const [error] = document.errors;
  if (!error) return shapeProblem(document.contents, 0);
  if (error.code === "RESOURCE_EXHAUSTION") return { offset: error.pos[0], problem: TOO_DEEP };
  const problem =
    error.code === "MULTIPLE_DOCS" ? 'a second document starts here. Remove the "---"' : error.message;
  return { offset: error.pos[0], problem };
}

function shapeProblem(node: unknown, depth: number): Mistake | undefined {
  if (!isMap(node) && !isSeq(node)) return undefined;
  if (depth === MAX_DEPTH) return { offset: startOf(node) ?? 0, problem: TOO_DEEP };
  // The library would write such a key out as text, again at each level.
  const compound = isMap(node) && node.items.find(({ key }) => isMap(key) || isSeq(key));
  if (compound) {
    const problem =
      "a key here is itself a map or a list. If this is a template such as {{.NAME}}, put it in quotes";
    return { offset: startOf(compound.key) ?? 0, problem };
  }
  const keys = new Set<unknown>();
  for (const key of isMap(node) ? node.items.map((pair) => pair.key).filter(isScalar) : []) {
    if (keys.has(key.value)) return { offset: startOf(key) ?? 0, problem: "Map keys must be unique" };
    keys.add(key.value);
  }
  for (const child of isMap(node) ? node.items.flatMap(({ key, value }) => [key, value]) : node.items) {
    const mistake = shapeProblem(child, depth + 1);
    if (mistake) return mistake;
  }
  return undefined;
}
