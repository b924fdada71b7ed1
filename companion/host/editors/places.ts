import { type Position, type Uri } from "vscode";
import type { Page, Place } from "../../protocol/editors";

/** What is not a file on this box, such as an untitled one, goes by its URI. */
export function pathOf(uri: Uri): string {
  return uri.scheme === "file" ? uri.fsPath : uri.toString(true);
}

/** The editor counts from 0. */
export function placeOf(uri: Uri, { line, character }: Position): Place {
  return { path: pathOf(uri), line: line + 1, column: character + 1 };
}

export function byPlace(a: Place, b: Place): number {
  if (a.path !== b.path) return a.path < b.path ? -1 : 1;
  return a.line - b.line || a.column - b.column;
}

export function pageOf<Item>(items: Item[], { limit, offset }: Page): Item[] {
  return items.slice(offset, offset + limit);
}

/** Two extensions, or two projects, may give the same thing. */
export function distinct<Item>(items: Item[]): Item[] {
  return [...new Map(items.map((item) => [JSON.stringify(item), item])).values()];
}
