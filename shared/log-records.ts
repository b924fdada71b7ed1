/** From the least to the gravest. */
export const LEVELS = ["trace", "debug", "info", "warn", "error", "fatal"] as const;
export type Level = (typeof LEVELS)[number];

/** In a filter's `where`, the path that stands for any field and for any word of the message. */
export const ANYWHERE = "*";

/** A record's place among those of one run or several. */
export interface RecordPlace {
  process_id: string;
  offset: number;
  time: number;
}

export function isAtLeast(level: Level | undefined, least: Level): boolean {
  return level !== undefined && LEVELS.indexOf(level) >= LEVELS.indexOf(least);
}

/** A run's own order holds even if the clock was set back. */
export function compareRecords(one: RecordPlace, other: RecordPlace): number {
  if (one.process_id === other.process_id) return one.offset - other.offset;
  return one.time - other.time || (one.process_id < other.process_id ? -1 : 1);
}

/** The cursor that goes on from a record, in either direction. */
export function cursorAt({ time, process_id, offset }: RecordPlace): string {
  return `${time}:${process_id}:${offset}`;
}

/** A field's value as it is shown and compared. */
export function valueText(value: unknown): string {
  return typeof value === "string" ? value : JSON.stringify(value);
}

/** Whether a value holds no others. */
export function isLeaf(value: unknown): boolean {
  return typeof value !== "object" || value === null || Object.keys(value).length === 0;
}

/** Each such value, under its dotted path. */
export function leavesOf(fields: object, prefix = ""): [path: string, value: string][] {
  return Object.entries(fields).flatMap(([key, value]: [string, unknown]) =>
    isLeaf(value) ? [[prefix + key, valueText(value)]] : leavesOf(value as object, `${prefix}${key}.`),
  );
}

/** `where` from conditions as they are typed, such as `req.id=7`. One with no path is sought anywhere. */
export function whereOf(conditions: string[]): Record<string, string> {
  return Object.fromEntries(
    conditions.map((condition) => {
      const equals = condition.indexOf("=");
      return equals > 0 ? [condition.slice(0, equals), condition.slice(equals + 1)] : [ANYWHERE, condition];
    }),
  );
}
