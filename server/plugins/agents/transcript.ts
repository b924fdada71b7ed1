import type { TimelineItem } from "./schemas";

const MAX_TRANSCRIPT_LENGTH = 60_000;
/** The longest message fits whole. */
const MAX_UNANSWERED_LENGTH = 250_000;
const MAX_OUTPUT_LENGTH = 1000;
const MAX_NAMES = 20;

export const STOPPED = "Stopped.";

export function userText({ text = "", mentions = [] }: Pick<TimelineItem, "text" | "mentions">): string {
  return [text, ...mentions.map((path) => `(Mentioned file: ${path})`)].join("\n");
}

/** One item as another engine can read it. Thoughts, errors and most notices are no part of the conversation. */
export function retell({
  kind,
  text = "",
  status,
  output = "",
  entries = [],
  mentions,
  reverted_turn,
}: TimelineItem): string | undefined {
  if (reverted_turn) return `(Note from Porthole: ${text} Read those files again before you rely on them.)`;
  if (kind === "user") return `User: ${userText({ text, mentions })}`;
  if (kind === "agent") return `Assistant: ${text}`;
  if (kind === "tool_call")
    return `Tool call (${status}): ${text}\n${output.slice(0, MAX_OUTPUT_LENGTH)}`.trimEnd();
  return kind === "plan"
    ? ["Plan:", ...entries.map((entry) => `- ${entry.text} (${entry.status})`)].join("\n")
    : undefined;
}

/**
 * The end of a conversation, for an engine that does not remember it, with the messages that still want an answer.
 * `coming` is the message that it is sent with. Undefined if there is nothing to tell.
 */
export function transcriptOf(items: TimelineItem[], coming?: string): string | undefined {
  // Whoever stops a turn wants no answer to it.
  const lastAnswer = items.findLastIndex(
    (item) => isAnswer(item) || (item.kind === "notice" && item.text === STOPPED),
  );
  const open = items.findIndex(({ kind }, at) => kind === "user" && at > lastAnswer);
  const [past, unanswered] = open < 0 ? [items, []] : [items.slice(0, open), items.slice(open)];
  const part = (heading: string, told: TimelineItem[], length: number): string[] => {
    const text = told.flatMap((item) => retell(item) ?? []).join("\n\n");
    return text ? [heading, fenced(text.length > length ? `…${text.slice(-length)}` : text)] : [];
  };
  const parts = [
    ...part(
      "This conversation began earlier. Here is its transcript, for context only.",
      past,
      MAX_TRANSCRIPT_LENGTH,
    ),
    ...part(
      "The user sent this before the message below, and has had no answer yet.",
      unanswered.filter(({ text }) => text !== coming),
      MAX_UNANSWERED_LENGTH,
    ),
  ];
  return parts.join("\n\n") || undefined;
}

/** The reverts that an engine with a memory of its own has not yet been told of. */
export function untoldReverts(items: TimelineItem[]): string[] {
  let [message, lastHeard] = [0, 0];
  for (const item of items) {
    if (item.kind === "user" && !isCommand(item.text)) message = item.index;
    if (isAnswer(item)) lastHeard = message;
  }
  return items.slice(lastHeard).flatMap((item) => (item.reverted_turn && retell(item)) || []);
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
