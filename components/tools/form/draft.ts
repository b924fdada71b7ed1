/** What has been typed in a form, and its conversion to and from a tool's input. */
import { isObject } from "@/shared/json";
import { exactNumber, formatJson, parseJson } from "../json";
import type { Property, Shape } from "./shape";

const DECIMAL = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;

/** Each shape uses one of these, so a draft outlives a change to its tool's schema. */
export interface Draft {
  text?: string;
  properties?: ReadonlyMap<string, Draft>;
  rows?: Row[];
}

export interface Row {
  id: number;
  /** Only in a map. */
  name: string;
  draft: Draft;
}

/** By the path of the control that each belongs to. */
export type Problems = Map<string, string>;

export const MISSING = "This is required.";

let lastRowId = 0;

export function newRow(name = "", draft: Draft = {}): Row {
  lastRowId += 1;
  return { id: lastRowId, name, draft };
}

export function childPath(path: string, child: string | number): string {
  return `${path}/${JSON.stringify(child)}`;
}

/** The input holds only what was entered: a blank field is left out, and no default is filled in. */
export function readDraft(root: Shape, rootDraft: Draft): { input: unknown; problems: Problems } {
  const problems: Problems = new Map();

  const read = (shape: Shape, draft: Draft, path: string): unknown => {
    const rows = draft.rows ?? [];
    switch (shape.kind) {
      case "object":
        return Object.fromEntries(
          shape.properties.flatMap((property) => readProperty(property, draft, path)),
        );
      case "list":
        return rows
          .filter((row) => !isBlank(shape.item, row.draft))
          .map((row) => read(shape.item, row.draft, childPath(path, row.id)));
      case "map":
        return readMap(shape.item, rows, path);
      default:
        try {
          return readText(shape, draft.text ?? "");
        } catch (error) {
          problems.set(path, (error as Error).message);
          return undefined;
        }
    }
  };

  const readProperty = (
    { name, required, shape }: Property,
    parent: Draft,
    path: string,
  ): [string, unknown][] => {
    const draft = parent.properties?.get(name) ?? {};
    if (isBlank(shape, draft)) {
      if (!required || shape.fallback !== undefined) return [];
      // A required container goes out empty, since it has no other way to say "nothing".
      if (!isContainer(shape)) {
        problems.set(childPath(path, name), MISSING);
        return [];
      }
    }
    return [[name, read(shape, draft, childPath(path, name))]];
  };

  const readMap = (item: Shape, rows: Row[], path: string): unknown => {
    const entries = new Map<string, unknown>();
    for (const { id, name, draft } of rows) {
      if (name === "" && isBlank(item, draft)) continue;
      if (name === "") problems.set(path, "Give each value a name.");
      if (entries.has(name)) problems.set(path, `${name} is there twice.`);
      entries.set(name, read(item, draft, childPath(path, id)));
    }
    return Object.fromEntries(entries);
  };

  return { input: read(root, rootDraft, ""), problems };
}

function readText(shape: Shape, text: string): unknown {
  if (shape.kind === "text") return text;
  if (text.trim() === "") throw new Error("Enter a value.");
  if (shape.kind !== "number" && shape.kind !== "integer") return parseJson(text);
  if (!DECIMAL.test(text.trim())) throw new Error("Enter a number, such as 12.");
  if (shape.kind === "integer" && !Number.isInteger(Number(text))) throw new Error("Enter a whole number.");
  return exactNumber(Number(text));
}

export function isContainer({ kind }: Shape): boolean {
  return kind === "object" || kind === "list" || kind === "map";
}

function isBlank(shape: Shape, { text = "", properties, rows = [] }: Draft): boolean {
  switch (shape.kind) {
    case "object":
      return shape.properties.every((property) =>
        isBlank(property.shape, properties?.get(property.name) ?? {}),
      );
    case "list":
    case "map":
      return rows.every((row) => row.name === "" && isBlank(shape.item, row.draft));
    case "choice":
      return !shape.options.some((option) => JSON.stringify(option) === text);
    case "text":
      return text === "";
    default:
      return text.trim() === "";
  }
}

/** Drops what the shape has no place for, so compare what reads back with `value`. */
export function draftOf(shape: Shape, value: unknown): Draft {
  if (value === undefined) return {};
  const entries = isObject(value) ? Object.entries(value) : [];
  switch (shape.kind) {
    case "object": {
      const values = new Map(entries);
      return {
        properties: new Map(
          shape.properties.map(({ name, shape: own }) => [name, draftOf(own, values.get(name))]),
        ),
      };
    }
    case "list":
      return { rows: Array.isArray(value) ? value.map((item) => newRow("", draftOf(shape.item, item))) : [] };
    case "map":
      return { rows: entries.map(([name, item]) => newRow(name, draftOf(shape.item, item))) };
    case "text":
      return typeof value === "string" ? { text: value } : {};
    case "json":
      return { text: formatJson(value) };
    default:
      return { text: JSON.stringify(value) };
  }
}
