import { type Document, isPair, LineCounter, parseDocument, visit } from "yaml";
import { z } from "zod";
import { messageOf, PortholeError } from "../kernel/errors";
import type { Settings } from "../kernel/settings";
import { offsetOf, syntaxProblem } from "./yaml-position";

export interface ParsedConfig {
  /** The file as written, with its comments. */
  document: Document;
  config: Record<string, unknown>;
  warnings: string[];
}

/** `file` is only for messages, which name the line of a mistake. */
export function parseConfig(source: string, file: string, settings: readonly Settings[]): ParsedConfig {
  const configSchema = schemaOf(settings);
  const lineCounter = new LineCounter();
  const document = parseDocument(source, {
    lineCounter,
    prettyErrors: false,
    merge: true,
    uniqueKeys: false,
  });
  const at = (offset: number): string => `${file}, line ${Math.max(1, lineCounter.linePos(offset).line)}`;
  const refuse = (offset: number, problem: string): PortholeError =>
    new PortholeError("invalid_input", `${at(offset)}: ${problem}`);

  const mistake = syntaxProblem(document, source);
  if (mistake) throw refuse(mistake.offset, `${mistake.problem}.`);

  keepSpelling(document, new Set(settings.flatMap(({ textKeys = [] }) => textKeys)));
  let content: unknown;
  try {
    content = document.toJS() ?? {};
  } catch (error) {
    throw refuse(0, messageOf(error));
  }

  const result = configSchema.safeParse(content, { error: explainIssue });
  if (!result.success) {
    const [issue] = result.error.issues as [z.core.$ZodIssue];
    const path = issue.code === "unrecognized_keys" ? [...issue.path, ...issue.keys.slice(0, 1)] : issue.path;
    const problem = issue.message.replace(/^Invalid input: /, "");
    throw refuse(offsetOf(document, path), `${path.join(".") || "the file"}: ${problem}.`);
  }

  // Other programs' keys may share the file, so only a near miss of one of ours is refused.
  const warnings = Object.keys(content as object)
    .filter((key) => !Object.hasOwn(configSchema.shape, key))
    .map((key) => {
      const offset = offsetOf(document, [key]);
      const meant = Object.keys(configSchema.shape).find(
        (known) => known.toLowerCase() === key.toLowerCase(),
      );
      if (meant) throw refuse(offset, `write "${key}" as "${meant}".`);
      return `${at(offset)}: "${key}" is not a Porthole setting, and is ignored.`;
    });
  return { document, config: result.data, warnings };
}

function schemaOf(settings: readonly Settings[]): z.ZodObject {
  const shape: Record<string, z.ZodType> = {};
  const sections: Record<string, z.ZodRawShape> = {};
  for (const [key, declared] of settings.flatMap(({ keys }) => Object.entries(keys))) {
    if (declared instanceof z.ZodType) shape[key] = declared;
    else {
      sections[key] = { ...sections[key], ...declared };
      // A section that is absent, or whose keys are all commented out, has its defaults.
      shape[key] = z.preprocess((value) => value ?? {}, z.strictObject(sections[key]));
    }
  }
  return z.object(shape);
}

/** YAML would turn `007` into 7, `1.10` into 1.1 and `True` into true, and round a long key of digits. */
function keepSpelling(document: Document, textKeys: Set<string>): void {
  visit(document, {
    Scalar(role, node, ancestors) {
      const isRespelt = /^(number|boolean)$/.test(typeof node.value) && String(node.value) !== node.source;
      if (role === "key" || !isRespelt) return;
      const keys = ancestors.filter(isPair).map(({ key }) => String(key));
      // The second key is the name of an agent or a server, which may be any word.
      if (keys.some((key, depth) => textKeys.has(key) && (depth !== 1 || keys.length === 2)))
        node.value = node.source;
    },
  });
}

function explainIssue(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === "invalid_type" && typeof issue.input === "string") {
    if (issue.expected === "number") return "expected number, written without quotes or a unit";
    if (issue.expected === "boolean") return "expected true or false, written without quotes";
  }
  if (issue.code !== "unrecognized_keys" || !(issue.inst instanceof z.ZodObject)) return undefined;
  return `no such setting. This section has ${Object.keys(issue.inst.shape).join(", ")}`;
}
