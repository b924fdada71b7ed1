import { CST, type Document, isMap, isNode, isScalar, isSeq, Lexer, type Pair, type YAMLMap } from "yaml";

const MAX_DEPTH = 64;
const TOO_DEEP = `lists and maps nest more than ${MAX_DEPTH} deep`;
const CLOSED_QUOTES = /^(?:"[^"\\]*(?:\\.[^"\\]*)*"|'[^']*(?:''[^']*)*')$/s;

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
  // The library takes an escaped quote at the end of a line for the closing one.
  const overlooked = !error && /(\\"|'')$/m.test(source) ? unclosedBefore(Infinity, source) : undefined;
  if (!error) return overlooked ?? shapeProblem(document.contents, 0);
  if (error.code === "RESOURCE_EXHAUSTION") return { offset: error.pos[0], problem: TOO_DEEP };
  const unclosed = unclosedBefore(error.pos[0], source);
  if (unclosed) return unclosed;
  const problem =
    error.code === "MULTIPLE_DOCS" ? 'a second document starts here. Remove the "---"' : error.message;
  return { offset: error.pos[0], problem };
}

/** A quote or bracket that is left open makes its error only where the parser gives up, which may be far below. */
function unclosedBefore(errorOffset: number, source: string): Mistake | undefined {
  const at = (offset: number): Mistake => ({
    offset,
    problem: `the ${source.charAt(offset)} on this line is not closed`,
  });
  const brackets: number[] = [];
  let [offset, isPlainText] = [0, false];
  for (const token of new Lexer().lex(source)) {
    const type: string | null = isPlainText ? null : CST.tokenType(token);
    isPlainText = type === "scalar";
    if (type === "flow-error-end") break;
    // These two are the lexer's own marks, and are not in the source.
    if (type === "scalar" || type === "doc-mode") continue;
    if (Math.min(offset, brackets[0] ?? offset) > errorOffset) return undefined;
    const end = offset + token.length;
    if (type === "single-quoted-scalar" || type === "double-quoted-scalar") {
      // One that runs over lines and ends at the error was closed by the opening quote of another text.
      const tookAnother = token.includes("\n") && end === errorOffset;
      if (tookAnother || !CLOSED_QUOTES.test(token)) return at(offset);
    }
    if (type === "flow-seq-start" || type === "flow-map-start") brackets.push(offset);
    if (type === "flow-seq-end" || type === "flow-map-end") {
      const start = brackets.pop();
      if (start !== undefined && !["[]", "{}"].includes(source.charAt(start) + token)) return at(start);
    }
    offset = end;
  }
  const innermost = brackets.at(-1);
  return innermost === undefined ? undefined : at(innermost);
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
