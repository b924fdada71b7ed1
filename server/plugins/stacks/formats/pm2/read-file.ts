import { LineCounter, parseDocument } from "yaml";
import { z } from "zod";
import { messageOf } from "../../../../kernel/errors";
import { offsetOf } from "../../../../store/yaml-position";
import { callInSandbox } from "../../../exec/plugin";
import type { Place, Reading } from "../../definition";
import { withPortsFilledIn } from "../../ports/variables";
import { type PlaceOf, readJsonFile } from "../json-file";
import { inlineAliases } from "../yaml-aliases";
import { answerer, type Learned } from "./answers";
import { RUNTIME } from "./runtime";
import { shownTexts } from "./shown-text";

const LIMIT_MS = 2000;

export interface Pm2File {
  data: unknown;
  placeOf: PlaceOf;
  /** What its code put into `process.env`, which pm2 passes on to every app. */
  added: Record<string, string>;
  /** One of its texts, without the values of variables. */
  shown(text: string): string;
}

const evaluated = z
  .object({
    exported: z.unknown(),
    variables: z.record(z.string(), z.string()),
    failure: z.object({ message: z.string(), file: z.string().optional(), line: z.int().optional() }),
  })
  .partial();

const AS_WRITTEN = { added: {}, shown: (text: string): string => text };

/** pm2 fills no variable into a text, and starts most apps with no shell that would. */
export function readPm2File(reading: Reading): Pm2File {
  const file = readAsWritten(reading);
  const { portVariables: ports } = reading;
  if (Object.keys(ports).length === 0) return file;
  return { ...file, data: withPortsFilledIn(file.data, ports), added: withPortsFilledIn(file.added, ports) };
}

function readAsWritten(reading: Reading): Pm2File {
  const text = reading.read(reading.file);
  if (/\.ya?ml$/i.test(reading.file)) return { ...readYaml(reading, text), ...AS_WRITTEN };
  if (/js$/i.test(reading.file)) return readScript(reading);
  try {
    return { ...readJsonFile(reading), ...AS_WRITTEN };
  } catch (error) {
    // pm2 reads JSON as JavaScript, so its users leave keys bare and use single quotes.
    const asScript = `module.exports = (${text}\n)`;
    const file = `${reading.file}.js`;
    const readIfPresent = (one: string): string | undefined =>
      one === file ? asScript : reading.readIfPresent(one);
    const warn: Reading["warn"] = (_place, message) => reading.warn(reading, message);
    try {
      return { ...readScript({ ...reading, file, readIfPresent, warn }), placeOf: () => reading };
    } catch {
      throw error;
    }
  }
}

function readYaml(reading: Reading, text: string): Pick<Pm2File, "data" | "placeOf"> {
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, merge: true, prettyErrors: false, uniqueKeys: false });
  const placeAt = (offset = 0): Place => ({
    file: reading.file,
    line: Math.max(1, lineCounter.linePos(offset).line),
  });
  const badYaml = (offset: number | undefined, problem: string): Error =>
    reading.error(placeAt(offset), `bad YAML: ${problem}.`);
  inlineAliases(document, text, badYaml);
  try {
    return { data: document.toJS(), placeOf: (path) => placeAt(offsetOf(document, path)) };
  } catch (error) {
    throw badYaml(0, messageOf(error));
  }
}

function readScript(reading: Reading): Pm2File {
  const { exported, variables = {}, failure, learned } = evaluate(reading, false);
  if (failure) {
    const { file = reading.file, line, message } = failure;
    // A bracket that is left open is noticed in the lines that wrap the file.
    const lastLine = reading.read(file).trimEnd().split("\n").length;
    throw reading.error({ file, line: line && Math.min(line, lastLine) }, message.replace(/\.?$/, "."));
  }
  const added = Object.entries(variables).filter(
    ([name, value]) => name !== "PWD" && reading.variables[name] !== value,
  );
  return {
    data: exported,
    placeOf: () => reading,
    added: Object.fromEntries(added),
    shown: shownTexts(evaluate(reading, true).exported, learned),
  };
}

function evaluate(reading: Reading, hidesSecrets: boolean): z.infer<typeof evaluated> & { learned: Learned } {
  const { answer, ...learned } = answerer(reading, hidesSecrets);
  const ending = callInSandbox(RUNTIME, answer, LIMIT_MS);
  if (!ending.ok) return { failure: { message: ending.error }, learned };
  const parsed = evaluated.safeParse(JSON.parse(ending.json));
  return {
    ...(parsed.data ?? { failure: { message: "it changes process.env to something other than text" } }),
    learned,
  };
}
