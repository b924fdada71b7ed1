import { useQuery } from "@tanstack/react-query";
import { SearchX } from "lucide-react";
import { type ReactNode, useEffect, useEffectEvent, useState } from "react";
import { errorCode } from "../api/client";
import { useClient } from "../api/provider";
import { OutputPane } from "../terminal/deferred-output-pane";
import { openAhead } from "../terminal/idle-streams";
import { Button } from "../ui/button";
import { EmptyState, ErrorState, LoadingState } from "../ui/states";
import { RunHeader } from "./run-header";

interface RunPaneProps {
  processId: string;
  onClose?: () => void;
  /** Its policy has replaced the run while it was open. */
  onReplaced?: (latestId: string) => void;
}

// xterm is the largest thing on the page, and cannot be loaded without a browser.
export function RunPane({ processId, onClose, onReplaced }: RunPaneProps): ReactNode {
  const { tools, urls } = useClient();
  useEffect(() => openAhead(urls, processId), [urls, processId]);
  const { data: run, error, refetch } = useQuery(tools.get_process.queryOptions({ process_id: processId }));

  const [wasLatest, setWasLatest] = useState(false);
  if (run?.supervision && !wasLatest) setWasLatest(true);
  const mayBeReplaced = wasLatest && !run?.supervision;
  const moveOn = useEffectEvent((latestId: string) => onReplaced?.(latestId));
  useEffect(() => {
    let isOpen = true;
    // No event names a run's successor.
    if (mayBeReplaced)
      void refetch().then(({ data }) => isOpen && data?.latest_process_id && moveOn(data.latest_process_id));
    return () => void (isOpen = false);
  }, [mayBeReplaced, refetch]);

  const code = errorCode(error);
  if (code === "not_found" || code === "invalid_input") {
    return (
      <EmptyState
        icon={SearchX}
        title="There is no such run"
        description="The link is wrong, or the run was old enough to be removed."
      >
        {onClose && <Button onClick={onClose}>Back to the list</Button>}
      </EmptyState>
    );
  }
  if (!run && error)
    return <ErrorState title="The run could not be loaded" error={error} onRetry={refetch} />;
  if (!run) return <LoadingState label="Loading the run…" />;

  return (
    <section aria-label="Run" className="flex h-full flex-col">
      <RunHeader run={run} onBack={onClose} />
      <div className="min-h-0 grow">
        <OutputPane run={run} />
      </div>
    </section>
  );
}
