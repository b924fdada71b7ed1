/** Settings that describe another program. Other tools write them in several forms, and all are accepted. */
import { isDeepStrictEqual } from "node:util";
import { split } from "shlex";
import { z } from "zod";
import { PortholeError } from "../kernel/errors";

const WEB_URL = /^\s*(https?|wss?):\/\//i;

/** YAML reads `8080` and `true` as a number and a boolean, and a program gets them as text. */
export const programText = z
  .union([z.string(), z.number(), z.boolean()], { error: "expected text" })
  .transform(String);

/** One line with shell quoting. Nothing in it is expanded. */
const argumentLine = z.string().transform((line, context) => {
  try {
    return split(line);
  } catch {
    context.addIssue({ code: "custom", message: "it ends inside a quote, or after a backslash" });
    return z.NEVER;
  }
});

/** This is no .env file: a value is literal to the end of its line, but for quotes around the whole. */
const variableLines = z.string().transform((lines, context) => {
  const entries = lines.split(/\r\n?|\n/).flatMap((line, index): [string, string][] => {
    if (/^\s*(#|$)/.test(line)) return [];
    const [, name, value = ""] = /^(?:export\s+)?([^\s=]+)\s*=\s*(.*)$/s.exec(line.trim()) ?? [];
    if (name) return [[name, value.replace(/^(["'])(.*)\1$/s, "$2")]];
    context.addIssue({ code: "custom", message: `its line ${index + 1} is not KEY=VALUE` });
    return [];
  });
  return Object.fromEntries(entries);
});

/** Not a union, whose error would hide which entry is wrong. An empty value counts as empty text. */
function textOr<Value>(asText: z.ZodType<Value, string>, structured: z.ZodType<Value>) {
  return z
    .unknown()
    .optional()
    .transform((value, context): Value => {
      const result = (typeof (value ?? "") === "string" ? asText : structured).safeParse(value ?? "");
      for (const { path, message } of result.error?.issues ?? []) {
        context.addIssue({ code: "custom", path, message });
      }
      return result.success ? result.data : z.NEVER;
    });
}

export const argumentsSetting = textOr(argumentLine, z.array(programText));
export const variablesSetting = textOr(variableLines, z.record(z.string(), programText));

type Recipient = { url?: string; command?: string; args: string[]; cwd?: string };

/** Values that can be written and never read back, so that an edit needs a way to keep one. */
export const keptSecrets = z
  .record(z.string().min(1), z.string().nullable())
  .optional()
  .describe("A null keeps the stored value, unless it would go to another address or program.");

/**
 * Fills in the values that are to be kept. A secret is kept only for the address or program that it was given for,
 * so `isMoved` refuses that. So does a new URL among the values, which may tell the program where to send the rest.
 */
export function withStored(
  given: Record<string, string | null> | undefined,
  stored: Record<string, string> | null | undefined,
  { isMoved }: { isMoved: boolean },
): Record<string, string> | undefined {
  const [entries, known] = [Object.entries(given ?? {}), new Map(Object.entries(stored ?? {}))];
  const hasNewUrl = entries.some(([name, value]) => WEB_URL.test(value ?? "") && value !== known.get(name));
  const filled = entries.map(([name, value]): [string, string] => {
    if (value !== null) return [name, value];
    const kept = known.get(name);
    if (kept === undefined)
      throw new PortholeError("invalid_input", `${name} has no stored value to keep. Give it one.`);
    if (!isMoved && !hasNewUrl) return [name, kept];
    const cause = `The stored value of ${name} is not sent to another address or program.`;
    throw new PortholeError("invalid_input", `${cause} Enter it again, or remove it.`);
  });
  return filled.length > 0 ? Object.fromEntries(filled) : undefined;
}

/** Whether both name the same address, or the same program with the same arguments and directory. */
export function isSameRecipient(a: Recipient | undefined, b: Recipient): boolean {
  const partsOf = ({ url, command, args, cwd }: Recipient): unknown[] => [url, command, args, cwd];
  return a !== undefined && isDeepStrictEqual(partsOf(a), partsOf(b));
}
