/** A tool's input as it is being edited: in the form, or as JSON. */
import { isObject, type JsonObject } from "@/shared/json";
import { formatJson, isSameJson, parseJson } from "../json";
import { type Draft, draftOf, type Problems, readDraft } from "./draft";
import type { Shape } from "./shape";

export type Entry = { mode: "form"; draft: Draft } | { mode: "json"; text: string };

/** The path under which a problem of the whole input is kept. */
export const WHOLE_INPUT = "";

export function hasForm(shape: Shape): boolean {
  return shape.kind === "object" || shape.kind === "map";
}

export function emptyEntry(shape: Shape): Entry {
  return hasForm(shape) ? { mode: "form", draft: {} } : jsonEntry({});
}

export function jsonEntry(input: JsonObject): Entry {
  return { mode: "json", text: formatJson(input) };
}

/** Undefined if the form would send anything other than `input`. */
export function formEntry(shape: Shape, input: JsonObject): Entry | undefined {
  if (!hasForm(shape)) return undefined;
  const draft = draftOf(shape, input);
  const isFaithful = Object.keys(input).length === 0 || isSameJson(readDraft(shape, draft).input, input);
  return isFaithful ? { mode: "form", draft } : undefined;
}

export function readEntry(shape: Shape, entry: Entry): { input: JsonObject; problems: Problems } {
  try {
    const { input, problems } =
      entry.mode === "form"
        ? readDraft(shape, entry.draft)
        : { input: parseJson(entry.text.trim() || "{}"), problems: new Map<string, string>() };
    if (!isObject(input)) throw new Error("A tool's input is a JSON object, in braces.");
    return { input, problems };
  } catch (error) {
    return { input: {}, problems: new Map([[WHOLE_INPUT, (error as Error).message]]) };
  }
}
