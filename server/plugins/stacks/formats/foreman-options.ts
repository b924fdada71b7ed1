/** The .foreman file, which holds defaults for foreman's command line. */
import { join } from "node:path";
import { LineCounter, parseDocument } from "yaml";
import { z } from "zod";
import { readTextFile } from "../../../store/text-file";
import { offsetOf, syntaxProblem } from "../../../store/yaml-position";
import type { Place, Reading } from "../definition";
import { parseLeniently } from "./lenient-parse";

const path = z.string().regex(/^[^\0]+$/, "expected a path");
const whole = (most: number) =>
  z
    .string()
    .regex(/^\d+$/, "expected a whole number")
    .transform(Number)
    .pipe(z.number().max(most, `expected at most ${most}`));
const formation = z
  .string()
  .transform((text) => text.replaceAll(/\s/g, "").split(",").filter(Boolean))
  .refine((pairs) => pairs.every((pair) => /^[\w-]+=\d+$/.test(pair)), "expected counts, as in all=1,web=2")
  .transform(
    (pairs) => new Map(pairs.map((pair) => pair.split("=")).map(([name = "", n]) => [name, Number(n)])),
  );

const schema = z
  .strictObject({
    port: whole(65535),
    timeout: whole(3600),
    formation,
    env: path,
    procfile: path,
    root: path,
  })
  .partial();
/** These are about foreman's own output, or `foreman export`. */
const WITHOUT_EFFECT = new Set(["color", "timestamp", "app", "log", "run", "user", "template"]);

export type ForemanOptions = z.infer<typeof schema> & { placeOf(key: string): Place };

export function foremanOptionsIn(folder: string, reading: Reading): ForemanOptions {
  const file = join(folder, ".foreman");
  const text = reading.readIfPresent(file) ?? "";
  const lineCounter = new LineCounter();
  const document = parseDocument(text, {
    schema: "failsafe",
    uniqueKeys: false,
    prettyErrors: false,
    lineCounter,
  });
  const placeAt = (offset: number): Place => ({ file, line: lineCounter.linePos(offset).line });
  const mistake = syntaxProblem(document, text);
  if (mistake) throw reading.error(placeAt(mistake.offset), `bad YAML: ${mistake.problem}.`);

  const placeOf = (key: PropertyKey = ""): Place => placeAt(offsetOf(document, [key]));
  let content: unknown;
  try {
    content = document.toJS();
  } catch {
    throw reading.error({ file }, "bad YAML: an alias has no anchor, or repeats too much.");
  }
  const options = parseLeniently(schema, withPlainKeys(content), {
    onUnknownKey(_path, key) {
      if (!WITHOUT_EFFECT.has(key))
        reading.warn(placeOf(key), `${key} is not an option of foreman, and is ignored.`);
    },
    errorAt: ([key], problem) => reading.error(placeOf(key), problem),
  });
  return { ...options, placeOf };
}

/** The Procfile that foreman would run in a folder. A mistake in .foreman is reported when that is loaded. */
export function defaultProcfileIn(folder: string): string {
  try {
    const content: unknown = parseDocument(readTextFile(join(folder, ".foreman")) ?? "").toJS();
    return join(folder, z.object({ procfile: path }).parse(withPlainKeys(content)).procfile);
  } catch {
    return join(folder, "Procfile");
  }
}

/** Ruby writes a key as `:port`. */
function withPlainKeys(content: unknown): unknown {
  if (!content) return {};
  if (typeof content !== "object" || Array.isArray(content)) return content;
  const given = Object.entries(content).filter(([, value]) => value !== "");
  return Object.fromEntries(given.map(([key, value]) => [key.replace(/^:/, ""), value]));
}
