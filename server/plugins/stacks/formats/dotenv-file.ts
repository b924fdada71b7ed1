import { statSync } from "node:fs";
import { join } from "node:path";
import { parseDotenv } from "../../../../shared/dotenv";
import type { Reading } from "../definition";

/** What a `$NAME` that is set nowhere turns into. */
type UnsetReferences = "empty" | "kept";

/** The variables of a folder's .env. */
export function dotenvIn(folder: string, reading: Reading, unset: UnsetReferences): Record<string, string> {
  const file = join(folder, ".env");
  // Python projects often give that name to a virtual environment.
  if (statSync(file, { throwIfNoEntry: false })?.isDirectory()) return {};
  return dotenvAt(file, reading, unset);
}

export function dotenvAt(
  file: string,
  reading: Reading,
  unset: UnsetReferences,
  environment = reading.variables,
): Record<string, string> {
  const onEmptied = (line: number, name: string): void =>
    reading.warn(
      { file, line },
      `the value of ${name} names a variable that is not set, so that part is empty. To keep a $, put the value in single quotes.`,
    );
  const { variables, badLines } = parseDotenv(reading.readIfPresent(file) ?? "", {
    environment,
    onEmptied: unset === "empty" ? onEmptied : undefined,
  });
  for (const { line, reason } of badLines) reading.warn({ file, line }, `${reason}, and is ignored.`);
  return variables;
}
