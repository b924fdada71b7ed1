/** Measures JSON in tokens, and takes from a text, a list or a map as much as a budget allows. */
import { estimateTokens, longestWithin } from "../../kernel/tokens";
import type { Part } from "./held-parts";

export function tokensOf(value: unknown): number {
  return estimateTokens(JSON.stringify(value) ?? "");
}

export function lengthOf(part: Part): number {
  return typeof part === "string" || Array.isArray(part) ? part.length : Object.keys(part).length;
}

export function sliceOf(part: Part, start: number, end?: number): Part {
  if (typeof part === "string" || Array.isArray(part)) return part.slice(start, end);
  return Object.fromEntries(Object.entries(part).slice(start, end));
}

/** Where the longest piece from `start` ends that is within `budget`. A text is cut after a line if it can be. */
export function endWithin(part: Part, start: number, budget: number): number {
  if (typeof part !== "string") {
    const entries = Array.isArray(part) ? part : Object.entries(part);
    let end = start;
    for (let left = budget; end < entries.length; end += 1)
      if ((left -= tokensOf(entries[end]) + 1) < 0) break;
    return end;
  }
  const end =
    start +
    longestWithin(part.length - start, budget, (length) => tokensOf(part.slice(start, start + length)));
  if (end === part.length) return end;
  const lineEnd = part.lastIndexOf("\n", end - 1) + 1;
  return lineEnd > (start + end) / 2 ? lineEnd : end - Number(splitsCharacter(part, end));
}

/** Where the longest end of a text starts that is within `budget`. */
export function startWithin(text: string, budget: number): number {
  const start =
    text.length - longestWithin(text.length, budget, (length) => tokensOf(text.slice(text.length - length)));
  const lineStart = text.indexOf("\n", start - 1) + 1;
  return lineStart > 0 && lineStart < (start + text.length) / 2
    ? lineStart
    : start + Number(splitsCharacter(text, start));
}

function splitsCharacter(text: string, place: number): boolean {
  return (text.codePointAt(place - 1) ?? 0) > 0xffff;
}
