import { useQuery } from "@tanstack/react-query";
import { clsx } from "clsx";
import type { ReactNode } from "react";
import type { ServiceInfo } from "@/server/plugins/stacks/schemas";
import { isUp } from "@/shared/service-states";
import { RUN_RECENT } from "../api/metrics-cache";
import { useClient } from "../api/provider";
import { formatCount } from "../ui/format";
import { revealBidi } from "../ui/reveal";

/** A service's colour in the merged log. */
export function Swatch({ colour }: { colour: string }): ReactNode {
  return <span className={clsx("size-2 shrink-0 rounded-xs bg-current", colour)} />;
}

export function ServiceBadges({ service }: { service: ServiceInfo }): ReactNode {
  const { restarts, pending, process_id } = service;
  return (
    <>
      {process_id && isUp(service) && <Ports processId={process_id} />}
      {restarts > 0 && (
        <span className="shrink-0 text-xs text-muted">{formatCount(restarts, "restart")}</span>
      )}
      {pending && (
        <span title="The file has changed this service" className="shrink-0 text-xs font-medium text-accent">
          Edited
        </span>
      )}
    </>
  );
}

function Ports({ processId }: { processId: string }): ReactNode {
  const { data: ports } = useQuery({
    ...useClient().tools.get_process_metrics.queryOptions({ process_id: processId, ...RUN_RECENT }),
    select: (metrics) => metrics.ports.map((port) => `:${port}`).join(" "),
  });
  return (
    ports && (
      <span title={`Listening on ${ports}`} className="truncate font-mono text-[11px]">
        {ports}
      </span>
    )
  );
}

/** Why it is as it is, or else its command. */
export function ServiceNote({ service, className }: { service: ServiceInfo; className: string }): ReactNode {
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
