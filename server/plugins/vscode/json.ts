import { parse, type ParseError, printParseErrorCode } from "jsonc-parser";
import { isObject, type JsonObject } from "../../../shared/json";
import type { Disk } from "../explorer/plugin";

export function textOf(value: unknown): string | undefined {
  return typeof value === "string" && value.trim() !== "" ? value.trim() : undefined;
}

/** Like VS Code, it allows comments and trailing commas. An empty text is undefined. */
export function parseJson(text: string): unknown {
  const errors: ParseError[] = [];
  const value: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  if (!errors[0]) return value;
  const line = text.slice(0, errors[0].offset).split("\n").length;
  throw new Error(`it is not valid JSON (${printParseErrorCode(errors[0].error)} on line ${line})`);
}

/** For files that only give hints: one that is absent or broken has no fields. */
export async function peekObject(path: string, disk: Disk): Promise<JsonObject> {
  try {
    const value = parseJson((await disk.readText(path)) ?? "");
    return isObject(value) ? value : {};
  } catch {
    return {};
  }
}

/** The id in one of VS Code's identifier objects, in lower case as it compares them. */
export function idOf(identifier: unknown): string | undefined {
  return isObject(identifier) ? textOf(identifier.id)?.toLowerCase() : undefined;
}
