import { useQuery } from "@tanstack/react-query";
import { clsx } from "clsx";
import { ArrowLeftRight } from "lucide-react";
import type { ReactNode } from "react";
import type { RequestInfo } from "@/server/plugins/previews/schemas";
import { useMay } from "../api/caller";
import { useClient } from "../api/provider";
import { usePorts } from "../monitor/use-ports";
import { EmptyState, ErrorState, LoadingState } from "../ui/states";
import { Table } from "../ui/table";
import { PreviewRow } from "./preview-row";

const SHOWN = 200;

export function useHasRequestsTab(processId: string): boolean {
  const hasListened = usePorts(processId, "seen_ports").length > 0;
  return useMay()("preview_list_requests") && hasListened;
}

/** A run's previews, and the latest requests that came through them. */
export function RequestsTab({ processId: process_id }: { processId: string }): ReactNode {
  const { tools } = useClient();
  const previews =
    useQuery(tools.preview_list.queryOptions({ process_id }, { staleTime: 0 })).data?.previews ?? [];
  const { data, error, refetch } = useQuery(
    tools.preview_list_requests.queryOptions({ process_id, limit: SHOWN }),
  );
  if (!data && error)
    return <ErrorState title="The requests could not be listed" error={error} onRetry={refetch} />;
  if (!data) return <LoadingState label="Loading the requests…" />;
  return (
    <div className="flex flex-col gap-3 p-3">
      {previews.length > 0 && (
        <ul aria-label="Previews" className="divide-y rounded-lg border">
          {previews.map((preview) => (
            <PreviewRow key={preview.preview_id} preview={preview} />
          ))}
        </ul>
      )}
      {data.requests.length > 0 ? (
        <RequestTable requests={data.requests} />
      ) : (
        <EmptyState
          icon={ArrowLeftRight}
          title="No requests yet"
          description="Those that come through this run's previews are listed here."
        />
      )}
    </div>
  );
}

function RequestTable({ requests }: { requests: RequestInfo[] }): ReactNode {
  return (
    <Table label="Requests">
      <thead>
        <tr>
          <th className="w-28 @max-xl:hidden">Time</th>
          <th className="w-18">Method</th>
          <th>Path</th>
          <th className="w-14">Status</th>
          <th className="w-20 text-right">Took</th>
        </tr>
      </thead>
      <tbody>
        {requests.map(({ time, method, path, status, duration_ms }, index) => (
          <tr key={index}>
            <td className="text-muted @max-xl:hidden">{new Date(time).toLocaleTimeString()}</td>
            <td className="font-mono text-xs">{method}</td>
            <td title={path} className="font-mono text-xs">
              {path}
            </td>
            <td className={clsx(status >= 500 ? "text-danger" : status >= 400 && "text-warning")}>
              {status}
            </td>
            <td className="text-right text-muted">
              {duration_ms < 10 ? duration_ms : Math.round(duration_ms)} ms
            </td>
          </tr>
        ))}
      </tbody>
    </Table>
  );
}
