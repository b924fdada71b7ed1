import { ChevronsDown } from "lucide-react";
import { type ReactNode, type UIEvent, useLayoutEffect, useRef } from "react";
import { Button } from "../ui/button";
import { ErrorState, LoadingState } from "../ui/states";
import { NO_LOG_PLACE, useLogPlace } from "./place";
import { RecordRow } from "./record-row";
import type { LogSubject, Selection } from "./subject";
import { useRecords } from "./use-records";

const NEAR_PX = 40;

interface RecordListProps {
  subject: LogSubject;
  selection: Selection;
  /** It changes with the output. */
  version?: number;
}

/** Give it a key that changes with the selection and the moment. */
export function RecordList({ subject, selection, version }: RecordListProps): ReactNode {
  const [{ at }, setPlace] = useLogPlace();
  const { records, hasEarlier, isShort, error, retry, isFollowing, pause, resume, load } = useRecords(
    selection,
    at,
    version,
  );
  const hasLater = subject.isLive || isShort;
  const scroller = useRef<HTMLElement>(null);
  const lastTop = useRef(0);
  /** A row and its place in the pane, which it keeps when others are put before it or taken away. */
  const anchor = useRef<{ row: Element; top: number; records: unknown }>(undefined);

  useLayoutEffect(() => {
    const [pane, kept] = [scroller.current, anchor.current];
    if (!pane) return;
    if (isFollowing) pane.scrollTop = pane.scrollHeight;
    else if (kept?.row.isConnected) pane.scrollTop += kept.row.getBoundingClientRect().top - kept.top;
    if (records !== kept?.records) anchor.current = undefined;
    lastTop.current = pane.scrollTop;
  }, [isFollowing, records]);

  const keepPlace = (): void => {
    const top = scroller.current?.getBoundingClientRect().top ?? 0;
    const rows = Array.from(scroller.current?.querySelectorAll("li") ?? []);
    const row = rows.find((one) => one.getBoundingClientRect().bottom > top);
    anchor.current = row && { row, top: row.getBoundingClientRect().top, records };
  };
  const loadMore = (direction: "backward" | "forward"): void => {
    keepPlace();
    load(direction);
  };
  const onScroll = ({ currentTarget: { scrollTop, scrollHeight, clientHeight } }: UIEvent): void => {
    const movedUp = scrollTop < lastTop.current && scrollHeight - scrollTop - clientHeight > 1;
    lastTop.current = scrollTop;
    if (anchor.current) keepPlace();
    if (movedUp && hasEarlier && scrollTop < NEAR_PX) loadMore("backward");
    else if (movedUp && isFollowing) pause();
  };

  if (!records && error)
    return <ErrorState title="The records could not be read" error={error} onRetry={retry} />;
  const { process_id: _run, stack_id: _stack, services: _services, ...filter } = selection;
  const isFiltered = Object.values(filter).some((part) => part !== undefined);
  return (
    <div className="relative min-h-40 flex-1">
      <section
        ref={scroller}
        aria-label="Records"
        tabIndex={0}
        onScroll={onScroll}
        className="absolute inset-0 overflow-y-auto py-1 [overflow-anchor:none]"
      >
        {!records && <LoadingState label="Reading the records…" />}
        {hasEarlier && <More label="Earlier records" onClick={() => loadMore("backward")} />}
        {records?.length === 0 && (
          <div className="flex flex-col items-center gap-2 p-6 text-muted">
            {isFiltered
              ? "No record matches."
              : at === null
                ? "No output yet."
                : "Nothing came after this moment."}
            {isFiltered && <Button onClick={() => void setPlace(NO_LOG_PLACE)}>Clear the filters</Button>}
          </div>
        )}
        <ol className="font-mono text-xs leading-5">
          {records?.map((record) => (
            <RecordRow
              key={`${record.process_id}:${record.offset}`}
              record={record}
              subject={subject}
              onOpen={pause}
            />
          ))}
        </ol>
        {records && !isFollowing && hasLater && (
          <More label="Later records" onClick={() => loadMore("forward")} />
        )}
      </section>
      {!isFollowing && hasLater && (
        <Button
          icon={ChevronsDown}
          onClick={() => (at === null ? resume() : void setPlace({ at: null }))}
          className="absolute right-4 bottom-2 shadow-md"
        >
          {subject.isLive ? "Paused. Follow" : "To the end"}
        </Button>
      )}
    </div>
  );
}

function More({ label, onClick }: { label: string; onClick: () => void }): ReactNode {
  return (
    <div className="px-2 py-1">
      <Button variant="ghost" onClick={onClick}>
        {label}
      </Button>
    </div>
  );
}
