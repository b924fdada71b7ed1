import { useQuery } from "@tanstack/react-query";
import { clsx } from "clsx";
import type { ReactNode } from "react";
import { literalPattern } from "@/shared/pattern-signs";
import type { ToolOutputs } from "../api/client";
import { useClient } from "../api/provider";
import { runTitle, StatusIcon, statusLook } from "../processes/run-status";
import { PalettePart } from "../shell/in-palette";
import { Link } from "../shell/navigation";
import { ProjectTag } from "../ui/project-tag";
import { RelativeTime } from "../ui/time";

/** The server cuts a line that is longer than this. */
const MAX_WHOLE_LINE = 500;

export interface Search {
  query: string;
  regex: boolean;
  ignore_case: boolean;
}

interface RunHitsProps {
  processId: string;
  hits: ToolOutputs["search_process_output"]["matches"];
  search: Search;
}

export function RunHits({ processId, hits, search }: RunHitsProps): ReactNode {
  const { tools, urls } = useClient();
  const { data: run, error } = useQuery(tools.get_process.queryOptions({ process_id: processId }));
  const title = run ? runTitle(run) : (error?.message ?? "…");
  return (
    <section aria-label={title}>
      <header className="sticky top-0 flex h-8 items-center gap-2 border-y bg-panel px-3">
        {run && <StatusIcon run={run} />}
        <h2 className={clsx("truncate font-medium", !run?.name && "font-mono text-xs")}>{title}</h2>
        {run && <ProjectTag of={run} />}
        {run && (
          <span className="shrink-0 text-xs text-muted">
            {statusLook(run).label} · {run.started_by.name} · <RelativeTime time={run.start_time} />
          </span>
        )}
      </header>
      <PalettePart name={title}>
        <ul className="py-1">
          {hits.map(({ offset, line, stream, shown_by }, index) => (
            <li key={index}>
              <Link
                href={urls.runPath(processId, Math.max(offset, shown_by?.from ?? 0), shown_by)}
                label={line}

                title={stream === "stderr" ? "stderr" : undefined}
                className={clsx(
                  "block border-l-3 py-0.5 pr-3 pl-7.75 font-mono text-xs leading-5 wrap-anywhere whitespace-pre-wrap hover:bg-hover",
                  stream === "stderr" ? "border-danger bg-danger/8" : "border-transparent",
                )}
              >
                <MarkedLine line={line} search={search} />
              </Link>
            </li>
          ))}
        </ul>
      </PalettePart>
    </section>
  );
}

/** A pattern may run away, so it is tried here only as the server has tried it: once, on a whole line. */
function MarkedLine({
  line,
  search: { query, regex, ignore_case },
}: {
  line: string;
  search: Search;
}): ReactNode {
  if (!line.trim()) return <span className="text-muted">(a blank line)</span>;
  if (regex && (line.length > MAX_WHOLE_LINE || line.startsWith("…"))) return line;
  const source = regex ? query : literalPattern(query);
  const match = new RegExp(source, ignore_case ? "i" : "").exec(line);
  if (!match) return line;
  return (
    <>
      {line.slice(0, match.index)}
      <mark className="rounded-xs bg-match text-ink">{match[0]}</mark>
      {line.slice(match.index + match[0].length)}
    </>
  );
}
