import { useMutation, useQuery } from "@tanstack/react-query";
import { BellPlus, BellRing } from "lucide-react";
import type { ReactNode } from "react";
import { toast } from "sonner";
import { useClient } from "../api/provider";
import { useCommands } from "../shell/commands";
import { IconButton } from "../ui/icon-button";

export function WatchButton({ processId }: { processId: string }): ReactNode {
  const { tools } = useClient();
  const { data } = useQuery(tools.alert_list_watched_runs.queryOptions({}));
  const isWatched = data?.process_ids.includes(processId) ?? false;
  const watching = useMutation(
    tools.alert_watch_run.mutationOptions({ onError: ({ message }) => toast.error(message) }),
  );
  const label = isWatched ? "Do not tell me when this run ends" : "Tell me when this run ends";
  const icon = isWatched ? BellRing : BellPlus;
  const toggle = (): void => watching.mutate({ process_id: processId, watch: !isWatched });
  useCommands([{ id: "run.watch", group: "This run", label, icon, run: toggle }]);
  return (
    <IconButton
      icon={icon}
      label={label}
      onClick={toggle}
      className={isWatched ? "text-accent!" : undefined}
    />
  );
}
