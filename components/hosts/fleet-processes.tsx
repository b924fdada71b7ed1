import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Activity } from "lucide-react";
import type { ReactNode } from "react";
import type { HostInfo } from "@/server/plugins/fleet/schemas";
import type { ToolOutputs } from "../api/client";
import { useFrontClient } from "../api/provider";
import { Owner } from "../processes/owner";
import { runSubtitle, runTitle, StatusIcon, statusLook } from "../processes/run-status";
import { ProjectTag } from "../ui/project-tag";
import { FormWarning } from "../ui/field";
import { EmptyState, ErrorState, LoadingState } from "../ui/states";
import { Duration } from "../ui/time";
import { useDebounced } from "../ui/use-debounced";
import { OpeningList } from "./opening-list";
import { useFollowHosts } from "./use-follow-hosts";
import { urlsOn } from "./use-hosts";

const MAX_RESULTS = 500;
const MAX_SHOWN_LENGTH = 200;

type Run = ToolOutputs["host_list_processes"]["processes"][number];

/** What is running on every box. */
export function FleetProcesses({ hosts, search }: { hosts: HostInfo[]; search: string }): ReactNode {
  const { tools, cache } = useFrontClient();
  const input = { query: useDebounced(search.trim()), max_results: MAX_RESULTS };
  const options = tools.host_list_processes.queryOptions(input, {
    placeholderData: keepPreviousData,
    staleTime: 0,
  });
  const query = useQuery(options, cache);
  useFollowHosts(query, hosts, "runs_changed_time");
  const { data, error, refetch } = query;

  if (!data && error)
    return <ErrorState title="The processes could not be listed" error={error} onRetry={refetch} />;
  if (!data) return <LoadingState label="Asking the boxes…" />;
  const heading = data.has_more ? `The newest ${MAX_RESULTS}. Search to find others.` : "Running";
  const rows = data.processes.map((item) => ({ key: `${item.host}-${item.process_id}`, item }));
  const pathOf = ({ host, process_id }: Run): string =>
    urlsOn({ name: host, local: host === hosts[0]?.name }).runPath(process_id);

  return (
    <div className="flex h-full flex-col">
      {data.unreachable.length > 0 && (
        <div className="px-3 pt-3">
          <FormWarning>{`No answer from ${data.unreachable.map(({ host }) => host).join(", ")}.`}</FormWarning>
        </div>
      )}
      <div className="min-h-0 grow">
        {rows.length === 0 ? (
          <EmptyState
            icon={Activity}
            title={input.query ? "No running process matches" : "Nothing is running on any box"}
            description="Choose a host in the status bar to start something there, or to see its past runs."
          />
        ) : (
          <OpeningList
            label="Processes of all hosts"
            rows={[{ key: "heading", heading, count: data.has_more ? undefined : rows.length }, ...rows]}
            rowHeight={36}
            pathOf={pathOf}
          >
            {(run) => <Row run={run} />}
          </OpeningList>
        )}
      </div>
    </div>
  );
}

function Row({ run }: { run: Run }): ReactNode {
  return (
    <div className="flex h-full items-center gap-3 px-2">
      <StatusIcon run={run} />
      <span className="sr-only">{statusLook(run).label}</span>
      <span className="w-20 shrink-0 truncate text-muted md:w-36">{run.host}</span>
      <span className={`flex-1 truncate ${run.name ? "font-medium" : "font-mono text-xs"}`}>
        {runTitle(run).slice(0, MAX_SHOWN_LENGTH)}
      </span>
      <ProjectTag of={run} className="flex-1" />
      <span className="flex-2 truncate font-mono text-xs text-muted max-md:hidden">
        {runSubtitle(run).slice(0, MAX_SHOWN_LENGTH)}
      </span>
      <span className="w-28 text-xs text-muted max-sm:hidden">
        <Owner actor={run.started_by} />
      </span>
      <span className="w-14 text-right text-xs text-muted">
        <Duration start={run.start_time} end={run.end_time} />
      </span>
    </div>
  );
}
