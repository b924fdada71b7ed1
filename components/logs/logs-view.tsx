import type { ReactNode } from "react";
import { whereOf } from "@/shared/log-records";
import { useDebounced } from "../ui/use-debounced";
import { FilterBar } from "./filter-bar";
import { Histogram } from "./histogram";
import { useLogPlace } from "./place";
import { RecordList } from "./record-list";
import type { LogSubject, Selection } from "./subject";
import { useCounts } from "./use-counts";

const FOLLOW_MS = 600;

/** The output of a run or a stack as records, with filters that the address keeps. */
export function LogsView({ subject }: { subject: LogSubject }): ReactNode {
  const [{ level, text, where, since, until, at }, setPlace] = useLogPlace();
  const selection: Selection = {
    ...subject.input,
    level: level ?? undefined,
    text: useDebounced(text) || undefined,
    where: where.length > 0 ? whereOf(where) : undefined,
    since: since ?? undefined,
    until: until ?? undefined,
  };
  const { data: counts } = useCounts(selection, subject.isLive ? FOLLOW_MS : undefined);

  return (
    <div className="@container flex h-full flex-col overflow-y-auto">
      <FilterBar total={counts?.total} />
      <Histogram
        counts={counts}
        at={at}
        onJump={(time) => void setPlace({ at: time }, { history: "push" })}
      />
      <RecordList
        key={JSON.stringify([selection, at])}
        subject={subject}
        selection={selection}
        version={counts?.output_bytes}
      />
    </div>
  );
}
