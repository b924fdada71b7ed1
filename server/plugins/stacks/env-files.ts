/** Tells whether what a service's env_file says has changed, without keeping its values. */
import { createHash } from "node:crypto";
import { parseDotenv } from "../../../shared/dotenv";
import { readTextFile } from "../../store/text-file";
import type { ServiceDefinition } from "./definition";

export function envFilesOf({ environment }: ServiceDefinition): string[] {
  return environment.flatMap((layer) => ("file" in layer ? layer.file : []));
}

/** Comments, blank lines and the order of the keys do not count. */
export function digestOfEnvFile(file: string): string {
  try {
    const { variables, badLines } = parseDotenv(readTextFile(file) ?? "");
    const problems = badLines.map(({ reason }) => reason);
    const entries = Object.entries(variables).map((entry) => JSON.stringify(entry));
    return createHash("sha256")
      .update([...entries.toSorted(), ...problems].join())
      .digest("base64");
  } catch {
    // The start says why.
    return "unreadable";
  }
}

/** Undefined for a service that has no env_file. */
export function digestFor(
  definition: ServiceDefinition,
  digestOf: (file: string) => string | undefined = digestOfEnvFile,
): string | undefined {
  return (
    envFilesOf(definition)
      .map((file) => digestOf(file))
      .join() || undefined
  );
}
