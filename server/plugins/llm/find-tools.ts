import { clipped } from "../../../shared/clipped";
import { isGuestToolName, type ToolDescription } from "../../kernel/tool";

const PAGE_SIZE = 5;
const MAX_GROUPS = 40;

/** The best matches, a line each that starts with the tool's name. */
export function findTools(
  catalog: ToolDescription[],
  { query, offset }: { query: string; offset: number },
): string {
  const names = new Set(query.match(/[\w-]+/g));
  const words = wordsOf(query);
  const ranked = catalog
    .map((tool) => ({ tool, score: names.has(tool.name) ? 1000 : scoreOf(tool, words) }))
    .filter(({ score }) => score > 0 || words.length === 0)
    .toSorted((a, b) => b.score - a.score);
  const page = ranked.slice(offset, offset + PAGE_SIZE);
  if (page.length === 0)
    return `(${ranked.length} of ${catalog.length} tools match. Try other words, or a group: ${groupsOf(catalog)}.)`;

  const lines = page.map(
    ({ tool }) => `${tool.name}: ${clipped(tool.description.replaceAll(/\s+/g, " "), 120)}`,
  );
  const next = { query, offset: offset + page.length };
  const more = next.offset < ranked.length ? ` For more, call find_tools ${JSON.stringify(next)}` : "";
  return `${lines.join("\n")}\n(You can call these now. ${ranked.length} tools match.${more})`;
}

/** The names in a result of `findTools`. */
export function foundNames(result: string): string[] {
  return result.match(/^[\w-]+(?=: )/gm) ?? [];
}

/** The mounts and plugins by name, and then Porthole's toolsets. */
export function groupsOf(catalog: ToolDescription[]): string {
  const guests = catalog
    .filter(({ name }) => isGuestToolName(name))
    .map(({ name }) => name.split("__", 1).join(""));
  return [...new Set([...guests, ...catalog.map(({ toolset }) => toolset)])].slice(0, MAX_GROUPS).join(", ");
}

function scoreOf({ name, toolset, description }: ToolDescription, words: string[]): number {
  const [title, text] = [new Set(wordsOf(`${name} ${toolset}`)), new Set(wordsOf(description))];
  return words.reduce((score, word) => score + Number(title.has(word)) * 3 + Number(text.has(word)), 0);
}

/** In lower case and without a plural's ending. */
function wordsOf(text: string): string[] {
  const spaced = text.replaceAll(/(?<=[a-z])(?=[A-Z])/g, " ").toLowerCase();
  return (spaced.match(/\p{sc=Han}|[\p{L}\d]+/gu) ?? []).map((word) => word.replace(/(?<=...)(es|e|s)$/, ""));
}
