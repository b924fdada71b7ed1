/** Reduces any JSON Schema to the few shapes that the form has a control for. The server does the validating. */
import { isObject, type JsonObject } from "@/shared/json";

/** References can make a small schema endless. What lies past these limits is entered as JSON. */
const MAX_DEPTH = 4;
const MAX_SHAPES = 500;
const MAX_INDIRECTIONS = 16;

export type Language = "javascript" | "kotlin";

const LANGUAGES = new Map<unknown, Language>([
  ["text/javascript", "javascript"],
  ["text/x-kotlin", "kotlin"],
]);

interface Notes {
  /** Its type and range in words, such as "integer, 1 to 20". */
  summary: string;
  description?: string;
  /** The schema's default. It is shown, and never sent. */
  fallback?: unknown;
  /** For text that is code. */
  language?: Language;
  /** Text that is the id of an attached JVM. */
  isJvmId: boolean;
}

export interface Property {
  name: string;
  required: boolean;
  shape: Shape;
}

type Structure =
  | { kind: "text" | "number" | "integer" | "json" }
  | { kind: "choice"; options: unknown[] }
  | { kind: "object"; properties: Property[] }
  | { kind: "list" | "map"; item: Shape };

export type Shape = Notes & Structure;

export function shapeOf(root: JsonObject): Shape {
  let shapes = 0;

  const visit = (raw: unknown, depth: number): Shape => {
    const schema = simplify(raw, root);
    shapes += 1;
    const description = schema.description ?? schema.title;
    return {
      summary: summarise(schema, root),
      description: typeof description === "string" ? description : undefined,
      fallback: schema.default,
      language: LANGUAGES.get(schema.contentMediaType),
      isJvmId: schema["x-choices"] === "attached-jvms",
      ...structureOf(schema, depth),
    };
  };

  const structureOf = (schema: JsonObject, depth: number): Structure => {
    const options = optionsOf(schema);
    if (options) return { kind: "choice", options };
    const [type, ...otherTypes] = typesOf(schema);
    if (otherTypes.length > 0) return { kind: "json" };
    if (type === "string") return { kind: "text" };
    if (type === "number" || type === "integer") return { kind: type };

    const isCombined = ["anyOf", "oneOf", "allOf", "$ref"].some((keyword) => keyword in schema);
    if (isCombined || depth >= MAX_DEPTH || shapes > MAX_SHAPES) return { kind: "json" };
    if (type === "array" && isObject(schema.items) && !schema.prefixItems) {
      return { kind: "list", item: visit(schema.items, depth + 1) };
    }
    if (type !== "object") return { kind: "json" };

    const properties = Object.entries(isObject(schema.properties) ? schema.properties : {});
    if (properties.length === 0) {
      const values = schema.additionalProperties;
      if (isObject(values)) return { kind: "map", item: visit(values, depth + 1) };
      // This is how a tool says that it takes no input. Deeper down, it means any object.
      if (depth > 0 || values === true) return { kind: "json" };
    }
    const required = new Set(listOf(schema.required));
    return {
      kind: "object",
      properties: properties.map(([name, property]) => ({
        name,
        required: required.has(name),
        shape: visit(property, depth + 1),
      })),
    };
  };

  return visit(root, 0);
}

/** Follows references, and unwraps `allOf` of one schema and unions of one schema with null. */
function simplify(raw: unknown, root: JsonObject): JsonObject {
  let schema = isObject(raw) ? raw : {};
  for (let step = 0; step < MAX_INDIRECTIONS; step += 1) {
    const keyword = ["$ref", "allOf", "anyOf", "oneOf"].find((candidate) => candidate in schema);
    if (!keyword) break;
    const { [keyword]: wrapped, ...rest } = schema;
    const members = keyword === "$ref" ? [resolve(wrapped, root)] : listOf(wrapped);
    const [only, ...others] = members.filter((member) => !isObject(member) || member.type !== "null");
    if (!isObject(only) || others.length > 0 || (only.properties && rest.properties)) break;
    schema = { ...only, ...rest, ...(members.length > 1 && { nullable: true }) };
  }
  return schema;
}

/** Only pointers into the schema itself: nothing is fetched. */
function resolve(reference: unknown, root: JsonObject): unknown {
  if (typeof reference !== "string" || !/^#(\/|$)/.test(reference)) return undefined;
  let target: unknown = root;
  for (const segment of reference.split("/").slice(1)) {
    const key = segment.replaceAll("~1", "/").replaceAll("~0", "~");
    target = typeof target === "object" && target !== null ? (target as JsonObject)[key] : undefined;
  }
  return target;
}

function optionsOf(schema: JsonObject): unknown[] | undefined {
  const members = listOf(schema.anyOf ?? schema.oneOf).map(
    (member) => isObject(member) && literalsOf(member),
  );
  const isUnionOfLiterals = members.length > 0 && members.every(Boolean);
  const options = isUnionOfLiterals ? members.flat() : literalsOf(schema);
  return options && [...new Set([...options, ...(isNullable(schema) ? [null] : [])])];
}

function literalsOf(schema: JsonObject): unknown[] | undefined {
  if (Array.isArray(schema.enum)) return listOf(schema.enum);
  if ("const" in schema) return [schema.const];
  if (schema.type === "null") return [null];
  return typesOf(schema).join() === "boolean" ? [true, false] : undefined;
}

/** Other than null. */
function typesOf(schema: JsonObject): string[] {
  const types = [schema.type ?? (schema.properties ? "object" : [])].flat();
  return types.filter((type): type is string => typeof type === "string" && type !== "null");
}

function isNullable(schema: JsonObject): boolean {
  return schema.nullable === true || listOf(schema.type).includes("null");
}

function summarise(schema: JsonObject, root: JsonObject): string {
  const members = listOf(schema.anyOf ?? schema.oneOf).map((member) => simplify(member, root));
  const types = new Set([schema, ...members].flatMap(typesOf));
  if (isNullable(schema)) types.add("null");
  const format = typeof schema.format === "string" ? schema.format : "";
  return [[...types].join(" or "), format, rangeOf(schema)].filter(Boolean).join(", ");
}

function rangeOf({ minimum, maximum }: JsonObject): string {
  // Schema generators give every integer these bounds.
  const isBound = (value: unknown): value is number =>
    typeof value === "number" && Math.abs(value) < Number.MAX_SAFE_INTEGER;
  if (isBound(minimum)) return isBound(maximum) ? `${minimum} to ${maximum}` : `${minimum} or more`;
  return isBound(maximum) ? `up to ${maximum}` : "";
}

function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}
