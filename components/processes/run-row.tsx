import { Pin } from "lucide-react";
import { memo, type ReactNode } from "react";
import type { ProcessInfo } from "@/server/plugins/processes/schemas";
import { describeWait, isAlive } from "@/shared/run-filter";
import { RunGauges } from "../monitor/run-gauges";
import { ProjectTag } from "../ui/project-tag";
import { Duration, RelativeTime } from "../ui/time";
import { Owner } from "./owner";
import { runSubtitle, runTitle, StatusIcon, statusLook } from "./run-status";

/** A command may be 120 KB long, and a row shows only its start. */
const MAX_SHOWN_LENGTH = 200;

interface RunRowProps {
  run: ProcessInfo;
  /** A last line. */
  children?: ReactNode;
}

export const RunRow = memo(function RunRow({ run, children }: RunRowProps): ReactNode {
  const running = run.status === "RUNNING";
  return (
    <div className="grid h-full grid-cols-[auto_minmax(0,1fr)_auto] content-center items-center gap-x-2 px-2">
      <StatusIcon run={run} />
      <span className="flex items-center gap-2">
        <span
          className={
            run.name ? "max-w-3/5 shrink-0 truncate font-medium" : "truncate font-mono text-xs leading-5"
          }
        >
          {runTitle(run).slice(0, MAX_SHOWN_LENGTH)}
        </span>
        <ProjectTag of={run} className={run.name ? undefined : "max-w-1/2 shrink-0"} />
      </span>
      <span className="flex items-center gap-1 text-xs text-muted">
        {run.pinned && <Pin role="img" aria-label="Pinned" className="size-3 fill-current text-accent" />}
        {running ? <Duration start={run.start_time} /> : <RelativeTime time={run.start_time} />}
      </span>
      <span className="col-span-2 col-start-2 flex items-center gap-2 text-xs text-muted">
        <Outcome run={run} />
        <span className="flex-1 truncate font-mono text-[11px]">
          {runSubtitle(run).slice(0, MAX_SHOWN_LENGTH)}
        </span>
        <span className="max-w-28">
          <Owner actor={run.started_by} />
        </span>
      </span>
      {isAlive(run) && <RunGauges processId={run.process_id} />}
      {children}
    </div>
  );
});

/** In words only where it is news. Otherwise the icon is enough for those who can see it. */
function Outcome({ run }: { run: ProcessInfo }): ReactNode {
  const { label, tone } = statusLook(run);
  const leftovers = run.leftover_pids?.length;
  if (leftovers) return <span className="shrink-0 text-warning">{leftovers} left running</span>;
  const wait = describeWait(run);
  if (wait) return <span className={`shrink-0 ${tone}`}>{`${label}, ${wait}`}</span>;
  if (label === "Running" || label === "Completed") return <span className="sr-only">{label}</span>;
  if (label === "Failed" && run.stop_cause) {
    return (
      <span title={run.stop_cause} className={`shrink-0 ${tone}`}>
        Stopped by Porthole
      </span>
    );
  }
  const cause = run.signal ?? (run.exit_code === undefined ? label : `Exit ${run.exit_code}`);
  return <span className={`shrink-0 ${tone}`}>{label === "Failed" ? cause : label}</span>;
}
