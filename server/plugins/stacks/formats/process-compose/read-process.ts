import type { Place } from "../../definition";
import { type Findings, parseLeniently } from "../lenient-parse";
import { type ProcessEntry, processSchema } from "./schema";

/** What keeps one process from running, while the others do. */
export interface Mistake {
  place: Place;
  /** Viewers read it, so it quotes no value. */
  problem: string;
  /** For the warning, which only operators read. */
  detail?: string;
}

/** A key with a bad value is left out, so that the process is still listed with the rest of what it says. */
export function parseProcess(
  content: unknown,
  placeOf: (path: PropertyKey[]) => Place,
  findings: Findings,
): { entry: ProcessEntry; mistakes: Mistake[] } {
  const first = processSchema.safeParse(content);
  if (first.success) return { entry: first.data, mistakes: [] };

  const mistakes = new Map<PropertyKey | undefined, Mistake>();
  for (const { code, path, message } of first.error.issues) {
    const [key] = path;
    if (code === "unrecognized_keys" || mistakes.has(key)) continue;
    const expected = message.replace(/^Invalid (input|option): /, "");
    mistakes.set(key, {
      place: placeOf(path),
      problem:
        key === undefined
          ? "It is not a map of keys, such as {command: …}."
          : `Its ${String(key)} has a bad value: ${expected}.`,
      detail: path.length > 1 ? `See ${path.join(".")}.` : undefined,
    });
  }
  const usable = mistakes.has(undefined) ? [] : Object.entries(content as object);
  const rest = Object.fromEntries(usable.filter(([key]) => !mistakes.has(key)));
  return { entry: parseLeniently(processSchema, rest, findings), mistakes: [...mistakes.values()] };
}
