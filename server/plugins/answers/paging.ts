/** Lists all take a size and a place under the same few names, so a new tool pages without a word about it. */
import { z } from "zod";
import type { Fields, More, Tool } from "../../kernel/tool";

const SIZE_FIELDS = ["limit", "max_results", "max_bytes", "max_nodes"];
const PLACE_FIELDS = ["offset", "cursor", "before"];

/** Below these, a smaller page is no use: it is each entry that is too long. */
export const FEWEST_ENTRIES = 3;
const FEWEST_BYTES = 1024;

export interface Page {
  /** As the model gave it. */
  asked: Fields;
  /** With its defaults and its size. */
  input: Fields;
  output: Fields;
}

export function sizeFieldOf(tool: Tool): string | undefined {
  return SIZE_FIELDS.find((field) => takes(tool, field));
}

/** A size that makes a page about `share` of what it is. Undefined if the tool cannot be asked for less. */
export function smallerSize(tool: Tool, { input, output }: Page, share: number): Fields | undefined {
  const field = sizeFieldOf(tool);
  if (!field || tool.effect !== "read" || !PLACE_FIELDS.some((place) => takes(tool, place))) return undefined;
  const [held, fewest] =
    field === "max_bytes"
      ? [JSON.stringify(output).length, FEWEST_BYTES]
      : [longestListIn(output), FEWEST_ENTRIES];
  const size = Math.min(Number(input[field] ?? Infinity), held);
  return size > fewest ? { [field]: Math.max(fewest, Math.floor(size * share)) } : undefined;
}

/** The call for the next page. It names no size, so that its answer is kept small too. `whole` is the page before it was shrunk. */
export function nextPage(tool: Tool, page: Page, whole: Page): More | undefined {
  if (tool.forModels?.more) return tool.forModels.more(page.input, page.output, page.asked);
  const { asked, input, output } = page;
  const callWith = (place: Fields, note: string): More => ({
    note,
    tool: tool.name,
    input: { ...asked, ...place },
  });
  if (typeof output.next_cursor === "string")
    return callWith({ cursor: output.next_cursor }, "The next page.");
  if (typeof input.offset !== "number" || typeof input.limit !== "number") return undefined;
  const end = input.offset + input.limit;
  const [, total] = Object.entries(output).find(([field]) => field.endsWith("total")) ?? [];
  if (typeof total === "number" && end < total)
    return callWith({ offset: end }, `These are ${input.offset + 1} to ${end} of ${total}.`);
  // A list's length would not tell, since some lists are not paged.
  return entriesIn(output) < entriesIn(whole.output)
    ? callWith({ offset: end }, `Each list has its entries ${input.offset + 1} to ${end}.`)
    : undefined;
}

export function takes({ input }: Tool, field: string): boolean {
  return input instanceof z.ZodObject && field in input.shape;
}

function longestListIn(value: unknown): number {
  if (Array.isArray(value)) return value.length;
  return typeof value === "object" && value ? Math.max(0, ...Object.values(value).map(longestListIn)) : 0;
}

export function entriesIn(value: unknown): number {
  if (Array.isArray(value)) return value.length;
  if (typeof value !== "object" || !value) return 0;
  return Object.values(value).reduce((sum: number, field) => sum + entriesIn(field), 0);
}
