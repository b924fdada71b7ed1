import { useVirtualizer } from "@tanstack/react-virtual";
import { clsx } from "clsx";
import { ChevronRight, type LucideIcon, SearchX } from "lucide-react";
import { type ReactNode, useRef, useState } from "react";
import { PlainButton } from "../../ui/button";
import { Marked, wordsOf } from "../../ui/marked";
import { EmptyState } from "../../ui/states";
import { containsWords } from "@/shared/words";
import { useFilter } from "../filter";
import { FilterInput } from "../filter-input";
import { type Target, TargetLink } from "../place";

const ROW_HEIGHT = 28;
/** A longer section starts closed, so that the headings after it are in view. */
const MAX_ROWS_OPEN = 40;

/** A piece of a finding's text, which may be a link. */
export interface Phrase {
  text: string;
  to?: Target & { ide?: string };
}

export interface Finding {
  subject: Phrase;
  /** One line each. */
  remarks: Phrase[][];
}

export interface ReportSection {
  title: string;
  icon: LucideIcon;
  tone: string;
  findings: Finding[];
}

export function ReportFrame({ controls, children }: { controls: ReactNode; children: ReactNode }): ReactNode {
  return (
    <div className="flex h-full flex-col">
      <search className="flex shrink-0 flex-wrap items-center gap-x-4 gap-y-1.5 border-b bg-panel px-3 py-2">
        <div className="flex min-w-0 items-center gap-2 max-sm:w-full">{controls}</div>
        <div className="flex grow basis-56 sm:ml-auto sm:max-w-xs">
          <FilterInput placeholder="Filter" />
        </div>
      </search>
      <div className="min-h-0 grow">{children}</div>
    </div>
  );
}

/** Findings in sections that fold, virtualised and filtered. */
export function Report({ label, sections }: { label: string; sections: ReportSection[] }): ReactNode {
  const { filter } = useFilter();
  const [toggled, setToggled] = useState<Record<string, boolean>>({});
  const scroller = useRef<HTMLElement>(null);

  const shown = sections
    .map((section) => ({
      ...section,
      findings: section.findings.filter((item) => !filter || containsWords(textOf(item), filter)),
    }))
    .filter(({ findings }) => findings.length > 0);
  // The last section hides nothing by being long.
  const isOpen = (section: ReportSection): boolean =>
    toggled[section.title] ??
    (filter !== "" || section.findings.length <= MAX_ROWS_OPEN || section === shown.at(-1));
  const rows = shown.flatMap((section) => [section, ...(isOpen(section) ? section.findings : [])]);
  const virtualizer = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 12,
    paddingEnd: 12,
  });

  if (rows.length === 0)
    return <EmptyState icon={SearchX} title="Nothing matches" description="Try other words." />;
  return (
    <section ref={scroller} aria-label={label} tabIndex={0} className="h-full overflow-y-auto">
      <div className="relative" style={{ height: virtualizer.getTotalSize() }}>
        {virtualizer.getVirtualItems().map(({ index, start }) => {
          const row = rows[index];
          return (
            <div
              key={index}
              ref={virtualizer.measureElement}
              data-index={index}
              style={{ top: start }}
              className="absolute inset-x-1.5"
            >
              {row && "findings" in row ? (
                <Heading
                  section={row}
                  open={isOpen(row)}
                  onToggle={() => setToggled({ ...toggled, [row.title]: !isOpen(row) })}
                />
              ) : (
                row && <FindingRow finding={row} words={wordsOf(filter)} />
              )}
            </div>
          );
        })}
      </div>
    </section>
  );
}

function textOf({ subject, remarks }: Finding): string {
  return [subject, ...remarks.flat()].map(({ text }) => text).join(" ");
}

function Heading({
  section,
  open,
  onToggle,
}: {
  section: ReportSection;
  open: boolean;
  onToggle: () => void;
}): ReactNode {
  const { title, icon: Icon, tone, findings } = section;
  return (
    <h2 className="pt-1.5">
      <PlainButton
        aria-expanded={open}
        onClick={onToggle}
        className="flex min-h-7 w-full cursor-pointer items-center gap-1.5 rounded px-1.5 text-left font-semibold hover:bg-hover"
      >
        <ChevronRight className={clsx("size-3.5 shrink-0 text-muted", open && "rotate-90")} />
        <Icon className={`size-3.5 shrink-0 ${tone}`} />
        {title} <span className="text-xs font-normal text-muted">{findings.length.toLocaleString()}</span>
      </PlainButton>
    </h2>
  );
}

function FindingRow({
  finding: { subject, remarks },
  words,
}: {
  finding: Finding;
  words: string[];
}): ReactNode {
  const phrase = ({ text, to }: Phrase, place = 0): ReactNode => {
    const marked = <Marked key={place} text={text} words={words} />;
    return to ? (
      <TargetLink
        key={place}
        to={to}
        label={text}
        className="text-ink underline decoration-line-strong underline-offset-2 hover:decoration-accent"
      >
        {marked}
      </TargetLink>
    ) : (
      marked
    );
  };
  const title = <Marked text={subject.text} words={words} />;
  return (
    <div className="grid gap-x-4 rounded py-1 pr-2 pl-7 wrap-anywhere hover:bg-panel md:grid-cols-[minmax(0,24rem)_minmax(50%,1fr)] md:pl-11.5">
      <div>
        {subject.to ? (
          <TargetLink to={subject.to} label={subject.text}>
            {title}
          </TargetLink>
        ) : (
          title
        )}
      </div>
      <div className="text-muted">
        {remarks.map((line, place) => (
          <p key={place}>{line.map(phrase)}</p>
        ))}
      </div>
    </div>
  );
}
