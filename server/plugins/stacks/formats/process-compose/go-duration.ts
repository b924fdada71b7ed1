const UNIT_MS: Record<string, number> = {
  ns: 1e-6,
  us: 1e-3,
  µs: 1e-3,
  μs: 1e-3,
  ms: 1,
  s: 1000,
  m: 60_000,
  h: 3_600_000,
};
const PART = /(\d+(?:\.\d*)?|\.\d+)([nuµμm]?s|m|h)/gy;
/** Go counts nanoseconds in 63 bits. */
const LONGEST_MS = 2 ** 63 / 1e6;

/** Reads a length of time as Go writes it, such as 1h30m or 1.5s. Undefined if it is none. */
export function goDurationMs(text: string): number | undefined {
  const digits = text.replace(/^[+-]/, "");
  if (digits === "0") return 0;
  const parts = [...digits.matchAll(PART)];
  if (digits === "" || parts.map(([part]) => part).join("") !== digits) return undefined;
  const total = parts.reduce((sum, [, amount, unit = ""]) => sum + Number(amount) * (UNIT_MS[unit] ?? 0), 0);
  if (total > LONGEST_MS) return undefined;
  return text.startsWith("-") ? -total : total;
}
