/** The fields of a line of JSON or logfmt. */
import { isLeaf, valueText } from "../../../../shared/log-records";
import { MARGIN_BYTES } from "./block";

export type Fields = Record<string, unknown>;

const MAX_DEPTH = 12;
const STRING = String.raw`"[^"\\\n]*(?:\\[^\n][^"\\\n]*)*"`;
const inBraces = (inner: string): string => String.raw`\{(?:${STRING}|[^"{}\n]${inner})*\}`;
const NESTED = inBraces(`|${inBraces(`|${inBraces("")}`)}`);

const KEY = String.raw`[\w.@/-]{1,100}`;
const PAIR = String.raw`(${KEY})=(${STRING}|'[^'\n]*'(?!\S)|[^\s"]*)`;
const PAIRS = new RegExp(String.raw`(?<!\S)${PAIR}`, "g");
/** Matches, at its `lastIndex`, a line that begins with two pairs or is one. */
export const LOGFMT = new RegExp(String.raw`${PAIR}(?: +${KEY}=| *\n)`, "y");

/** A pattern that finds a key's simple value at the top of a JSON object, at a fraction of the cost of parsing it. */
export function skimFor(key: string): RegExp {
  const name = JSON.stringify(key).replaceAll(/\W/g, "\\$&");
  return new RegExp(String.raw`\{(?:${STRING}|[^"{}\n]|${NESTED})*?${name} *: *(${STRING}|\d+)`, "y");
}

/** The same for a line of logfmt. */
export function pairSkimFor(key: string): RegExp {
  const name = key.replaceAll(/\W/g, "\\$&");
  return new RegExp(String.raw`(?:${KEY}=(?:${STRING}|[^\s"]*) +)*?${name}=(${STRING}|\S*)`, "y");
}

export function unquoted(value: string): string {
  if (value.startsWith("'") && value.endsWith("'")) return value.slice(1, -1);
  if (!value.startsWith('"')) return value;
  return value.includes("\\") ? (parsed<string>(value) ?? value.slice(1, -1)) : value.slice(1, -1);
}

/** Undefined for a line that is not an object, or is too long to be sure that all of it is at hand. */
export function parseJson(line: string): Fields | undefined {
  if (line.length > MARGIN_BYTES / 3 && Buffer.byteLength(line) >= MARGIN_BYTES) return undefined;
  return parsed<Fields>(/\d{16}/.test(line) ? withLongIntegersQuoted(line) : line);
}

const STRING_OR_LONG_INTEGER = new RegExp(String.raw`${STRING}|"[^]*|(?<![\w.+-])-?\d{16,}(?![\w.])`, "g");

/** As numbers they would be rounded, and an id would then be another. */
function withLongIntegersQuoted(json: string): string {
  return json.replaceAll(STRING_OR_LONG_INTEGER, (token) =>
    token.startsWith('"') || Number.isSafeInteger(Number(token)) ? token : `"${token}"`,
  );
}

function parsed<Value>(json: string): Value | undefined {
  try {
    return JSON.parse(json) as Value;
  } catch {
    return undefined;
  }
}

/** Every `key=value` in a line. */
export function parsePairs(line: string): Fields {
  const pairs = Array.from(
    line.matchAll(PAIRS),
    ([, key = "", value = ""]) => [key, unquoted(value)] as const,
  );
  // The logger's own come first, so they win.
  return Object.fromEntries([...pairs, ...pairs.toReversed()]);
}

/** The value at a dotted path, in which a key may have dots of its own. */
export function valueAt(value: unknown, path: string): unknown {
  if (!isContainer(value)) return undefined;
  if (Object.hasOwn(value, path)) return value[path];
  for (let dot = path.indexOf("."); dot >= 0; dot = path.indexOf(".", dot + 1)) {
    const key = path.slice(0, dot);
    const found = Object.hasOwn(value, key) ? valueAt(value[key], path.slice(dot + 1)) : undefined;
    if (found !== undefined) return found;
  }
  return undefined;
}

/** Whether any value, at any depth, passes a test as text. */
export function someValue(fields: Fields, test: (text: string) => boolean): boolean {
  const pending = Object.values(fields);
  for (const value of pending) {
    if (!isLeaf(value)) for (const inner of Object.values(value as Fields)) pending.push(inner);
    else if (test(valueText(value))) return true;
  }
  return false;
}

/** A copy of about `room` characters at most, with an ellipsis wherever it is cut short. */
export function shortened(fields: Fields, room: number): { fields: Fields; isCut: boolean } {
  let [left, isCut] = [room, false];
  const cut = (start = ""): string => {
    isCut = true;
    return `${start}…`;
  };
  const copy = (value: unknown, depth: number): unknown => {
    if (!isContainer(value)) {
      // One long value leaves room for those after it.
      const most = Math.max(200, left / 2);
      const kept = typeof value === "string" && value.length > most ? cut(value.slice(0, most)) : value;
      left -= String(kept).length + 2;
      return kept;
    }
    if (depth > MAX_DEPTH) return cut();
    const entries: [string, unknown][] = [];
    for (const [key, inner] of Object.entries(value)) {
      left -= key.length + 2;
      if (left <= 0) {
        entries.push([cut(), cut()]);
        break;
      }
      entries.push([key, copy(inner, depth + 1)]);
    }
    return Array.isArray(value) ? entries.map(([, inner]) => inner) : Object.fromEntries(entries);
  };
  return { fields: copy(fields, 0) as Fields, isCut };
}

function isContainer(value: unknown): value is Fields {
  return typeof value === "object" && value !== null;
}
