import { withoutProbeOutput } from "../../access/masking";
import { MASK, maskSecrets } from "../../access/secret-values";
import type { Caller } from "../../kernel/caller";
import type { TimelineItem } from "./schemas";

const VARIABLES_FIELD = /^env(ironment)?$/;

/** A viewer can read no file of the box, and a diff may be of one that holds secrets. */
export const DIFFS_WITHHELD = "Diffs need the operator role.";

/** An item as one reader is shown it. A tool call may hold commands and their variables. */
export function itemFor(caller: Caller, { memo: _memo, ...item }: TimelineItem): TimelineItem {
  if (item.summary && caller.role === "viewer") return { ...item, summary: masked(item.summary) };
  if (item.kind !== "tool_call" || caller.role !== "viewer") return item;
  const { text, input, output, diffs, ...rest } = item;
  return {
    ...rest,
    text: text && masked(text),
    input: input && maskedJson(input),
    output: output ? masked(output) : diffs?.length ? DIFFS_WITHHELD : output,
  };
}

function masked(text: string): string {
  return maskSecrets(withoutProbeOutput(text));
}

function maskedJson(json: string): string {
  const mask = (field: string, value: unknown): unknown => {
    if (VARIABLES_FIELD.test(field)) return MASK;
    return typeof value === "string" ? masked(value) : value;
  };
  try {
    return maskSecrets(JSON.stringify(JSON.parse(json, mask), undefined, 2));
  } catch {
    // It was cut short, so its variables cannot be told from the rest.
    return MASK;
  }
}
