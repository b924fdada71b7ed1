import { retell, type TimelineItem } from "../agents/plugin";
import { type Answer, callsOf } from "./answer";
import { memoOf, type Step } from "./memo";

export interface Result {
  text: string;
  item?: TimelineItem;
}

/** An answer with the results of its calls. The providers refuse either without the other. */
export interface Reply extends Pick<Step, "start" | "providerOptions"> {
  kind: "reply";
  author?: string;
  parts: Answer["parts"];
  results: Result[];
}

export type Exchange = Reply | { kind: "user" | "summary"; start: number; item: TimelineItem };

const SHOWS_A_STEP = new Set<TimelineItem["kind"]>(["agent", "thought", "tool_call", "plan"]);

/** The conversation from its latest summary on. It comes from the timeline alone, so it survives restarts and switches. */
export function exchangesOf(items: TimelineItem[]): Exchange[] {
  const summary = items.findLast((item) => item.summary !== undefined);
  if (!summary) return exchangesFrom(items, 0);

  const { keptFrom = summary.index } = memoOf(summary);
  // A summary in the middle of a turn leaves the model its task in the user's own words.
  const task = items.findLast(({ kind, index }) => kind === "user" && index < summary.index);
  const head: Exchange[] =
    task && task.index < keptFrom ? [{ kind: "user", start: task.index, item: task }] : [];
  return [
    ...head,
    { kind: "summary", start: keptFrom - 1, item: summary },
    ...exchangesFrom(items, keptFrom),
  ];
}

function exchangesFrom(items: TimelineItem[], first: number): Exchange[] {
  // A step that added no item is kept by the item before it.
  const stretch = items.slice(Math.max(0, first - 1));
  const steps = stretch.map((item) => memoOf(item).steps ?? []);
  const shown = new Set(steps.flat().flatMap(({ start, end }) => items.slice(start, end)));
  const exchanges = stretch.flatMap((item, position): Exchange[] => [
    ...(shown.has(item) && SHOWS_A_STEP.has(item.kind) ? [] : exchangeOfItem(item)),
    ...(steps[position] ?? []).map((step) => replyOfStep(step, items)),
  ]);
  return exchanges.filter(({ start }) => start >= first);
}

function replyOfStep(step: Step, items: TimelineItem[]): Reply {
  const results = callsOf(step).map((_call, position): Result => {
    const result = step.results[position] ?? "It was not run.";
    return typeof result === "string" ? { text: result } : resultOf(items[result]);
  });
  return { ...step, kind: "reply", results };
}

/** For what an ACP agent or an earlier release wrote, and for an answer that was cut short. */
function exchangeOfItem(item: TimelineItem): Exchange[] {
  const { kind, index: start, tool_name: toolName } = item;
  if (kind === "user") return [{ kind, start, item }];
  if (item.reverted_turn) return [{ kind: "user", start, item: { ...item, text: retell(item) } }];
  if (toolName) {
    const call = { type: "tool-call", toolCallId: "", toolName, input: inputOf(item) } as const;
    return [{ kind: "reply", start, parts: [call], results: [resultOf(item)] }];
  }
  const text = kind === "agent" ? item.text : retell(item);
  return text?.trim() ? [{ kind: "reply", start, parts: [{ type: "text", text }], results: [] }] : [];
}

function resultOf(item: TimelineItem | undefined): Result {
  return { text: item?.output ?? "It did not finish.", item };
}

/** A very long input is stored cut, and is then no longer JSON. */
function inputOf({ input = "{}" }: TimelineItem): unknown {
  try {
    return JSON.parse(input);
  } catch {
    return {};
  }
}
