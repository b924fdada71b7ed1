import { isObject } from "../../../shared/json";

/** Many programs write a null for a field that they mean to leave out. Lists are left as they are. */
export function withoutNulls(value: unknown, depth = 3): unknown {
  if (!isObject(value) || depth === 0) return value;
  const present = Object.entries(value).filter(([, field]) => field !== null);
  return Object.fromEntries(present.map(([key, field]) => [key, withoutNulls(field, depth - 1)]));
}

export function mapValues<From, To>(
  record: Record<string, From>,
  change: (value: From, key: string) => To,
): Record<string, To> {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, change(value, key)]));
}
