import { clsx } from "clsx";
import type { ReactNode } from "react";
import type { EditAction, ServiceInfo } from "@/server/plugins/stacks/schemas";
import { awaitsChange, isUp, RUNS_AT_A_CHANGE } from "@/shared/service-states";
import { ErrorCount } from "../logs/error-count";
import { usePorts } from "../monitor/use-ports";
import { formatCount } from "../ui/format";
import { revealBidi } from "../ui/reveal";
import { TimeLeft } from "../ui/time";

const PENDING_LABELS: Record<EditAction, string> = {
  start: "To start",
  restart: "Edited",
  stop: "To stop",
  remove: "To remove",
  add: "New",
  update: "Edited",
};

/** A service's colour in the merged log. */
export function Swatch({ colour }: { colour: string }): ReactNode {
  return <span className={clsx("size-2 shrink-0 rounded-xs bg-current", colour)} />;
}

export function ServiceBadges({ stackId, service }: { stackId: string; service: ServiceInfo }): ReactNode {
  const { restarts, pending_action: action, process_id } = service;
  return (
    <>
      {process_id && isUp(service) && <Ports processId={process_id} />}
      {service.state === "failed" && awaitsChange(service) && (
        <span title={RUNS_AT_A_CHANGE} className="shrink-0 text-xs text-muted">
          Watching
        </span>
      )}
      {restarts > 0 && (
        <span className="shrink-0 text-xs text-muted">{formatCount(restarts, "restart")}</span>
      )}
      {process_id && <ErrorCount stackId={stackId} processId={process_id} />}
      {action && (
        <span title="Apply puts this in force" className="shrink-0 text-xs font-medium text-accent">
          {PENDING_LABELS[action]}
        </span>
      )}
    </>
  );
}

function Ports({ processId }: { processId: string }): ReactNode {
  const ports = usePorts(processId)
    .map((port) => `:${port}`)
    .join(" ");
  return (
    ports && (
      <span title={`Listening on ${ports}`} className="truncate font-mono text-[11px]">
        {ports}
      </span>
    )
  );
}

/** When it next runs, and which file last restarted it. Null if there is neither. */
export function triggerFacts({ next_run_time: next, changed_file: file }: ServiceInfo): ReactNode {
  if (next === undefined && file === undefined) return null;
  return (
    <>
      {next !== undefined && (
        <>
          Next run in <TimeLeft start={0} end={next} />
          {file && ". "}
        </>
      )}
      {file && <span title={revealBidi(file)}>Restarted for {revealBidi(file)}</span>}
    </>
  );
}

/** Why it is as it is, or else what runs it again, or else its command. */
export function ServiceNote({ service, className }: { service: ServiceInfo; className: string }): ReactNode {
  const facts =
    (!service.reason || (service.standby && service.state === "waiting")) && triggerFacts(service);
  if (facts) return <span className={clsx("text-xs text-muted", className)}>{facts}</span>;
  const note = revealBidi((service.reason ?? service.command).slice(0, 1000));
  return (
    <span
      title={note}
      className={clsx("text-muted", service.reason ? "text-xs" : "font-mono text-[11px]", className)}
    >
      {note}
    </span>
  );
}
