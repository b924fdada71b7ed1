import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { HOST_NOW } from "../api/metrics-cache";
import { useClient } from "../api/provider";
import { isChosen, useHosts } from "../hosts/use-hosts";
import { BackButton } from "../ui/back-button";
import { formatDuration } from "../ui/format";
import { Agents, Ides, Ports, Project, RunningIdes, Stacks } from "./cards";
import { Failures } from "./failures";
import { NextStep } from "./next-step";
import { Vitals } from "./vitals";

/** The first screen: what is on the box, and what to do next. */
export function Overview({ onBack }: { onBack?: () => void }): ReactNode {
  const { tools, host } = useClient();
  const { data: metrics } = useQuery(tools.host_get_metrics.queryOptions(HOST_NOW));
  const name = useHosts().data?.hosts.find((one) => isChosen(one, host))?.name;

  return (
    <section aria-label="Overview" tabIndex={0} className="@container h-full overflow-y-auto bg-canvas">
      <div className="mx-auto flex max-w-4xl flex-col gap-4 p-3 @xl:gap-5 @xl:p-8">
        <div className="flex flex-wrap items-baseline gap-x-3">
          {onBack && <BackButton onClick={onBack} className="-mr-1.5 self-center" />}
          <h2 className="text-xl font-semibold wrap-anywhere">{name ?? "This box"}</h2>
          {metrics && <p className="text-muted">Up {formatDuration(metrics.uptime_seconds * 1000)}</p>}
        </div>
        <NextStep />
        <Failures />
        {metrics && <Vitals metrics={metrics} />}
        <div className="grid items-start gap-4 @2xl:grid-cols-2 @xl:gap-5">
          <div className="flex min-w-0 flex-col gap-4 empty:hidden @xl:gap-5">
            <Stacks />
            <Project />
            <RunningIdes />
            <Ides />
          </div>
          <div className="flex min-w-0 flex-col gap-4 @xl:gap-5">
            <Ports />
            <Agents />
          </div>
        </div>
      </div>
    </section>
  );
}
