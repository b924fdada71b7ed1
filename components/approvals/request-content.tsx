import { clsx } from "clsx";
import { type ReactNode, useMemo } from "react";
import type { ApprovalContent } from "@/server/plugins/approvals/schemas";
import { formatCount } from "../ui/format";
import { DiffLines, LineCounts } from "./diff-lines";
import { type DiffRow, diffRows } from "./diff-rows";
import { hasInvisible, reveal } from "../ui/reveal";

const MONO = "font-mono text-xs leading-5";

/** One part of a request, whole and as text. */
export function RequestContent({ content }: { content: ApprovalContent }): ReactNode {
  const { kind, text } = content;
  if (kind === "diff") return <Diff content={content} />;
  // Says so when there is more below the fold, such as a second command after many blank lines.
  const lines = text.trimEnd().split("\n").length;
  return (
    <Frame content={content} aside={kind !== "text" && lines > 1 && formatCount(lines, "line")}>
      <pre
        className={clsx(
          "px-2.5 py-2 wrap-anywhere whitespace-pre-wrap",
          kind === "text" ? "font-sans" : MONO,
        )}
      >
        {kind === "command" && <span className="text-muted select-none">$ </span>}
        {reveal(text)}
      </pre>
    </Frame>
  );
}

function Diff({ content }: { content: ApprovalContent }): ReactNode {
  const { text, old_text: oldText } = content;
  const rows = useMemo(() => diffRows(oldText ?? "", text), [oldText, text]);
  const count = (kind: DiffRow["kind"]): number => rows.filter((row) => row.kind === kind).length;
  const keepsCrlf = [oldText ?? "", text].every((side) => !/(?<!\r)\n/.test(side));

  const aside = (
    <>
      {oldText === undefined && "New file "}
      <LineCounts added={count("added")} removed={count("removed")} />
    </>
  );
  return (
    <Frame content={content} aside={aside}>
      {rows.length === 0 && (
        <p className="px-2.5 py-2 text-muted">{text ? "No change." : "An empty file."}</p>
      )}
      <DiffLines rows={rows} keepsCrlf={keepsCrlf} />
    </Frame>
  );
}

interface FrameProps {
  content: ApprovalContent;
  aside: ReactNode;
  children: ReactNode;
}

function Frame({ content: { kind, label, text }, aside, children }: FrameProps): ReactNode {
  return (
    <figure aria-label={label} className="shrink-0 overflow-hidden rounded-lg border bg-canvas">
      <figcaption className="flex justify-between gap-3 border-b bg-panel px-2.5 py-1 text-xs text-muted">
        <span className={clsx("wrap-anywhere", kind === "diff" && "font-mono text-ink")}>
          {reveal(label)}
        </span>
        <span className="shrink-0">{aside}</span>
      </figcaption>
      {hasInvisible(text) && (
        <p className="border-b px-2.5 py-1 text-xs text-warning">
          This has invisible characters, shown by their codes.
        </p>
      )}
      {children}
    </figure>
  );
}
