import { type Level, LEVELS } from "../../../../shared/log-records";

const WORDS: Record<Level, string[]> = {
  trace: ["trace", "trc", "finest", "finer", "silly"],
  debug: ["debug", "dbg", "debu", "fine", "verbose"],
  info: ["info", "inf", "information", "notice", "success", "http"],
  warn: ["warn", "warning", "wrn"],
  error: ["error", "err", "erro", "severe", "exception"],
  fatal: ["fatal", "ftl", "fata", "critical", "crit", "panic", "dpanic", "alert", "emerg", "emergency"],
};

const BY_WORD = new Map(LEVELS.flatMap((level) => WORDS[level].map((word) => [word, level] as const)));

/** As alternatives of a pattern. The two that are left out begin many lines that have no level. */
export const LEVEL_WORDS = [...BY_WORD.keys()]
  .filter((word) => !["http", "exception"].includes(word))
  .join("|");

/** As most loggers write them, which spares a scan all that `levelOf` does otherwise. */
const AS_WRITTEN = new Map([
  ...BY_WORD,
  ...Array.from(BY_WORD, ([word, level]) => [word.toUpperCase(), level] as const),
  ...LEVELS.map((level, index) => [`${index + 1}0`, level] as const),
]);

/** Takes a word in any case, slog's `ERROR+4`, and the numbers of pino and bunyan. */
export function levelOf(value: unknown): Level | undefined {
  if (typeof value !== "string" && typeof value !== "number") return undefined;
  const usual = AS_WRITTEN.get(String(value));
  if (usual) return usual;
  const number = Number(value);
  if (number >= 10 && number < 70) return LEVELS[Math.floor(number / 10) - 1];
  const word = String(value).toLowerCase();
  return BY_WORD.get(word) ?? BY_WORD.get(word.replace(/[+-]\d+$/, ""));
}
