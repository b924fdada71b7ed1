import { clsx } from "clsx";
import {
  type KeyboardEvent,
  memo,
  type MouseEvent,
  type ReactNode,
  useLayoutEffect,
  useMemo,
  useRef,
} from "react";
import { placesIn } from "./places";
import type { HistoryPage, PageSource } from "./use-history-page";
import type { OpenPlace } from "./use-open-place";

const STEPS: Record<string, number> = { j: 1, k: -1 };

interface Line {
  offset: number;
  text: string;
}

interface HistoryTextProps {
  page: HistoryPage;
  /** Missing while the page is only standing in for the next one. */
  direction?: PageSource["direction"];
  line: number | null;
  onPick: (offset: number) => void;
  onOpenPlace?: OpenPlace;
}

export function HistoryText({ page, direction, line, onPick, onOpenPlace }: HistoryTextProps): ReactNode {
  const scroller = useRef<HTMLElement>(null);
  const blocks = useMemo(
    () => page.blocks.map((block) => ({ stream: block.stream, lines: linesOf(block) })),
    [page],
  );
  const offsets = useMemo(
    () =>
      [...new Set(blocks.flatMap(({ lines }) => lines.map(({ offset }) => offset)))].toSorted(
        (a, b) => a - b,
      ),
    [blocks],
  );
  // A line that the program drew over is gone from the text, and the next one stands for it.
  const marked = line === null ? undefined : offsets.find((offset) => offset >= line);

  // Reading goes on from the edge that the last page was left at.
  useLayoutEffect(() => {
    const element = scroller.current;
    if (direction === "around") showMarkedLine(element);
    else if (direction) element?.scrollTo({ top: direction === "backward" ? element.scrollHeight : 0 });
  }, [page, direction]);

  const onClick = ({ target }: MouseEvent): void => {
    const offset = target instanceof HTMLElement ? target.dataset.offset : undefined;
    if (offset && !getSelection()?.toString()) onPick(Number(offset));
  };
  const onKeyDown = ({ key, ctrlKey, metaKey }: KeyboardEvent): void => {
    const step = STEPS[key];
    if (!step || ctrlKey || metaKey) return;
    const next =
      marked === undefined ? offsets.at(step > 0 ? 0 : -1) : offsets[offsets.indexOf(marked) + step];
    if (next === undefined) return;
    onPick(next);
    scroller.current?.querySelector(`[data-offset="${next}"]`)?.scrollIntoView({ block: "nearest" });
  };

  return (
    // oxlint-disable-next-line jsx-a11y/no-noninteractive-element-interactions -- A page may have 65,536 lines, too many for a button each.
    <section
      ref={scroller}
      tabIndex={0}
      aria-label="Output history"
      aria-keyshortcuts="J K"
      onClick={onClick}
      onKeyDown={onKeyDown}
      className="min-h-0 flex-1 overflow-y-auto py-2 pl-1"
    >
      {blocks.map(({ stream, lines }, index) => (
        <pre
          key={index}
          title={stream === "stderr" ? "stderr" : undefined}
          className={clsx(
            "border-l-3 font-mono leading-4.75 wrap-anywhere whitespace-pre-wrap *:block *:pr-3 *:pl-1.25 *:not-aria-[current]:hover:bg-hover *:aria-[current]:bg-match",
            stream === "stderr" ? "border-danger bg-danger/8" : "border-transparent",
          )}
        >
          <Lines
            lines={lines}
            marked={lines.some(({ offset }) => offset === marked) ? marked : undefined}
            onOpenPlace={onOpenPlace}
          />
        </pre>
      ))}
    </section>
  );
}

function showMarkedLine(scroller: HTMLElement | null): void {
  const line = scroller?.querySelector("[aria-current]");
  if (scroller && line)
    line.scrollIntoView({ block: line.clientHeight > scroller.clientHeight ? "start" : "center" });
}

interface LinesProps extends Pick<HistoryTextProps, "onOpenPlace"> {
  lines: Line[];
  marked?: number;
}

const Lines = memo(function Lines({ lines, marked, onOpenPlace }: LinesProps): ReactNode {
  const contents = useMemo(
    () => lines.map(({ text }) => (onOpenPlace ? withPlaces(text, onOpenPlace) : text)),
    [lines, onOpenPlace],
  );
  return lines.map(({ offset }, index) => (
    <span key={index} data-offset={offset} aria-current={offset === marked ? "location" : undefined}>
      {contents[index]}
    </span>
  ));
});

function withPlaces(text: string, open: OpenPlace): ReactNode {
  const places = placesIn(text);
  if (places.length === 0) return text;
  const parts = places.flatMap((place, index) => [
    text.slice(places[index - 1]?.to, place.from),
    // oxlint-disable-next-line jsx-a11y/click-events-have-key-events, jsx-a11y/no-static-element-interactions -- A button cannot wrap or be selected as text.
    <span
      key={place.from}
      title="Open in the editor"
      className="cursor-pointer underline decoration-muted decoration-dotted hover:decoration-solid"
      onClick={() => getSelection()?.toString() || open(place)}
    >
      {text.slice(place.from, place.to)}
    </span>,
  ]);
  return [...parts, text.slice(places.at(-1)?.to)];
}

function linesOf({ text, line_offsets: offsets = [] }: HistoryPage["blocks"][number]): Line[] {
  const lines = text.match(/[^\n]*\n|[^\n]+/g) ?? [];
  return lines.map((line, index) => ({ offset: offsets[index] ?? 0, text: line }));
}
