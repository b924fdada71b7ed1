import { getNodeValue, type Node, parseTree, printParseErrorCode, visit } from "jsonc-parser";
import { LineCounter } from "yaml";
import type { Place, Reading } from "../definition";

const MAX_DEPTH = 64;
const MAX_INDENT = 200;

export type PlaceOf = (path: PropertyKey[]) => Place;

/** Reads JSON that may have comments and trailing commas. */
export function readJsonFile(reading: Reading, file = reading.file): { data: unknown; placeOf: PlaceOf } {
  const text = reading.read(file);
  const lines = new LineCounter();
  lines.addNewLine(0);
  for (const { index } of text.matchAll(/\n/g)) lines.addNewLine(index + 1);
  const placeAt = (offset: number): Place => ({ file, line: lines.linePos(offset).line });

  const tree = parseOrRefuse(text, (offset, problem) =>
    reading.error(placeAt(offset), `bad JSON: ${problem}.`),
  );
  return { data: getNodeValue(tree), placeOf: (path) => placeAt(nearestNode(tree, path).offset) };
}

function parseOrRefuse(text: string, refuse: (offset: number, problem: string) => Error): Node {
  const options = { allowTrailingComma: true };
  const open: number[] = [];
  /** The first bracket to be closed by one that is indented less, which was then meant for an outer one. */
  let suspect: number | undefined;
  const enter = (offset: number): void => {
    if (open.push(offset) > MAX_DEPTH) throw refuse(offset, `it nests more than ${MAX_DEPTH} deep`);
  };
  const leave = (offset: number, _length: number, _line: number, column: number): void => {
    // The library also calls this where the closing bracket is missing, just before it says so.
    const start = text.charAt(offset) === closerOf(open.at(-1)) ? open.pop() : undefined;
    const startsItsLine = column < MAX_INDENT && text.slice(offset - column, offset).trim() === "";
    if (start !== undefined && startsItsLine && column < indentAt(text, start)) suspect ??= start;
  };
  const closerOf = (start = -1): string => (text.charAt(start) === "[" ? "]" : "}");
  const unclosed = (offset: number): Error =>
    refuse(offset, `the ${text.charAt(offset)} on this line is not closed`);
  const onError = (code: number, offset: number): void => {
    const [problem, found, innermost] = [printParseErrorCode(code), text.charAt(offset), open.at(-1)];
    if (problem === "UnexpectedEndOfString") throw unclosed(offset);
    if (problem === "UnexpectedEndOfComment") throw refuse(offset, "the /* on this line is not closed");
    const endsAnOuterOne = found === "" || ("]}".includes(found) && found !== closerOf(innermost));
    if (innermost !== undefined && endsAnOuterOne) throw unclosed(suspect ?? innermost);
    throw refuse(offset, problem);
  };
  visit(
    text,
    { onObjectBegin: enter, onArrayBegin: enter, onObjectEnd: leave, onArrayEnd: leave, onError },
    options,
  );

  const tree = parseTree(text, [], options);
  if (!tree) throw refuse(0, "empty");
  return tree;
}

function indentAt(text: string, offset: number): number {
  return text.slice(text.lastIndexOf("\n", offset) + 1, offset + 1).search(/\S/);
}

const indexes = new WeakMap<Node, Map<unknown, Node | undefined>>();

/** The library searches an object from its start, which is quadratic when every key has a warning. */
function nearestNode(node: Node, [key, ...rest]: PropertyKey[]): Node {
  const entryOf = (child: Node, place: number): [unknown, Node | undefined] =>
    node.type === "array" ? [place, child] : [child.children?.[0]?.value, child.children?.[1]];
  const index = indexes.get(node) ?? new Map(node.children?.map(entryOf));
  indexes.set(node, index);
  const child = index.get(key);
  return child ? nearestNode(child, rest) : node;
}
