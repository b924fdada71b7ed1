import { useVirtualizer } from "@tanstack/react-virtual";
import { ChevronsDown, ScrollText } from "lucide-react";
import {
  type ReactNode,
  type UIEvent,
  useCallback,
  useEffect,
  useLayoutEffect,
  useRef,
  useState,
} from "react";
import { useCommands } from "../../shell/commands";
import { Button, PlainButton } from "../../ui/button";
import { LoadingState } from "../../ui/states";
import { INITIAL_LOG, LogFeed, type LogState, MAX_ENTRIES } from "./log-feed";
import { LogRow } from "./log-row";

const LINE_HEIGHT = 20;

interface LogLinesProps {
  url: string;
  stackId: string;
  /** All the stack's services, whose order gives their colours. */
  names: string[];
  onHide?: (service: string) => void;
}

/** Give it its URL as its key. */
export function LogLines({ url, stackId, names, onHide }: LogLinesProps): ReactNode {
  const [log, setLog] = useState(INITIAL_LOG);
  const { phase, entries } = log;
  const [isFollowing, setFollowing] = useState(true);
  const feed = useRef<LogFeed>(undefined);
  const scroller = useRef<HTMLElement>(null);
  const lastTop = useRef(0);

  useEffect(() => {
    const opened = (feed.current = new LogFeed(url, setLog));
    return () => opened.close();
  }, [url]);
  useEffect(() => feed.current?.setPaused(!isFollowing), [isFollowing]);
  const focus = (): void => scroller.current?.focus();
  useCommands([
    { id: "output.focus", group: "This stack", label: "Focus the merged log", icon: ScrollText, run: focus },
  ]);

  const virtualizer = useVirtualizer({
    count: entries.length,
    getScrollElement: () => scroller.current,
    getItemKey: useCallback((index: number) => entries[index]?.key ?? index, [entries]),
    estimateSize: () => LINE_HEIGHT,
    overscan: 20,
    paddingStart: 6,
    paddingEnd: 6,
    useFlushSync: false,
  });
  const height = virtualizer.getTotalSize();
  const paneHeight = virtualizer.scrollRect?.height;

  useLayoutEffect(() => {
    const pane = scroller.current;
    if (!pane || !isFollowing) return;
    pane.scrollTop = pane.scrollHeight;
    lastTop.current = pane.scrollTop;
  }, [isFollowing, entries, height, paneHeight]);

  const onScroll = ({ currentTarget: { scrollTop, scrollHeight, clientHeight } }: UIEvent): void => {
    if (scrollHeight - scrollTop - clientHeight < LINE_HEIGHT / 2) setFollowing(true);
    else if (scrollTop < lastTop.current) setFollowing(false);
    lastTop.current = scrollTop;
  };

  return (
    <div className="relative flex min-h-0 grow flex-col">
      <LogNotice log={log} onHide={onHide} />
      <section
        ref={scroller}
        aria-label="Merged log"
        tabIndex={0}
        onScroll={onScroll}
        className="min-h-0 flex-1 overflow-y-auto [overflow-anchor:none]"
      >
        {phase === "connecting" && <LoadingState label="Connecting…" />}
        {phase === "live" && entries.length === 0 && (
          <p className="flex h-full items-center justify-center text-muted">No output yet.</p>
        )}
        <div
          className="relative font-mono text-xs leading-5"
          style={{ height: entries.length > 0 ? height : 0 }}
        >
          {virtualizer.getVirtualItems().map(({ index, key, start }) => {
            const entry = entries[index];
            if (!entry) return null;
            return (
              <div
                key={key}
                ref={virtualizer.measureElement}
                data-index={index}
                style={{ top: start }}
                className="absolute inset-x-0"
              >
                <LogRow entry={entry} stackId={stackId} names={names} onHide={onHide} />
              </div>
            );
          })}
        </div>
      </section>
      {!isFollowing && (
        <Button
          icon={ChevronsDown}
          onClick={() => setFollowing(true)}
          className="absolute right-4 bottom-3 shadow-md"
        >
          Paused. Follow the log
        </Button>
      )}
    </div>
  );
}

const NOTICE = "border-b bg-panel px-4 py-1 text-xs wrap-anywhere text-muted";

/** In a flood the notes among the lines scroll past unseen, so this says it too. */
function LogNotice({ log, onHide }: { log: LogState } & Pick<LogLinesProps, "onHide">): ReactNode {
  if (log.phase === "reconnecting") return <p className={NOTICE}>The log is not live. Reconnecting…</p>;
  if (!log.isTrimmed) return null;
  const loud = log.entries.findLast(({ type }) => type === "skipped")?.service;
  return (
    <p className={NOTICE}>
      This is the last {MAX_ENTRIES.toLocaleString()} lines. Filter by service, or open one, for older output.{" "}
      {loud && <span className="text-warning">Some output of {loud} is skipped. </span>}
      {loud && onHide && (
        <PlainButton onClick={() => onHide(loud)} className="cursor-pointer text-accent underline">
          Hide it
        </PlainButton>
      )}
    </p>
  );
}
