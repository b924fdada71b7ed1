import { join } from "node:path";
import { parse } from "jsonc-parser";
import { readTextFile } from "../../store/text-file";

type Fields = Partial<Record<string, unknown>>;

export const isFields = (value: unknown): value is Fields =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** The JSON files that say how a project's commands run. Each is read once. */
export class ProjectFiles {
  readonly #known = new Map<string, Fields>();

  constructor(
    readonly folder: string,
    private readonly read: (file: string) => string | undefined = readTextFile,
  ) {}

  /** As in VS Code, a file with a mistake gives what can be made out, and a missing one gives nothing. */
  fieldsOf(file: string): Fields {
    const fields = this.#known.get(file) ?? this.#parse(file);
    this.#known.set(file, fields);
    return fields;
  }

  /** From the folder's .vscode/settings.json. */
  setting(name: string): unknown {
    return valueAt(this.fieldsOf(join(this.folder, ".vscode", "settings.json")), name);
  }

  #parse(file: string): Fields {
    try {
      const content: unknown = parse(this.read(file) ?? "");
      return isFields(content) ? content : {};
    } catch {
      return {};
    }
  }
}

/** Any dot of a setting's name may instead be a level of nesting. */
function valueAt(holder: unknown, name: string): unknown {
  if (!isFields(holder)) return undefined;
  if (Object.hasOwn(holder, name)) return holder[name];
  return [...name.matchAll(/\./g)]
    .map(({ index }) => valueAt(holder[name.slice(0, index)], name.slice(index + 1)))
    .find((value) => value !== undefined);
}
