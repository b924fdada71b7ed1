import { join as joinWords } from "shlex";
import { type Document, LineCounter, parseDocument, type Scalar } from "yaml";
import { messageOf, PortholeError } from "../../../../kernel/errors";
import { offsetOf, syntaxProblem } from "../../../../store/yaml-position";
import { limitServices, type Place, type Reading } from "../../definition";
import { parseLeniently } from "../lenient-parse";
import { inlineAliases } from "./aliases";
import { evaluate, replaceExpressions } from "./expansion";
import { forEachText } from "./scalars";
import { type FileEntry, fileSchema, type ProcessEntry, UNSUPPORTED_KEYS } from "./schema";

// Private-use characters, around an expression's number.
const STAND_IN = /\ue000(\d+)\ue001/g;

export interface Process extends ProcessEntry {
  /** Its name without the values of variables. */
  shownName?: string;
  /** Its command before variables were filled in. */
  written?: string;
  /** Its working_dir, likewise. */
  writtenDirectory?: string;
  /** The folder that its relative paths start from. */
  base?: string;
  /** Where its name ("") and its keys are written. */
  places: Record<string, Place>;
}

export interface ComposeFile extends Omit<FileEntry, "processes"> {
  processes: Record<string, Process>;
  /** Its `extends` before variables were filled in. */
  writtenExtends?: string;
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
  const check = (): void => {
    const mistake = syntaxProblem(document, source);
    if (mistake) throw badYaml(mistake.offset, mistake.problem);
  };
  check();
  inlineAliases(document, badYaml);
  // Aliases can deepen the nesting, and repeat a key.
  check();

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
  for (const { node, text } of unfilled) {
    const place = placeAt(node.range?.[0]);
    const kept: string[] = [];
    node.value = fill(text, (expression) => {
      const { value, usesVariable } = expands
        ? expandAt(expression, place, variables, reading)
        : { value: expression };
      kept.push(usesVariable ? expression : value);
      return value;
    });
    const shown = kept.values();
    withoutValues.set(
      node.value,
      fill(text, () => shown.next().value ?? ""),
    );
  }

  const isStrict = /^(true|yes|on)$/i.test(String(document.get("is_strict")));
  const content = toJS();
  const scheduled = new Set<PropertyKey | undefined>();
  const { processes = {}, ...settings } = parseLeniently(fileSchema, content, {
    onUnknownKey(path, key) {
      if (key.startsWith("x-")) return;
      if (key === "schedule") scheduled.add(path[1]);
      const [place, name] = [placeOf(...path, key), [...path, key].join(".")];
      if (name === "services")
        throw reading.error(place, 'it has "services", so it is a Docker Compose file.');
      if (name.toLowerCase() === "processes") throw reading.error(place, `write "${name}" as "processes".`);
      if (isStrict && !UNSUPPORTED_KEYS.test(key))
        throw reading.error(place, `${name} is not a known key, and is_strict is on.`);
      reading.warn(place, `${name} is not supported, and is ignored.`);
    },
    errorAt: (path, problem) => reading.error(placeOf(...path), problem),
  });

  limitServices(reading, Object.keys(processes).length);

  for (const { node, text, isKey } of unfilled)
    if (!isKey) node.value = fill(text, (expression) => expression);
  const asWritten = (unfilled.length > 0 ? toJS() : content) as FileEntry | null;
  const entries = Object.entries(processes).map(([name, entry]): [string, Process] => {
    const { command, entrypoint, working_dir: directory } = asWritten?.processes?.[name] ?? {};
    const keys = [
      ...Object.keys(entry).map((key) => [key]),
      ...Object.keys(entry.depends_on ?? {}).map((key) => ["depends_on", key]),
    ];
    const places = Object.fromEntries(
      [[], ...keys].map((path) => [path.join("."), placeOf("processes", name, ...path)]),
    );
    const written = command || (entrypoint ? joinWords(entrypoint) : undefined);
    const writtenDirectory = entry.working_dir ? directory : undefined;
    // What was meant to wait for its time must not run at once.
    return [
      name,
      {
        ...entry,
        shownName: withoutValues.get(name),
        written,
        writtenDirectory,
        places,
        ...(scheduled.has(name) && { is_foreground: true }),
      },
    ];
  });
  return {
    ...settings,
    name: withoutValues.get(settings.name ?? "") ?? settings.name,
    writtenExtends: asWritten?.extends,
    processes: Object.fromEntries(entries),
    places: { extends: placeOf("extends") },
  };
}

function expandAt(
  expression: string,
  place: Place,
  variables: Variables,
  reading: Reading,
): { value: string; usesVariable?: boolean } {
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
    throw reading.error(place, messageOf(error));
  }
}
