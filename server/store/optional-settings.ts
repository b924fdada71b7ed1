import { z } from "zod";

/** An empty value counts as absent. */
export function optional<Schema extends z.ZodType>(schema: Schema) {
  return z.preprocess((value) => (value === "" || value === null ? undefined : value), schema.optional());
}

export const text = z.union([z.string(), z.number()], { error: "expected text" }).transform(String);

export const optionalText = optional(text);
