import { useMutation, useQuery } from "@tanstack/react-query";
import { RotateCw } from "lucide-react";
import type { ReactNode } from "react";
import { useClient } from "../api/provider";
import { Button } from "../ui/button";
import { Dialog, DialogFooter } from "../ui/dialog";
import { FormError } from "../ui/field";
import { formatBytes, formatPercent } from "../ui/format";
import { LoadingState } from "../ui/states";
import { RelativeTime } from "../ui/time";
import { statusWords } from "./status-mark";
import { TextBlock } from "./timeline/text-block";

// An agent's load is measured only when asked for, so no event could carry it.
const REFRESH_MS = 2000;

export function HealthDialog({
  chatId: chat_id,
  onClose,
}: {
  chatId: string;
  onClose: () => void;
}): ReactNode {
  const { tools } = useClient();
  const {
    data: health,
    error,
    refetch,
  } = useQuery(tools.agent_get_health.queryOptions({ chat_id }, { refetchInterval: REFRESH_MS, gcTime: 0 }));
  const restart = useMutation(tools.agent_restart.mutationOptions({ onSuccess: () => refetch() }));
  const problem = (restart.error ?? error)?.message;
  const facts = health && {
    State: health.pid ? statusWords(health.state) : "Not running",
    Pid: health.pid ?? "–",
    CPU: health.cpu_percent === undefined ? "–" : formatPercent(health.cpu_percent),
    Memory: health.memory_bytes === undefined ? "–" : formatBytes(health.memory_bytes),
    "Last activity": <RelativeTime time={health.last_activity_time} />,
  };

  return (
    <Dialog title="Agent health" onClose={onClose}>
      <div className="flex flex-col gap-3 p-4">
        {problem && <FormError>{problem}</FormError>}
        {!health && !problem && <LoadingState label="Asking…" />}
        <dl className="flex flex-wrap gap-x-6 gap-y-2">
          {Object.entries(facts ?? {}).map(([name, value]) => (
            <div key={name}>
              <dt className="text-xs text-muted">{name}</dt>
              <dd>{value}</dd>
            </div>
          ))}
        </dl>
        {health && <TextBlock label="stderr" fromEnd text={health.stderr || "Nothing."} />}
        {health && (
          <TextBlock
            label="Protocol log"
            fromEnd
            text={
              health.protocol_log
                .map(({ direction, message }) => `${direction === "sent" ? "→" : "←"} ${message}`)
                .join("\n") || "Nothing."
            }
          />
        )}
      </div>
      <DialogFooter>
        <p className="mr-auto text-xs text-muted">A restart ends the agent. The next message starts it.</p>
        <Button icon={RotateCw} disabled={restart.isPending} onClick={() => restart.mutate({ chat_id })}>
          Restart
        </Button>
      </DialogFooter>
    </Dialog>
  );
}
