import { queryOptions, useQuery } from "@tanstack/react-query";
import { clsx } from "clsx";
import type { ReactNode } from "react";
import type { Client } from "../api/client";
import { useClient } from "../api/provider";
import { Link } from "../shell/navigation";
import { revealBidi } from "../ui/reveal";

/** `state` is the run's or its service's. While a run is going, the cause is that of the run before. */
export function causeOptions({ tools, rpc }: Client, process_id: string, state: string) {
  return queryOptions({
    queryKey: [...tools.log_get_cause.queryKey({ process_id }), state],
    queryFn: async () => (await rpc.log_get_cause.query({ process_id })).likely_cause ?? null,
  });
}

interface LikelyCauseProps {
  processId: string;
  state: string;
  className?: string;
}

/** The line of a failed run's output that best says why, as a link to it. */
export function LikelyCause({ processId, state, className }: LikelyCauseProps): ReactNode {
  const client = useClient();
  const { data: cause } = useQuery(causeOptions(client, processId, state));
  if (!cause) return null;
  return (
    <p className={clsx("line-clamp-2 w-full text-xs leading-5 wrap-anywhere text-muted", className)}>
      Likely cause:{" "}
      <Link
        href={client.urls.runPath(cause.process_id, cause.offset)}
        title={revealBidi(cause.message)}
        className="font-mono text-danger hover:underline"
      >
        {revealBidi(cause.message)}
      </Link>
    </p>
  );
}
