import { basename, join } from "node:path";
import { pathToFileURL } from "node:url";
import { isObject } from "../../../shared/json";
import { messageOf } from "../../kernel/errors";
import type { Disk } from "../explorer/plugin";
import { idOf, parseJson, textOf } from "./json";

/** The folders of the default profile's extensions. Undefined if there is no usable list. */
export async function listedFolders(
  folder: string,
  disk: Disk,
  warnings: string[],
): Promise<Set<string> | undefined> {
  const file = join(folder, "extensions.json");
  try {
    const text = await disk.readText(file);
    if (text === undefined) return undefined;
    const entries = parseJson(text) ?? [];
    if (!Array.isArray(entries)) throw new Error("it is not a list");
    return new Set(
      await Promise.all(
        entries.filter(isObject).map(async ({ relativeLocation, location, identifier, version }) => {
          const absolute = textOf(isObject(location) ? location.path : location);
          const name =
            textOf(relativeLocation) ??
            (absolute ? basename(absolute) : `${idOf(identifier)}-${textOf(version)}`);
          // An extension can be installed from a folder elsewhere.
          const here = join(folder, name);
          return absolute && !relativeLocation && !(await disk.isDirectory(here)) ? absolute : here;
        }),
      ),
    );
  } catch (error) {
    warnings.push(`${file} is ignored: ${messageOf(error)}.`);
    return undefined;
  }
}

export async function disabledIds(
  stateFile: string,
  disk: Disk,
  warnings: string[],
): Promise<Set<string | undefined>> {
  if (!(await disk.isFile(stateFile))) return new Set();
  // A change may so far be only in the write-ahead log, so that is stamped too.
  await disk.isFile(`${stateFile}-wal`);
  try {
    const { default: Sqlite } = await import("libsql");
    const database = new Sqlite(`${pathToFileURL(stateFile).href}?mode=ro`, { timeout: 1000 });
    try {
      const query =
        "SELECT CAST(value AS TEXT) AS list FROM ItemTable WHERE key = 'extensionsIdentifiers/disabled'";
      const row = database.prepare(query).get() as { list: string } | undefined;
      const identifiers = parseJson(row?.list ?? "");
      return new Set(Array.isArray(identifiers) ? identifiers.map(idOf) : []);
    } finally {
      database.close();
    }
  } catch (error) {
    warnings.push(`${stateFile} cannot be read, so no extension is shown as disabled: ${messageOf(error)}.`);
    return new Set();
  }
}
