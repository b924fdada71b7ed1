/**
 * MCP clients and model APIs take only an object's schema as a tool's input, and refuse every tool if one has another.
 * What is made of an odd schema here may allow more than it did. The mounted server still checks its own input.
 */
import { isDeepStrictEqual } from "node:util";
import { isObject, type JsonObject } from "../../../shared/json";
import { mapValues } from "./json";

const COMBINERS = ["allOf", "anyOf", "oneOf"];
const NOT_AT_THE_TOP = new Set([...COMBINERS, "$ref", "enum", "const", "not", "required"]);
const SCHEMA_MAPS = new Set(["properties", "patternProperties", "$defs", "definitions"]);
const SUBSCHEMAS = new Set([...COMBINERS, "items", "prefixItems", "additionalProperties", "not"]);
const INTO_A_COMBINER = /^#\/(allOf|anyOf|oneOf)\/(\d+)/;
const MAY_BE_NULL = new Set(["default", "const"]);

interface Fields {
  /** Each one's schemas, of which there are several if the alternatives differ. */
  properties: Map<string, unknown[]>;
  required: string[];
}

export function objectSchema(given: unknown): JsonObject {
  const root = isObject(given) ? withReferredPartsKept(tidied(given)) : {};
  const { properties, required } = fieldsOf(root, root, new Map());
  return {
    ...Object.fromEntries(Object.entries(root).filter(([keyword]) => !NOT_AT_THE_TOP.has(keyword))),
    type: "object",
    properties: mapValues(Object.fromEntries(properties), (anyOf) =>
      anyOf.length > 1 ? { anyOf } : anyOf[0],
    ),
    ...((required.length > 0 || Array.isArray(root.required)) && { required }),
  };
}

/** The combiners at the top are about to go, so each part of theirs that a `$ref` points into is copied to `$defs`. */
function withReferredPartsKept(schema: JsonObject): JsonObject {
  const parts = new Map<string, [combiner: string, index: number]>();
  const move = (_start: string, combiner: string, index: string): string => {
    parts.set(`${combiner}_${index}`, [combiner, Number(index)]);
    return `#/$defs/${combiner}_${index}`;
  };
  const root = JSON.parse(JSON.stringify(schema), (keyword, value: unknown) =>
    keyword === "$ref" && typeof value === "string" ? value.replace(INTO_A_COMBINER, move) : value,
  ) as JsonObject;
  if (parts.size === 0) return root;
  const kept = mapValues(Object.fromEntries(parts), ([combiner, index]) => listOf(root[combiner])[index]);
  return { ...root, $defs: { ...(root.$defs as JsonObject | undefined), ...kept } };
}

/** The fields of a schema, together with those of the schemas that it combines or refers to. */
function fieldsOf(schema: unknown, root: JsonObject, seen: Map<unknown, Fields>): Fields {
  const known = seen.get(schema);
  if (known) return known;
  const fields: Fields = { properties: new Map(), required: [] };
  if (!isObject(schema)) return fields;
  seen.set(schema, fields);

  const read = (list: unknown): Fields[] => listOf(list).map((part) => fieldsOf(part, root, seen));
  const always = read([...listOf(schema.allOf), referredTo(schema.$ref, root)]);
  const choices = [read(schema.anyOf), read(schema.oneOf)];
  const own = mapValues(isObject(schema.properties) ? schema.properties : {}, (property) => [property]);
  const others = [...always, ...choices.flat()].flatMap(({ properties }) => [...properties]);
  for (const [name, schemas] of [
    ...Object.entries(own),
    ...others.filter(([key]) => !Object.hasOwn(own, key)),
  ]) {
    const kept = fields.properties.get(name) ?? [];
    const added = schemas.filter((one) => !kept.some((other) => isDeepStrictEqual(one, other)));
    fields.properties.set(name, [...kept, ...added]);
  }

  const inEvery = (options: Fields[]): string[] =>
    options[0]?.required.filter((name) => options.every(({ required }) => required.includes(name))) ?? [];
  const named = listOf(schema.required).filter((name) => typeof name === "string");
  fields.required = [
    ...new Set([named, ...always.map((part) => part.required), ...choices.map(inEvery)].flat()),
  ];
  return fields;
}

function referredTo(reference: unknown, root: JsonObject): unknown {
  if (typeof reference !== "string" || !reference.startsWith("#/")) return undefined;
  const keys = reference.split("/").slice(1);
  return keys.reduce<unknown>((node, key) => (isObject(node) ? node[key] : undefined), root);
}

/** Leaves out what is not JSON Schema, such as `description: null` or a field's `required: true`. */
function tidied(schema: JsonObject): JsonObject {
  const inner = (value: unknown): unknown => (isObject(value) ? tidied(value) : value);
  const named = (value: unknown): JsonObject => {
    if (isObject(value)) return tidied(value);
    return value === false ? { not: {} } : {};
  };
  const entries = Object.entries(schema).flatMap(([keyword, value]): [string, unknown][] => {
    if (value === null && !MAY_BE_NULL.has(keyword)) return [];
    if (keyword === "required" && !Array.isArray(value)) return [];
    if (SCHEMA_MAPS.has(keyword)) return isObject(value) ? [[keyword, mapValues(value, named)]] : [];
    if (SUBSCHEMAS.has(keyword)) return [[keyword, Array.isArray(value) ? value.map(inner) : inner(value)]];
    return [[keyword, value]];
  });
  // OpenAI refuses a list that does not say what it holds.
  return { ...Object.fromEntries(entries), ...(schema.type === "array" && !schema.items && { items: {} }) };
}

function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}
