import { statSync } from "node:fs";
import { join } from "node:path";
import { type DotenvOptions, parseDotenv } from "../../../../shared/dotenv";
import { looseTextOf } from "../../../store/text-file";
import { overInherited } from "../../processes/plugin";
import type { Reading } from "../definition";

/** What a `$NAME` that is set nowhere turns into. */
type UnsetReferences = "empty" | "kept";

/** The variables of a folder's .env. */
export function dotenvIn(
  folder: string,
  reading: Reading,
  unset: UnsetReferences,
  options?: DotenvOptions,
): Record<string, string> {
  const file = join(folder, ".env");
  // Python projects often give that name to a virtual environment.
  if (statSync(file, { throwIfNoEntry: false })?.isDirectory()) return {};
  return dotenvAt(file, reading, unset, options);
}

export function dotenvAt(
  file: string,
  reading: Reading,
  unset: UnsetReferences,
  options?: DotenvOptions,
): Record<string, string> {
  const onEmptied = (line: number, name: string): void =>
    reading.warn(
      { file, line },
      `the value of ${name} names a variable that is not set, so that part is empty. To keep a $, put the value in single quotes.`,
    );
  const { variables, badLines } = parseDotenv(reading.readIfPresent(file) ?? "", {
    environment: reading.variables,
    ...options,
    reserved: Object.keys(reading.portVariables),
    onEmptied: unset === "empty" ? onEmptied : undefined,
  });
  for (const { line, reason } of badLines) reading.warn({ file, line }, `${reason}, and is ignored.`);
  return variables;
}

/** For a file that is read at each start, when its other mistakes are told. */
export function warnOfPortsSetIn(file: string, reading: Reading): void {
  const { badLines } = parseDotenv(looseTextOf(file), { reserved: Object.keys(reading.portVariables) });
  for (const { line, reason, isReserved } of badLines)
    if (isReserved) reading.warn({ file, line }, `${reason}, and is ignored.`);
}

/**
 * Says which of the variables that were given for the stack lose to a file's. `where` limits that to some of them, and
 * says where they lose. What the account has in every shell was not given for this stack.
 */
export function warnOfOverrides(
  file: string,
  reading: Reading,
  where?: { has: (name: string) => boolean; words: string },
): void {
  const text = looseTextOf(file);
  const written = parseDotenv(text).variables;
  const usual = overInherited(reading.profile ?? {}, {});
  const given = new Map(Object.entries(reading.environment));
  const { variables } = parseDotenv(text, { environment: reading.variables });
  const names = Object.keys(variables).filter((name) => {
    const value = given.get(name);
    if (value === undefined || value === variables[name] || value === usual[name]) return false;
    // As in PATH=bin:$PATH.
    const addsToIt = written[name]?.split(/\$\{?(\w+)/).some((part, at) => at % 2 === 1 && part === name);
    return !addsToIt && !(name in reading.portVariables) && (where?.has(name) ?? true);
  });
  for (const name of names) {
    reading.warn(
      { file },
      `its ${name} overrides the one that you set${where?.words ?? ""}. To let yours win, write ${name}=\${${name}:-default} there.`,
    );
  }
}
