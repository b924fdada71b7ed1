import type { z } from "zod";

/** The keys of config.yaml that a plugin brings. */
export interface Settings {
  /** Each is a value's schema, or a section of them. Several plugins may add to one section. */
  keys: Record<string, z.ZodType | z.ZodRawShape>;
  /** The keys, at any depth, whose values are text even if they look like numbers. */
  textKeys?: readonly string[];
}

export type ValuesOf<Declared extends Settings> = {
  [Key in keyof Declared["keys"]]: Declared["keys"][Key] extends z.ZodRawShape
    ? z.output<z.ZodObject<Declared["keys"][Key]>>
    : z.output<Declared["keys"][Key]>;
};
