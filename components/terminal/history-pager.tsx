import { ArrowDownToLine, ArrowUpToLine, ChevronDown, ChevronUp, History, Link2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useClient } from "../api/provider";
import { ShareButton } from "../sharing/share-button";
import { Button } from "../ui/button";
import { copyText } from "../ui/clipboard";
import { formatBytes } from "../ui/format";
import { EmptyState, ErrorState, LoadingState } from "../ui/states";
import { type HistoryPlace, NEWEST, OLDEST } from "./history-position";
import { HistoryText } from "./history-text";
import { type PageSource, useHistoryPage } from "./use-history-page";
import type { OpenPlace } from "./use-open-place";

interface HistoryPagerProps {
  processId: string;
  running: boolean;
  place: HistoryPlace;
  onOpenPlace?: OpenPlace;
}

export function HistoryPager({ processId, running, place, onOpenPlace }: HistoryPagerProps): ReactNode {
  const { urls } = useClient();
  const { position, line, bytes, moveTo: onMove } = place;
  // Marking a line by hand changes the URL, but leaves the page where it is.
  const [picked, setPicked] = useState<{ line: number; on: PageSource }>();
  const source =
    position ?? (picked?.line === line ? picked.on : { direction: "around", offset: line ?? 0, bytes });
  const { data: page, error, refetch, isPlaceholderData } = useHistoryPage(processId, source);
  const pick = (offset: number): void => {
    setPicked({ line: offset, on: source });
    place.markLine(offset);
  };

  if (!page && error)
    return <ErrorState title="The history could not be read" error={error} onRetry={refetch} />;
  if (!page) return <LoadingState label="Reading the history…" />;

  const atStart = page.from <= page.kept_from;
  const atEnd = page.to >= page.kept_to;
  const showsNewest = position?.direction === "backward" && position.offset === undefined;
  const lineIsGone = line !== null && line < page.kept_from;

  return (
    <div className="flex h-full flex-col">
      {atStart && page.kept_from > 0 && (
        <p className="border-b px-3 py-1.5 text-xs text-warning">
          The first {formatBytes(page.kept_from)} are no longer kept, because of the retention limit.
          {lineIsGone && " The line that you were sent to was among them."}
        </p>
      )}
      {page.blocks.length > 0 ? (
        <HistoryText
          page={page}
          direction={isPlaceholderData ? undefined : source.direction}
          line={lineIsGone ? null : line}
          onPick={pick}
          onOpenPlace={onOpenPlace}
        />
      ) : (
        <EmptyState
          icon={History}
          title="No output here"
          description="Nothing is recorded at this position."
        />
      )}
      <nav
        aria-label="History pages"
        className="flex shrink-0 flex-wrap items-center justify-center border-t bg-panel p-1.5"
      >
        <Button variant="ghost" icon={ArrowUpToLine} disabled={atStart} onClick={() => onMove(OLDEST)}>
          Oldest
        </Button>
        <Button
          variant="ghost"
          icon={ChevronUp}
          repeats
          disabled={atStart}
          onClick={() => onMove({ direction: "backward", offset: page.from })}
        >
          Older
        </Button>
        <Button
          variant="ghost"
          icon={ChevronDown}
          repeats
          disabled={atEnd}
          onClick={() => onMove({ direction: "forward", offset: page.to })}
        >
          Newer
        </Button>
        <Button
          variant="ghost"
          icon={ArrowDownToLine}
          disabled={atEnd && !running}
          onClick={() => (showsNewest ? void refetch() : onMove(NEWEST))}
        >
          Newest
        </Button>
        <div className="flex h-7 items-center sm:ml-auto pointer-coarse:h-9">
          {line === null || lineIsGone ? (
            <span className="px-2 text-xs text-muted">Click a line to link to it</span>
          ) : (
            <>
              <Button
                icon={Link2}
                onClick={() =>
                  void copyText(location.origin + urls.runPath(processId, line, bytes ?? undefined), "Link")
                }
              >
                Copy link to this line
              </Button>
              <ShareButton label="Share this line" target={{ processId, line }} />
            </>
          )}
        </div>
        <span className="px-2 text-xs text-muted tabular-nums">
          Bytes {page.from.toLocaleString()} to {page.to.toLocaleString()} of {page.kept_to.toLocaleString()}
        </span>
      </nav>
    </div>
  );
}
