/** The flags that make `porthole logs` read output as records. */
import { InvalidArgumentError } from "commander";
import { type Level, LEVELS } from "../../shared/log-records";

const UNITS_MS: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

export interface RecordFlags {
  level?: Level;
  text?: string;
  where?: string[];
  since?: number;
  until?: number;
  json?: boolean;
}

export function wantsRecords({ level, text, where, since, until, json }: RecordFlags): boolean {
  return [level, text, where, since, until, json].some((flag) => flag !== undefined);
}

export function parseLevel(text: string): Level {
  const level = LEVELS.find((one) => one === text.toLowerCase().replace("warning", "warn"));
  if (level) return level;
  throw new InvalidArgumentError(`Expected one of ${LEVELS.join(", ")}.`);
}

/** A time ago, or a date and time. Without a zone, that is local. */
export function parseTime(text: string): number {
  const [, amount, unit = ""] = /^(\d{1,6})([smhd])$/i.exec(text) ?? [];
  if (amount) return Date.now() - Number(amount) * (UNITS_MS[unit.toLowerCase()] ?? 0);
  const [, date, clock = "00:00"] = /^(\d{4}-\d\d-\d\d)(?:[T ](.+))?$/.exec(text) ?? [];
  // The parser takes the 31st of any month, for a day of the next.
  const isDay = date && new Date(date).toJSON()?.startsWith(date);
  const time = isDay ? Date.parse(`${date}T${clock}`) : NaN;
  if (!Number.isNaN(time)) return time;
  throw new InvalidArgumentError(
    'Expected a time ago, such as 15m, 2h or 1d, or one such as "2030-01-31 14:05".',
  );
}
