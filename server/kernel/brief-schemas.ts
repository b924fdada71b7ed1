/** A tool list is paid for in every turn of a model, so models get brief schemas. GET /api/tools has the whole ones. */
import type { JsonSchema } from "./tool";

/** Without the limits that ordinary input never meets, which a refusal states, and the defaults that go without saying. */
export function briefInput(schema: JsonSchema): JsonSchema {
  const { minLength: _min, maxLength: _max, pattern: _pattern, propertyNames: _names, ...brief } = schema;
  delete brief.maxItems;
  if (brief.exclusiveMinimum === 0) delete brief.exclusiveMinimum;
  if (brief.minimum === 0 || brief.minimum === 1) delete brief.minimum;
  if (brief.default === false || brief.default === 0) delete brief.default;
  if (brief.additionalProperties)
    brief.additionalProperties = briefInput(brief.additionalProperties as JsonSchema);
  if (brief.items) brief.items = briefInput(brief.items as JsonSchema);
  if (brief.anyOf) brief.anyOf = (brief.anyOf as JsonSchema[]).map(briefInput);
  if (brief.properties) brief.properties = mapProperties(schema, briefInput);
  return brief;
}

/** The fields and their types. A result shows what is inside them. */
export function briefOutput(schema: JsonSchema): JsonSchema {
  const properties = mapProperties(schema, ({ type }) => ({ type }));
  return { type: schema.type, properties };
}

function mapProperties(schema: JsonSchema, change: (field: JsonSchema) => JsonSchema): JsonSchema {
  const fields = Object.entries((schema.properties ?? {}) as Record<string, JsonSchema>);
  return Object.fromEntries(fields.map(([name, field]) => [name, change(field)]));
}
