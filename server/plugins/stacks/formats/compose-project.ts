import { basename, dirname, join } from "node:path";
import { parseDocument } from "yaml";
import { parseDotenv } from "../../../../shared/dotenv";
import { fillIn } from "../../../../shared/dotenv-references";
import { looseTextOf } from "../../../store/text-file";
import type { Reading } from "../definition";

/** The project that Docker Compose makes of the files with these texts. Undefined if it will refuse their name. */
export function composeProjectOf({ file, variables }: Reading, texts: string[]): string | undefined {
  const directory = dirname(file);
  const dotenv = parseDotenv(looseTextOf(join(directory, ".env")), {
    environment: variables,
    onEmptied() {},
  });
  const known = new Map(Object.entries({ ...dotenv.variables, ...variables }));
  const lookup = (name: string): string | undefined => known.get(name);
  try {
    const written = (): string =>
      fillIn(texts.map(nameIn).findLast(Boolean) ?? "", { isQuoted: false, lookup, emptied() {} });
    const name = lookup("COMPOSE_PROJECT_NAME") || written() || basename(directory);
    return name.toLowerCase().replaceAll(/^[^a-z\d]+|[^\w-]/g, "") || undefined;
  } catch {
    return undefined;
  }
}

function nameIn(text: string): string {
  const name: unknown = parseDocument(text, { schema: "failsafe", uniqueKeys: false }).get("name");
  return typeof name === "string" ? name : "";
}
