import { clsx } from "clsx";
import { Clock, Folder, Timer } from "lucide-react";
import type { ReactNode } from "react";
import { hasFailed } from "@/shared/run-filter";
import { LikelyCause } from "../logs/likely-cause";
import { StackLink } from "../stacks/stack-link";
import { BackButton } from "../ui/back-button";
import { formatDuration } from "../ui/format";
import { ProjectTag } from "../ui/project-tag";
import { revealBidi } from "../ui/reveal";
import { Duration, RelativeTime } from "../ui/time";
import { Owner } from "./owner";
import { RunActions } from "./run-actions";
import { Fact } from "./run-fact";
import { PolicyFacts, type ShownRun } from "./run-policy";
import { endExplanation, runTitle, StatusIcon, statusLook } from "./run-status";

export function RunHeader({ run, onBack }: { run: ShownRun; onBack?: () => void }): ReactNode {
  const { label, tone } = statusLook(run);
  const explanation = endExplanation(run);
  const command = revealBidi(run.command);
  const directory = revealBidi(run.working_directory);
  const leftovers = run.leftover_pids ?? [];
  const limits = [
    run.memory_limit_mb && `${run.memory_limit_mb} MB`,
    run.timeout_seconds && formatDuration(Math.ceil(run.timeout_seconds) * 1000).replace(/ 0\w$/, ""),
  ].filter(Boolean);

  return (
    <header className="@container shrink-0 border-b">
      <div className="flex flex-wrap items-center gap-x-3 gap-y-1.5 py-2 pr-2 pl-4 @max-xl:pl-3">
        <div className="flex h-7 min-w-0 flex-1 items-center gap-2.5">
          {onBack && <BackButton onClick={onBack} className="-mx-1.5" />}
          <h2
            title={command}
            className={clsx(
              "truncate",
              run.name ? "max-w-2/3 shrink-0 text-[15px] font-semibold" : "font-mono font-medium",
            )}
          >
            {runTitle(run)}
          </h2>
          {run.name && (
            <span title={command} className="truncate font-mono text-xs text-muted">
              {command}
            </span>
          )}
        </div>
        <div className="contents @max-2xl:*:has-[>button]:order-last">
          <RunActions run={run} />
        </div>
        <dl className="flex w-full flex-wrap items-center gap-x-3.5 gap-y-1 text-xs leading-5 text-muted">
          <Fact label="Status">
            <StatusIcon run={run} />
            <span className={clsx("font-medium", tone)}>{label}</span>
          </Fact>
          {run.exit_code !== undefined && <Fact label="Result">Exit code {run.exit_code}</Fact>}
          {run.signal && <Fact label="Signal">{run.signal}</Fact>}
          {explanation && (
            <Fact label="Reason">
              <span
                className={clsx("line-clamp-3 wrap-anywhere", run.stop_cause && "text-ink")}
                title={run.stop_cause}
              >
                {explanation}
              </span>
            </Fact>
          )}
          {run.recording_error && (
            <Fact label="Recording" className="text-warning">
              Not recorded: {run.recording_error}
            </Fact>
          )}
          {run.warning && (
            <Fact label="Environment" className="text-warning">
              <span className="line-clamp-3 wrap-anywhere" title={run.warning}>
                {run.warning}
              </span>
            </Fact>
          )}
          {leftovers.length > 0 && (
            <Fact label="Children">
              <span className="truncate text-warning">Left running: pid {leftovers.join(", ")}</span>
            </Fact>
          )}
          {run.project_name !== undefined && (
            <Fact label="Project">
              <ProjectTag of={run} />
            </Fact>
          )}
          {run.managed_by?.type === "stack" && (
            <Fact label="Stack">
              <StackLink stackId={run.managed_by.id} service={run.managed_by.part} />
            </Fact>
          )}
          <PolicyFacts run={run} />
          <Fact label="Owner">
            <Owner actor={run.started_by} />
          </Fact>
          <Fact label="Started">
            <Clock className="size-3" />
            <RelativeTime time={run.start_time} />
          </Fact>
          <Fact label="Duration">
            <Timer className="size-3" />
            <Duration start={run.start_time} end={run.end_time} />
          </Fact>
          {!run.stop_cause && limits.length > 0 && (
            <Fact label="Limits">Limited to {limits.join(" and ")}</Fact>
          )}
          <Fact label="Process">pid {run.pid}</Fact>
          {/* It takes what room is left, so that a ticking duration does not rewrap the line and resize the terminal. */}
          <Fact label="Directory" className="grow basis-32">
            <Folder className="size-3 shrink-0" />
            <span title={directory} className="truncate">
              {directory}
            </span>
          </Fact>
        </dl>
        {hasFailed(run) && <LikelyCause processId={run.process_id} state={run.status} />}
      </div>
    </header>
  );
}
