import { clsx } from "clsx";
import { ChevronRight, type LucideIcon, Play } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link } from "../shell/navigation";
import { PlainButton } from "../ui/button";

const ROWS_AT_FIRST = 6;
const ROW =
  "group flex h-8 w-full cursor-pointer items-center gap-2 rounded-md px-2 text-left hover:bg-hover pointer-coarse:h-9";

export type Row = {
  id: string;
  icon: LucideIcon;
  tone?: string;
  label: string;
  detail?: string;
  /** A control of its own, after the row. */
  extra?: ReactNode;
} & (
  | { href: string }
  /** Starts what the row names, unless it has a verb of its own. */
  | { run: () => void; verb?: string }
);

interface CardProps {
  title: string;
  aside?: string;
  /** Missing while they are on their way. */
  rows?: Row[];
  /** What went wrong, or why there are no rows. */
  note?: string;
}

export function Card({ title, aside, rows, note }: CardProps): ReactNode {
  const [showsAll, setShowsAll] = useState(false);
  const count = rows?.length ?? 0;
  return (
    <section aria-label={title} className="rounded-lg border">
      <div className="flex h-9 items-center gap-3 rounded-t-lg border-b bg-panel px-3">
        <h3 className="shrink-0 font-medium">{title}</h3>
        <span title={aside} className="ml-auto truncate text-xs text-muted">
          {aside}
        </span>
      </div>
      <div className="p-1">
        {rows?.slice(0, showsAll ? undefined : ROWS_AT_FIRST).map((row) => (
          <div key={row.id} className="flex items-center *:first:min-w-0">
            <CardRow row={row} />
            {row.extra}
          </div>
        ))}
        {count > ROWS_AT_FIRST && (
          <PlainButton
            aria-expanded={showsAll}
            onClick={() => setShowsAll(!showsAll)}
            className={clsx(ROW, "text-xs text-muted")}
          >
            {showsAll ? "Show fewer" : `Show all ${count}`}
          </PlainButton>
        )}
        {(note || !rows) && <p className="px-2 py-1.5 wrap-anywhere text-muted">{note || "Looking…"}</p>}
      </div>
    </section>
  );
}

function CardRow({ row }: { row: Row }): ReactNode {
  const Action = "href" in row ? ChevronRight : Play;
  const verb = "run" in row ? row.verb : undefined;
  const content = (
    <>
      <row.icon className={clsx("size-3.5 shrink-0", row.tone ?? "text-muted")} />
      <span className="max-w-2/3 min-w-12 shrink-0 truncate">{row.label}</span>{" "}
      <span title={row.detail} className="flex-1 truncate text-xs text-muted">
        {row.detail}
      </span>
      {verb ? (
        <span className="shrink-0 text-xs text-accent">{verb}</span>
      ) : (
        <Action className="size-3 shrink-0 text-muted group-hover:text-accent" />
      )}
    </>
  );
  return "href" in row ? (
    <Link href={row.href} className={ROW}>
      {content}
    </Link>
  ) : (
    <PlainButton aria-label={`${verb ?? "Start"} ${row.label}`} onClick={row.run} className={ROW}>
      {content}
    </PlainButton>
  );
}
