import { isObject } from "@/shared/json";

export function formatJson(value: unknown): string {
  return JSON.stringify(value, undefined, 2);
}

/** Throws for a number that would be sent as another than the one typed. */
export function exactNumber(value: number): number {
  if (Math.abs(value) <= Number.MAX_SAFE_INTEGER) return value;
  throw new RangeError(`A number beyond ${Number.MAX_SAFE_INTEGER} cannot be sent exactly.`);
}

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text.trim(), (_key, value: unknown) =>
      typeof value === "number" ? exactNumber(value) : value,
    );
  } catch (error) {
    throw error instanceof SyntaxError ? new SyntaxError(`This is not JSON. ${error.message}`) : error;
  }
}

/** Equal as JSON values, whatever the order of their keys. */
export function isSameJson(left: unknown, right: unknown): boolean {
  const sortKeys = (_key: string, value: unknown): unknown =>
    isObject(value)
      ? Object.fromEntries(Object.entries(value).toSorted(([a], [b]) => (a < b ? -1 : 1)))
      : value;
  return JSON.stringify(left, sortKeys) === JSON.stringify(right, sortKeys);
}
