import { clsx } from "clsx";
import { type ReactNode, useState } from "react";
import { Button } from "../ui/button";
import { formatCount } from "../ui/format";
import { reveal } from "../ui/reveal";
import type { DiffRow } from "./diff-rows";

const ROWS_AT_A_TIME = 1000;

const ROW_LOOKS: Record<DiffRow["kind"], { sign: string; tone: string }> = {
  added: { sign: "+", tone: "bg-success/12" },
  removed: { sign: "−", tone: "bg-danger/12" },
  same: { sign: "", tone: "" },
  note: { sign: "", tone: "bg-panel text-muted" },
};

/** A line's closing CR is worth showing only where the change is to the line endings, so `keepsCrlf` hides it. */
export function DiffLines({ rows, keepsCrlf }: { rows: DiffRow[]; keepsCrlf: boolean }): ReactNode {
  const [shown, setShown] = useState(ROWS_AT_A_TIME);
  return (
    <>
      {rows.slice(0, shown).map(({ kind, text, line }, index) => (
        <div key={index} className={clsx("flex pr-2 font-mono text-xs leading-5", ROW_LOOKS[kind].tone)}>
          <span className="min-w-9 shrink-0 pl-1 text-right text-muted select-none">{line}</span>
          <span className="w-6 shrink-0 text-center select-none">{ROW_LOOKS[kind].sign}</span>
          <span className="min-w-0 wrap-anywhere whitespace-pre-wrap">
            {reveal(keepsCrlf ? text.replace(/\r$/, "") : text)}
          </span>
        </div>
      ))}
      {rows.length > shown && (
        <Button variant="ghost" className="w-full" onClick={() => setShown(shown + ROWS_AT_A_TIME)}>
          Show more: {formatCount(rows.length - shown, "line")} to go
        </Button>
      )}
    </>
  );
}

export function LineCounts({ added, removed }: { added: number; removed: number }): ReactNode {
  return (
    <span className="shrink-0">
      <span className="text-success">+{added}</span> <span className="text-danger">−{removed}</span>
    </span>
  );
}
