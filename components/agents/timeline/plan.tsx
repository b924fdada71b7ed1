import { ListChecks } from "lucide-react";
import type { ReactNode } from "react";
import type { TimelineItem } from "@/server/plugins/agents/schemas";
import { InPalette } from "../../shell/in-palette";
import { StatusMark } from "../status-mark";

type Entries = TimelineItem["entries"];

export function PlanEntries({ entries = [] }: { entries: Entries }): ReactNode {
  return (
    <ol aria-label="Plan" className="flex flex-col gap-0.5">
      {entries.map(({ text, status }, index) => (
        <li key={index} className="flex gap-2">
          <StatusMark status={status} />
          <span className={status === "completed" ? "wrap-anywhere text-muted" : "wrap-anywhere"}>
            {text}
          </span>
        </li>
      ))}
    </ol>
  );
}

/** Stays in view above the composer while steps remain. */
export function CurrentPlan({ entries = [] }: { entries: Entries }): ReactNode {
  const remaining = entries.filter(({ status }) => status !== "completed");
  const current = remaining.find(({ status }) => status === "in_progress") ?? remaining[0];
  if (!current) return null;
  return (
    <details className="rounded-lg border bg-panel">
      <InPalette>
        <summary className="flex h-8 cursor-pointer items-center gap-2 px-2.5">
          <ListChecks className="size-3.5 shrink-0 text-muted" />
          <span className="shrink-0 text-xs text-muted">
            {entries.length - remaining.length} of {entries.length} done
          </span>
          <span className="truncate">{current.text}</span>
        </summary>
      </InPalette>
      <section tabIndex={0} className="max-h-[25dvh] overflow-y-auto border-t px-2.5 py-2">
        <PlanEntries entries={entries} />
      </section>
    </details>
  );
}
