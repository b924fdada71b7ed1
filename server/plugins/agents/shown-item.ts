import { commandFor } from "../../access/masking";
import type { Caller } from "../../kernel/caller";
import type { TimelineItem } from "./schemas";

/** An item as one reader is shown it. A tool call's title and input are often a command. */
export function itemFor(caller: Caller, item: TimelineItem): TimelineItem {
  if (item.kind !== "tool_call") return item;
  const { text, input } = item;
  return { ...item, text: text && commandFor(caller, text), input: input && commandFor(caller, input) };
}
