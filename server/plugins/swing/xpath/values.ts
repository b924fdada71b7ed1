/** XPath 1.0's four types, with its operators and functions on them. */
import { PortholeError } from "../../../kernel/errors";
import { inOrder, type XNode } from "./nodes";

export type Value = XNode[] | string | number | boolean;

export interface Context {
  node: XNode;
  position: number;
  size: number;
}

export type Expression = (context: Context) => Value;

const asText = (value: Value): string => (Array.isArray(value) ? (value[0]?.text ?? "") : String(value));

export const asBoolean = (value: Value): boolean => Boolean(Array.isArray(value) ? value.length : value);

export function asNumber(value: Value): number {
  if (typeof value === "number" || typeof value === "boolean") return Number(value);
  return /^-?(\d+(\.\d*)?|\.\d+)$/.test(asText(value).trim()) ? Number(asText(value)) : Number.NaN;
}

export function asNodes(value: Value): XNode[] {
  if (Array.isArray(value)) return value;
  throw new PortholeError(
    "invalid_input",
    `The XPath gives a ${typeof value} where it must select components.`,
  );
}

type Operator = (left: Expression, right: Expression) => Expression;

const arithmetic =
  (work: (a: number, b: number) => number): Operator =>
  (left, right) =>
  (context) =>
    work(asNumber(left(context)), asNumber(right(context)));

/** Nodes compare as any one of them does, except with a boolean. */
const comparison =
  (holds: (a: Value, b: Value) => boolean): Operator =>
  (left, right) =>
  (context) => {
    const [a, b] = [left(context), right(context)];
    const each = (value: Value, other: Value): Value[] => {
      if (!Array.isArray(value)) return [value];
      return typeof other === "boolean" ? [asBoolean(value)] : value.map((node) => [node]);
    };
    return each(a, b).some((one) => each(b, a).some((other) => holds(one, other)));
  };

const isAliasOf = (value: Value, other: Value): boolean =>
  Array.isArray(value) && Boolean(value[0]?.aliases?.includes(asText(other)));

function areEqual(a: Value, b: Value): boolean {
  if (typeof a === "boolean" || typeof b === "boolean") return asBoolean(a) === asBoolean(b);
  if (typeof a === "number" || typeof b === "number") return asNumber(a) === asNumber(b);
  return asText(a) === asText(b) || isAliasOf(a, b) || isAliasOf(b, a);
}

/** From those that bind least to those that bind most. */
export const OPERATORS: Record<string, Operator>[] = [
  { or: (left, right) => (context) => asBoolean(left(context)) || asBoolean(right(context)) },
  { and: (left, right) => (context) => asBoolean(left(context)) && asBoolean(right(context)) },
  { "=": comparison(areEqual), "!=": comparison((a, b) => !areEqual(a, b)) },
  {
    "<": comparison((a, b) => asNumber(a) < asNumber(b)),
    "<=": comparison((a, b) => asNumber(a) <= asNumber(b)),
    ">": comparison((a, b) => asNumber(a) > asNumber(b)),
    ">=": comparison((a, b) => asNumber(a) >= asNumber(b)),
  },
  { "+": arithmetic((a, b) => a + b), "-": arithmetic((a, b) => a - b) },
  { "*": arithmetic((a, b) => a * b), div: arithmetic((a, b) => a / b), mod: arithmetic((a, b) => a % b) },
  { "|": (left, right) => (context) => inOrder([...asNodes(left(context)), ...asNodes(right(context))]) },
];

/** The least and the most arguments, and the function. One that is given none gets the context's node. */
type Definition = [
  least: number,
  most: number,
  work: (values: [Value, ...Value[]], context: Context) => Value,
];

const onTexts =
  (work: (a: string, b: string, c: string) => Value): Definition[2] =>
  ([a, b = "", c = ""]) =>
    work(asText(a), asText(b), asText(c));

const nameOf: Definition = [0, 1, ([nodes]) => asNodes(nodes)[0]?.names?.[0] ?? ""];

function substring([text, from = 1, length = Infinity]: [Value, ...Value[]]): string {
  const start = Math.round(asNumber(from));
  const end = start + Math.round(asNumber(length));
  return Array.from(asText(text))
    .filter((_, index) => index + 1 >= start && index + 1 < end)
    .join("");
}

function translate(text: string, from: string, to: string): string {
  const [old, fresh] = [Array.from(from), Array.from(to)];
  return Array.from(text, (one) => (old.includes(one) ? (fresh[old.indexOf(one)] ?? "") : one)).join("");
}

export const FUNCTIONS = new Map<string, Definition>([
  ["last", [0, 0, (_, { size }) => size]],
  ["position", [0, 0, (_, { position }) => position]],
  ["count", [1, 1, ([nodes]) => asNodes(nodes).length]],
  ["name", nameOf],
  ["local-name", nameOf],
  ["string", [0, 1, ([value]) => asText(value)]],
  ["concat", [2, Infinity, (values) => values.map(asText).join("")]],
  ["starts-with", [2, 2, onTexts((text, part) => text.startsWith(part))]],
  ["contains", [2, 2, onTexts((text, part) => text.includes(part))]],
  ["substring-before", [2, 2, onTexts((text, part) => text.slice(0, Math.max(0, text.indexOf(part))))]],
  [
    "substring-after",
    [
      2,
      2,
      onTexts((text, part) => (text.includes(part) ? text.slice(text.indexOf(part) + part.length) : "")),
    ],
  ],
  ["substring", [2, 3, substring]],
  ["string-length", [0, 1, onTexts((text) => Array.from(text).length)]],
  ["normalize-space", [0, 1, onTexts((text) => text.trim().replaceAll(/\s+/g, " "))]],
  ["translate", [3, 3, onTexts(translate)]],
  ["boolean", [1, 1, ([value]) => asBoolean(value)]],
  ["not", [1, 1, ([value]) => !asBoolean(value)]],
  ["true", [0, 0, () => true]],
  ["false", [0, 0, () => false]],
  ["number", [0, 1, ([value]) => asNumber(value)]],
  ["sum", [1, 1, ([nodes]) => asNodes(nodes).reduce((sum, { text }) => sum + asNumber(text), 0)]],
  ["floor", [1, 1, ([value]) => Math.floor(asNumber(value))]],
  ["ceiling", [1, 1, ([value]) => Math.ceil(asNumber(value))]],
  ["round", [1, 1, ([value]) => Math.round(asNumber(value))]],
]);
