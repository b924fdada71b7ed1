/** Puts paths into a shell line so that each stays text. How to quote one depends on what is open at its place. */
import { quote } from "shlex";
import type { Piece } from "./variables";

/** Stands for a path while the line is scanned. No command can hold one. */
const PATH = "\0";

/** For each kind of place, what has a meaning there. */
const TOKENS = {
  code: /\0|\\[^\0]|<<<|<<-?[ \t]*['"\\]?[A-Za-z_][\w-]*['"]?|\$'|['"`()\n]|(?<=^|[\s;&|(])#/g,
  doubleQuotes: /\0|\\[^\0]|\$\(|["`]/g,
  singleQuotes: /\0|'/g,
  dollarQuotes: /\0|\\[^\0]|'/g,
  comment: /\0|(?=\n)/g,
  document: /\0|\\[^\0]|\$\(|`|^\t*[\w-]+$/gm,
  quotedDocument: /\0|^\t*[\w-]+$/gm,
};

interface Opened {
  kind: keyof typeof TOKENS;
  /** The token that ends it. */
  end?: string;
}

const OPENED_BY = new Map<string, Opened>([
  ["(", { kind: "code", end: ")" }],
  ["$(", { kind: "code", end: ")" }],
  ["`", { kind: "code", end: "`" }],
  ['"', { kind: "doubleQuotes", end: '"' }],
  ["'", { kind: "singleQuotes", end: "'" }],
  ["$'", { kind: "dollarQuotes", end: "'" }],
  ["#", { kind: "comment", end: "" }],
]);

const escaped = (text: string, special: RegExp): string => text.replaceAll(special, "\\$&");
const EXPANDING = /[$`\\]/g;

const PROTECT: Record<Opened["kind"], (path: string) => string> = {
  code: quote,
  doubleQuotes: (path) => escaped(path, /["$`\\]/g),
  singleQuotes: (path) => path.replaceAll("'", String.raw`'\''`),
  dollarQuotes: (path) => escaped(path, /['\\]/g),
  comment: (path) => path.replaceAll("\n", " "),
  document: (path) => escaped(path, EXPANDING),
  quotedDocument: (path) => path,
};

export function withPathsProtected(pieces: Piece[]): string {
  const line = pieces.map(({ text, isPath }) => (isPath ? PATH : text)).join("");
  const paths = pieces.filter(({ isPath }) => isPath).map(({ text }) => text);
  const quoted = placesOfPaths(line).map(({ kind, isInBackticks }, index) => {
    const path = PROTECT[kind](paths[index] ?? "");
    // The shell takes one layer of backslashes off what is between backticks.
    return isInBackticks ? escaped(path, EXPANDING) : path;
  });
  return line
    .split(PATH)
    .map((text, index) => text + (quoted[index] ?? ""))
    .join("");
}

function placesOfPaths(line: string): { kind: Opened["kind"]; isInBackticks: boolean }[] {
  const places = [];
  const open: Opened[] = [];
  /** Here-documents, which begin on the next line. */
  const announced: Opened[] = [];
  let backticks = 0;
  for (let position = 0; ;) {
    const { kind = "code", end } = open.at(-1) ?? {};
    const tokens = TOKENS[kind];
    tokens.lastIndex = position;
    const token = tokens.exec(line)?.[0].replace(/^\t+/, "");
    if (token === undefined) return places;
    position = tokens.lastIndex;

    const opened = OPENED_BY.get(token);
    if (token === "`") backticks += token === end ? -1 : 1;
    if (token === PATH) places.push({ kind, isInBackticks: backticks > 0 });
    else if (token === end) open.pop();
    else if (opened) open.push(opened);
    else if (token === "\n") while (announced.length > 0) open.push(...announced.splice(-1));
    else if (/^<<[^<]/.test(token)) announced.push(documentOf(token));
  }
}

function documentOf(operator: string): Opened {
  const end = operator.replaceAll(/^<<-?|[\s'"\\]/g, "");
  return { kind: /['"\\]/.test(operator) ? "quotedDocument" : "document", end };
}
