import { type Document, LineCounter, parseDocument, type Scalar } from "yaml";
import { messageOf, PortholeError } from "../../../../kernel/errors";
import { offsetOf } from "../../../../store/yaml-position";
import { limitServices, type Place, type Reading } from "../../definition";
import { type Findings, parseLeniently } from "../lenient-parse";
import { inlineAliases } from "../yaml-aliases";
import { evaluate, replaceExpressions } from "./expansion";
import { type Mistake, parseProcess } from "./read-process";
import { forEachText } from "./scalars";
import {
  type FileEntry,
  fileSchema,
  type ProcessEntry,
  UNSUPPORTED_FILE_KEYS,
  UNSUPPORTED_PROCESS_KEYS,
} from "./schema";

// Private-use characters, around an expression's number.
const STAND_IN = /\ue000(\d+)\ue001/g;
const UNFILLABLE = "It has a ${…} that cannot be filled in.";

export interface Process extends ProcessEntry {
  /** Its name without the values of variables. */
  shownName?: string;
  /** Its command before variables were filled in. */
  written?: string;
  /** Its entrypoint, likewise. It stays a list, since an override adds to it. */
  writtenEntrypoint?: string[];
  /** Its working_dir, likewise. */
  writtenDirectory?: string;
  /** Its watched paths that have variables, likewise. */
  writtenWatchPaths?: Record<string, string>;
  /** The folder that its relative paths start from. */
  base?: string;
  mistakes: Mistake[];
  /** Where its name ("") and its keys are written. */
  places: Record<string, Place>;
}

export interface ComposeFile extends Omit<FileEntry, "processes"> {
  processes: Record<string, Process>;
  /** Its `extends` before variables were filled in. */
  writtenExtends?: string;
  /** Those that process-compose does not know either. They are errors if any of the files has `is_strict`. */
  unknownKeys: { place: Place; name: string }[];
  places: Record<string, Place>;
}

type Variables = Record<string, string | undefined>;

/**
 * process-compose fills variables into the raw text, where a value can break the YAML. Here each expression
 * is swapped for a stand-in, the YAML is parsed, and then the values go into its scalars, as text.
 */
export function readComposeFile(
  reading: Reading,
  file: string,
  variables: Variables,
  askedAt?: Place,
): ComposeFile {
  const expressions: string[] = [];
  const source = replaceExpressions(
    reading.read(file, askedAt),
    (expression) => `\ue000${expressions.push(expression) - 1}\ue001`,
  );
  const lineCounter = new LineCounter();
  const document: Document = parseDocument(source, {
    lineCounter,
    schema: "failsafe",
    merge: true,
    resolveKnownTags: false,
    prettyErrors: false,
    uniqueKeys: false,
  });
  const placeAt = (offset = 0): Place => ({ file, line: Math.max(1, lineCounter.linePos(offset).line) });
  const placeOf = (...path: PropertyKey[]): Place => placeAt(offsetOf(document, path));
  const badYaml = (offset: number | undefined, problem: string): Error =>
    reading.error(placeAt(offset), `bad YAML: ${problem}.`);
  inlineAliases(document, source, badYaml);

  const expands = !/^(true|yes|on)$/i.test(String(document.get("disable_env_expansion")));
  const unfilled: { node: Scalar<string>; text: string; isKey: boolean }[] = [];
  forEachText(document.contents, (node, isKey) => {
    if (node.type === "PLAIN" && /^(~|null)$/i.test(node.value)) node.value = "";
    if (node.value.includes("\ue000")) unfilled.push({ node, text: node.value, isKey });
  });
  const fill = (text: string, replace: (expression: string) => string): string =>
    text.replaceAll(STAND_IN, (standIn, index: string) => {
      const expression = expressions[Number(index)];
      return expression === undefined ? standIn : replace(expression);
    });
  const toJS = (): unknown => {
    try {
      return document.toJS();
    } catch (error) {
      throw reading.error({ file }, `bad YAML: ${messageOf(error)}.`);
    }
  };

  /** For a text that has taken a variable's value, the same with that expression as it is written. */
  const withoutValues = new Map<string, string>();
  /** The texts that have an expression which could not be filled in. */
  const failed = new Map<unknown, { place: Place; detail: string }>();
  for (const { node, text, isKey } of unfilled) {
    const place = placeAt(node.range?.[0]);
    const kept: string[] = [];
    let detail: string | undefined;
    node.value = fill(text, (expression) => {
      const { value, usesVariable, failure }: Expansion = expands
        ? expandAt(expression, place, variables, reading)
        : { value: expression };
      detail ??= failure;
      kept.push(usesVariable ? expression : value);
      return value;
    });
    if (detail !== undefined && isKey) throw reading.error(place, detail);
    if (detail !== undefined) failed.set(node.value, { place, detail });
    const shown = kept.values();
    withoutValues.set(
      node.value,
      fill(text, () => shown.next().value ?? ""),
    );
  }

  const failuresIn = (value: unknown): { place: Place; detail: string }[] => {
    if (failed.size === 0) return [];
    if (typeof value !== "object") return [failed.get(value) ?? []].flat();
    return Object.values(value ?? {}).flatMap(failuresIn);
  };

  const content = toJS();
  const [failure] = Object.entries(content ?? {}).flatMap(([key, value]) =>
    key === "processes" || key.startsWith("x-") ? [] : failuresIn(value),
  );
  if (failure) throw reading.error(failure.place, failure.detail);

  const unknownKeys: ComposeFile["unknownKeys"] = [];
  const findingsUnder = (holder: string[], unsupported: RegExp): Findings => ({
    onUnknownKey(path, key) {
      if (key.startsWith("x-")) return;
      const [place, name] = [placeOf(...holder, ...path, key), [...holder, ...path, key].join(".")];
      if (name === "services")
        throw reading.error(place, 'it has "services", so it is a Docker Compose file.');
      if (name.toLowerCase() === "processes") throw reading.error(place, `write "${name}" as "processes".`);
      // process-compose checks only the keys of the file and of a process.
      if (path.length === 0 && !unsupported.test(key)) unknownKeys.push({ place, name });
      reading.warn(place, `${name} is not supported, and is ignored.`);
    },
    errorAt: (path, problem) => reading.error(placeOf(...holder, ...path), problem),
  });
  const { processes = {}, ...settings } = parseLeniently(
    fileSchema,
    content,
    findingsUnder([], UNSUPPORTED_FILE_KEYS),
  );

  limitServices(reading, Object.keys(processes).length);

  for (const { node, text, isKey } of unfilled)
    if (!isKey) node.value = fill(text, (expression) => expression);
  const asWritten = (unfilled.length > 0 ? toJS() : content) as FileEntry | null;
  const entries = Object.entries(processes).map(([name, given]): [string, Process] => {
    const { entry, mistakes } = parseProcess(
      given,
      (path) => placeOf("processes", name, ...path),
      findingsUnder(["processes", name], UNSUPPORTED_PROCESS_KEYS),
    );
    const unfillable = failuresIn(given).map((one) => ({ ...one, problem: UNFILLABLE }));
    const {
      command,
      entrypoint,
      working_dir: directory,
    } = (asWritten?.processes?.[name] ?? {}) as ProcessEntry;
    const keys = [
      ...Object.keys(entry).map((key) => [key]),
      ...Object.keys(entry.depends_on ?? {}).map((key) => ["depends_on", key]),
    ];
    const places = Object.fromEntries(
      [[], ...keys].map((path) => [path.join("."), placeOf("processes", name, ...path)]),
    );
    const written = typeof command === "string" && command ? command : undefined;
    const writtenDirectory = entry.working_dir ? directory : undefined;
    const watchPaths = (entry.watch?.paths ?? []).flatMap(({ path = "" }) => {
      const shown = withoutValues.get(path);
      return shown === undefined ? [] : [[path, shown] as const];
    });
    return [
      name,
      {
        ...entry,
        disabled: entry.is_disabled ? entry.is_disabled === "true" : entry.disabled,
        mistakes: [...unfillable, ...mistakes],
        shownName: withoutValues.get(name),
        written,
        writtenEntrypoint: entry.entrypoint && entrypoint,
        writtenDirectory,
        places,
        writtenWatchPaths: Object.fromEntries(watchPaths),
      },
    ];
  });
  return {
    ...settings,
    name: withoutValues.get(settings.name ?? "") ?? settings.name,
    writtenExtends: asWritten?.extends,
    unknownKeys,
    processes: Object.fromEntries(entries),
    places: { extends: placeOf("extends") },
  };
}

interface Expansion {
  value: string;
  usesVariable?: boolean;
  /** Why the value is the expression as it was written. */
  failure?: string;
}

function expandAt(expression: string, place: Place, variables: Variables, reading: Reading): Expansion {
  let usesVariable = false;
  try {
    const filled = evaluate(expression, (name, hasDefault) => {
      const value = Object.hasOwn(variables, name) ? variables[name] : undefined;
      if (value === undefined && !hasDefault) {
        const fix = `For a variable from "environment", write $\${${name}}.`;
        reading.warn(
          place,
          `${name} is in neither .env nor the launching environment, so \${${name}} is empty. ${fix}`,
        );
      }
      reading.spend(value?.length ?? 0);
      usesVariable ||= Boolean(value);
      return value;
    });
    return { value: filled, usesVariable };
  } catch (error) {
    if (error instanceof PortholeError) throw error;
    return { value: expression, failure: messageOf(error) };
  }
}
