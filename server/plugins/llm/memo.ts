/** What the engine keeps in the timeline for itself, in the items' `memo`. It is stored, so fields may only be added. */
import type { ProviderMetadata } from "ai";
import type { ChatHost, ModelSettings, TimelineItem } from "../agents/plugin";
import type { Answer } from "./answer";
import { baseUrlOf, speaksOpenAi } from "./model";

/** An answer as it came. The items that show it lack its signatures, its calls' ids, and where it began and ended. */
export interface Step {
  /** Only the model that gave it gets its reasoning and signatures back. */
  author: string;
  parts: Answer["parts"];
  /** Reasoning that belongs to the whole message. */
  providerOptions?: ProviderMetadata;
  /** The items that show it are from `start`, and before `end`. */
  start: number;
  end: number;
  /** For each call so far, the index of its item, or its result if it has no item. */
  results: (number | string)[];
}

interface Memo {
  version: 1;
  /** Those that came when this was the last item. There can be several, since a change of plan adds no item. */
  steps?: Step[];
  /** Of a summary: it stands for what began before this item. */
  keptFrom?: number;
}

export function memoOf({ memo }: Pick<TimelineItem, "memo">): Memo {
  return memo ? (JSON.parse(memo) as Memo) : { version: 1 };
}

export function summaryMemo(keptFrom: number): string {
  return JSON.stringify({ version: 1, keptFrom } satisfies Memo);
}

export function authorOf(settings: ModelSettings): string {
  return `${settings.provider} ${new URL(baseUrlOf(settings)).host} ${settings.model}`;
}

/** Stores an answer before any of its calls runs. Returns a way to note each call's result. */
export function storeStep(
  timeline: ChatHost["timeline"],
  settings: ModelSettings,
  { parts, metadata }: Answer,
  start: number,
): (result: number | string) => void {
  const holder = timeline.items.length - 1;
  const memo = memoOf(timeline.items[holder] ?? {});
  const step: Step = { author: authorOf(settings), parts, start, end: start, results: [] };
  if (speaksOpenAi(settings)) {
    step.parts = parts.filter(({ type }) => type !== "reasoning");
    step.providerOptions = { openaiCompatible: metadata?.openaiCompatible ?? {} };
  }
  const store = (): void => {
    step.end = timeline.items.length;
    timeline.update(holder, { memo: JSON.stringify({ ...memo, steps: [...(memo.steps ?? []), step] }) });
  };
  store();
  return (result) => {
    step.results.push(result);
    store();
  };
}
