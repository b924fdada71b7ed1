import { useQuery } from "@tanstack/react-query";
import { ArrowLeft, ExternalLink, SquareTerminal } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { ServiceInfo, StackInfo } from "@/server/plugins/stacks/schemas";
import { hasCrashed, isUp } from "@/shared/service-states";
import { ExplainButton } from "../agents/explain-button";
import { useMay } from "../api/caller";
import { errorCode } from "../api/client";
import { useClient } from "../api/provider";
import { InspectButton } from "../inspector/inspect-button";
import { LikelyCause } from "../logs/likely-cause";
import { OpenButton } from "../previews/open-button";
import { useDropPositionOnNextRun } from "../processes/output-place";
import { ShareButton } from "../sharing/share-button";
import { Link } from "../shell/navigation";
import { OutputPane } from "../terminal/deferred-output-pane";
import { Button } from "../ui/button";
import { buttonClass } from "../ui/button-class";
import { Segmented } from "../ui/segmented";
import { EmptyState, ErrorState, LoadingState } from "../ui/states";
import { Tooltip } from "../ui/tooltip";
import { useServiceSelection, useStackPlace } from "./selection";
import { ServiceActions } from "./service-actions";
import { ServiceBadges, triggerFacts } from "./service-facts";
import { ServiceRuns } from "./service-runs";
import { isFailing, serviceLook, Status } from "./status";

const SHOW_OPTIONS = { output: "Latest run", runs: "All runs" };

const CONDITIONS: Record<ServiceInfo["depends_on"][number]["condition"], string> = {
  process_started: "has started",
  process_completed: "has ended",
  process_completed_successfully: "has succeeded",
  process_healthy: "is healthy",
  process_log_ready: "has printed its ready line",
};

export function ServicePane({ stack, service }: { stack: StackInfo; service: ServiceInfo }): ReactNode {
  const { urls } = useClient();
  const may = useMay();
  const [{ show }, setPlace] = useStackPlace();
  const [, select] = useServiceSelection(stack.stack_id);
  const { name, command, reason, process_id, depends_on } = service;
  // Between two runs a service has none, and a dialog that is open for the last must not close.
  const [runId, setRunId] = useState(process_id);
  if (process_id && process_id !== runId) setRunId(process_id);
  useDropPositionOnNextRun(runId);
  const triggers = triggerFacts(service);
  const conditions = depends_on.map((one) => `${one.name} ${CONDITIONS[one.condition]}`).join(", and ");

  return (
    <section aria-label="Service" className="flex h-full flex-col">
      <header className="flex shrink-0 flex-wrap items-center gap-x-3 gap-y-1.5 border-b p-2">
        <div className="flex min-w-0 flex-1 items-center gap-2 @max-2xl:basis-full">
          <Button variant="ghost" icon={ArrowLeft} onClick={() => select(null)}>
            Merged log
          </Button>
          <h3 className="truncate font-semibold">{name}</h3>
          <Status look={serviceLook(service)} />
          <ServiceBadges stackId={stack.stack_id} service={service} />
        </div>
        <Segmented
          label="Show"
          value={show}
          options={SHOW_OPTIONS}
          onChange={(next) => void setPlace({ show: next })}
        />
        <ServiceActions stackId={stack.stack_id} service={service} />
        <div className="flex w-full items-center gap-3.5 pl-2 text-xs text-muted">
          <span title={command} className="truncate font-mono">
            {command}
          </span>
          <span title={conditions} className="flex-1 truncate @max-xl:invisible">
            {conditions && `Starts once ${conditions}`}
          </span>
          {runId && (
            <div className="flex shrink-0 items-center gap-1 text-ink">
              {isUp(service) && <OpenButton processId={runId} />}
              {isUp(service) && may("ui_attach") && <InspectButton processId={runId} />}
              {isFailing(service) && !isUp(service) && may("agent_explain_failure") && (
                <ExplainButton processId={runId} />
              )}
              <ShareButton label="Share this run" target={{ processId: runId }} />
              <Tooltip label="Open the run in Processes">
                <Link
                  href={urls.runPath(runId)}
                  aria-label="Open the run in Processes"
                  className={buttonClass("icon")}
                >
                  <ExternalLink />
                </Link>
              </Tooltip>
            </div>
          )}
        </div>
        {triggers && <p className="w-full truncate pl-2 text-xs text-muted">{triggers}</p>}
        {reason && (
          <pre
            tabIndex={0}
            className="max-h-24 w-full overflow-y-auto rounded-md bg-panel px-2 py-1.5 font-sans text-xs leading-5 wrap-anywhere whitespace-pre-wrap"
          >
            {reason}
          </pre>
        )}
        {process_id && hasCrashed(service) && (
          <LikelyCause processId={process_id} state={service.state} className="pl-2" />
        )}
      </header>
      <div className="min-h-0 grow">
        {show === "runs" && <ServiceRuns stackId={stack.stack_id} service={name} />}
        {show === "output" &&
          (process_id ? <RunOutput processId={process_id} /> : <NoRun service={service} />)}
      </div>
    </section>
  );
}

function NoRun({ service }: { service: ServiceInfo }): ReactNode {
  if (service.state === "starting") return <LoadingState label="Starting…" />;
  return (
    <EmptyState icon={SquareTerminal} title="It has not run yet" description="Its output appears here." />
  );
}

function RunOutput({ processId }: { processId: string }): ReactNode {
  const { tools } = useClient();
  const { data: run, error, refetch } = useQuery(tools.get_process.queryOptions({ process_id: processId }));
  if (errorCode(error) === "not_found")
    return (
      <EmptyState icon={SquareTerminal} title="No output" description="Its latest run is no longer kept." />
    );
  if (!run && error)
    return <ErrorState title="The run could not be loaded" error={error} onRetry={refetch} />;
  return run ? <OutputPane key={processId} run={run} /> : <LoadingState label="Loading the run…" />;
}
