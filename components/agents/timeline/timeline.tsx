import { useVirtualizer } from "@tanstack/react-virtual";
import { ChevronsDown } from "lucide-react";
import {
  type KeyboardEvent,
  type ReactNode,
  useCallback,
  useLayoutEffect,
  useMemo,
  useRef,
  useState,
} from "react";
import type { ChangeSummary, ChatInfo, TimelineItem } from "@/server/plugins/agents/schemas";
import { Button } from "../../ui/button";
import { StatusMark } from "../status-mark";
import { Changes } from "./changes";
import { Item } from "./item";

const ESTIMATED_HEIGHT = 40;
const NEAR_END_PIXELS = 24;

interface TimelineProps {
  chatId: string;
  items: (TimelineItem | undefined)[];
  state: ChatInfo["state"];
}

/** Virtualised. It follows the end until its reader scrolls up or opens something. */
export function Timeline({ chatId, items, state }: TimelineProps): ReactNode {
  const changesAfter = useMemo(() => placeChanges(items), [items]);
  const scroller = useRef<HTMLElement>(null);
  const content = useRef<HTMLDivElement>(null);
  const lastTop = useRef(0);
  const [isFollowing, setFollowing] = useState(true);
  /** Kept here, because a row that scrolls out of view is unmounted. */
  const [toggled, setToggled] = useState<ReadonlySet<number>>(new Set());
  const virtualizer = useVirtualizer({
    count: items.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ESTIMATED_HEIGHT,
    initialOffset: items.length * ESTIMATED_HEIGHT,
    overscan: 8,
    paddingStart: 8,
    useFlushSync: false,
  });

  // While it follows the end, a correction for a row above would look like the reader scrolling up.
  virtualizer.shouldAdjustScrollPositionOnItemSizeChange = ({ start }, _delta, { scrollOffset }) =>
    !isFollowing && start < (scrollOffset ?? 0);

  useLayoutEffect(() => {
    const [outer, inner] = [scroller.current, content.current];
    if (!isFollowing || !outer || !inner) return undefined;
    const observer = new ResizeObserver(() => outer.scrollTo({ top: outer.scrollHeight }));
    for (const element of [outer, inner]) observer.observe(element);
    return () => observer.disconnect();
  }, [isFollowing]);

  const onScroll = ({ scrollTop, scrollHeight, clientHeight }: HTMLElement): void => {
    if (scrollHeight - scrollTop - clientHeight < NEAR_END_PIXELS) setFollowing(true);
    // Growth below also leaves the end behind, so only a move upwards counts as leaving it.
    else if (scrollTop < lastTop.current) setFollowing(false);
    lastTop.current = scrollTop;
  };
  // The browser animates these two jumps, and each row measured on the way cuts its animation short.
  const onKeyDown = (event: KeyboardEvent<HTMLElement>): void => {
    if (event.target !== event.currentTarget || !["Home", "End"].includes(event.key)) return;
    event.preventDefault();
    setFollowing(event.key === "End");
    if (event.key === "Home") event.currentTarget.scrollTo({ top: 0 });
  };
  const stayHere = useCallback(() => {
    const outer = scroller.current;
    if (outer && outer.scrollHeight > outer.clientHeight) setFollowing(false);
  }, []);
  const toggle = useCallback(
    (index: number) => {
      stayHere();
      setToggled(
        (before) =>
          new Set(before.has(index) ? [...before].filter((other) => other !== index) : [...before, index]),
      );
    },
    [stayHere],
  );

  return (
    <div className="relative min-h-0 grow">
      {/* oxlint-disable-next-line jsx-a11y/no-noninteractive-element-interactions -- It scrolls by keyboard. */}
      <section
        ref={scroller}
        aria-label="Timeline"
        tabIndex={0}
        onScroll={(event) => onScroll(event.currentTarget)}
        onKeyDown={onKeyDown}
        className="h-full overflow-y-auto -outline-offset-2 [overflow-anchor:none]"
      >
        <div ref={content} className="mx-auto max-w-3xl">
          <div className="relative" style={{ height: virtualizer.getTotalSize() }}>
            {virtualizer.getVirtualItems().map(({ index, start }) => {
              const [item, summary] = [items[index], changesAfter.get(index)];
              return (
                <div
                  key={index}
                  data-index={index}
                  ref={virtualizer.measureElement}
                  className="absolute inset-x-0 px-3 py-1"
                  style={{ transform: `translateY(${start}px)` }}
                >
                  {item ? (
                    <Item chatId={chatId} item={item} isToggled={toggled.has(index)} onToggle={toggle} />
                  ) : (
                    <div className="h-8" />
                  )}
                  {summary && (
                    <Changes
                      chatId={chatId}
                      summary={summary}
                      isBusy={state === "working" || state === "waiting"}
                      onGrow={stayHere}
                    />
                  )}
                </div>
              );
            })}
          </div>
          <div className="flex h-8 items-center px-3">
            {state === "working" && <StatusMark status="working" />}
          </div>
        </div>
      </section>
      {!isFollowing && (
        <Button
          icon={ChevronsDown}
          onClick={() => setFollowing(true)}
          className="absolute right-4 bottom-2 shadow-md"
        >
          Latest
        </Button>
      )}
    </div>
  );
}

/** A turn's changes are stored on its message, and shown after its last item. */
function placeChanges(items: TimelineProps["items"]): Map<number, ChangeSummary> {
  const places = new Map<number, ChangeSummary>();
  let last: number | undefined;
  for (const item of items.toReversed()) {
    if (!item || item.reverted_turn || item.kind === "switch") continue;
    last ??= item.index;
    if (item.changes) places.set(last, item.changes);
    if (item.kind === "user") last = undefined;
  }
  return places;
}
