import type { TimelineItem } from "./schemas";

const MAX_TRANSCRIPT_LENGTH = 60_000;
const MAX_OUTPUT_LENGTH = 1000;
const MAX_NAMES = 20;

/** One item as another engine can read it. Thoughts, errors and most notices are no part of the conversation. */
export function retell({
  kind,
  text = "",
  status,
  output = "",
  entries = [],
  reverted,
}: TimelineItem): string | undefined {
  if (reverted) return `(Note from Porthole: ${text} Read those files again before you rely on them.)`;
  if (kind === "user") return `User: ${text}`;
  if (kind === "agent") return `Assistant: ${text}`;
  if (kind === "tool_call")
    return `Tool call (${status}): ${text}\n${output.slice(0, MAX_OUTPUT_LENGTH)}`.trimEnd();
  return kind === "plan"
    ? ["Plan:", ...entries.map((entry) => `- ${entry.text} (${entry.status})`)].join("\n")
    : undefined;
}

/** The end of a conversation, for an engine that does not remember it. Undefined if nothing has been answered. */
export function transcriptOf(items: TimelineItem[]): string | undefined {
  if (!items.some(({ kind }) => kind === "agent" || kind === "tool_call")) return undefined;
  const text = items.flatMap((item) => retell(item) ?? []).join("\n\n");
  const kept = text.length > MAX_TRANSCRIPT_LENGTH ? `…${text.slice(-MAX_TRANSCRIPT_LENGTH)}` : text;
  return `This conversation began earlier. Here is its transcript, for context only.\n\n${fenced(kept)}`;
}

/** The reverts that an engine with a memory of its own has not yet been told of. */
export function untoldReverts(items: TimelineItem[]): string[] {
  let [message, lastHeard] = [0, 0];
  for (const item of items) {
    if (item.kind === "user" && !isCommand(item.text)) message = item.index;
    if (isAnswer(item)) lastHeard = message;
  }
  return items.slice(lastHeard).flatMap((item) => (item.reverted && retell(item)) ?? []);
}

/** A slash command goes to an agent alone, with nothing before or after it. */
export function isCommand(text = ""): boolean {
  return /^\/[\w:-]+(\s|$)/.test(text);
}

function isAnswer({ kind }: TimelineItem): boolean {
  return kind === "agent" || kind === "tool_call";
}

/** Such as "a.ts, b.ts and 3 more". */
export function namesOf(paths: string[]): string {
  const rest = paths.length - MAX_NAMES;
  return paths.slice(0, MAX_NAMES).join(", ") + (rest > 0 ? ` and ${rest} more` : "");
}

/** A Markdown block that nothing in `text` can close. */
export function fenced(text: string): string {
  const longestRun = (text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 2);
  const fence = "`".repeat(longestRun + 1);
  return `${fence}\n${text.trimEnd()}\n${fence}`;
}
