/** A model takes an empty list to mean that there is no such thing, so it is told what its question left out. */
import { looksLikePattern } from "../../../shared/pattern-signs";
import type { Fields, Tool } from "../../kernel/tool";
import { entriesIn, type Page, takes } from "./paging";

const SOUGHT_TEXT = /^query$|_contains$/;
/** A tool with one of these can take a regular expression, and says how by itself. */
const PATTERN_SWITCHES = ["regex", "match_mode"];

export function withHint(tool: Tool, { input, output }: Page): Fields {
  if (tool.effect !== "read" || entriesIn(output) > 0 || input.offset || input.cursor) return output;
  const hints = [output.hint, ...plainTextHints(tool, input), ...(tool.forModels?.whyEmpty?.(input) ?? [])];
  const hint = hints.filter((one) => typeof one === "string" && one).join(" ");
  return hint ? { ...output, hint } : output;
}

function plainTextHints(tool: Tool, input: Fields): string[] {
  if (PATTERN_SWITCHES.some((field) => takes(tool, field))) return [];
  return Object.entries(input)
    .filter(([field, text]) => SOUGHT_TEXT.test(field) && typeof text === "string" && looksLikePattern(text))
    .map(([field]) => `${field} is plain text, and not a regular expression.`);
}
