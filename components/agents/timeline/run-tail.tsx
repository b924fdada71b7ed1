import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useEffect, useEffectEvent } from "react";
import { useClient, useConnection } from "../../api/provider";
import { refresh } from "../../api/refresh";
import { ReconnectingSocket } from "../../api/socket";
import { statusLook } from "../../processes/run-status";
import { Link } from "../../shell/navigation";
import { revealBidi } from "../../ui/reveal";
import { TextBlock } from "./text-block";

const TAIL_BYTES = 8192;
const MIN_REFRESH_GAP_MS = 250;

/** The end of a run's output, live. The stream only says when to read again: the server renders it as text. */
export function RunTail({ processId: process_id }: { processId: string }): ReactNode {
  const { cache, tools, urls } = useClient();
  const { data: run, error } = useQuery(tools.get_process.queryOptions({ process_id }));
  const input = { process_id, max_bytes: TAIL_BYTES };
  const tail = useQuery(tools.read_process_history.queryOptions(input, { staleTime: 0 }));
  const readAgain = useEffectEvent(() => void refresh(cache, tools.read_process_history.queryFilter(input)));
  const isLive = useConnection() === "connected" && run?.status === "RUNNING";
  const hasEnded = run !== undefined && run.status !== "RUNNING";

  useEffect(() => {
    if (!isLive) return undefined;
    let timer: number | undefined;
    const readSoon = (): void => {
      timer ??= window.setTimeout(() => {
        timer = undefined;
        readAgain();
      }, MIN_REFRESH_GAP_MS);
    };
    const socket = new ReconnectingSocket({
      address: () => urls.stream({ process: process_id, replay: "1" }),
      onFrame: readSoon,
      onBytes: readSoon,
    });
    return () => {
      clearTimeout(timer);
      socket.close();
    };
  }, [isLive, process_id, urls]);

  // Also if it was never seen alive, since the first read may be older than the run's record.
  useEffect(() => {
    if (hasEnded) readAgain();
  }, [hasEnded]);

  if (!run) return error && <p className="text-xs text-muted">This run is no longer kept.</p>;
  const { label, tone } = statusLook(run);
  const aside = (
    <span className="flex shrink-0 gap-3">
      <span className={tone}>{label}</span>
      <Link href={urls.runPath(process_id)} className="text-accent underline underline-offset-2">
        {run.show_in_terminal && isLive ? "Open to type" : "Open the run"}
      </Link>
    </span>
  );
  const text = tail.data?.blocks
    .map((block) => block.text)
    .join("")
    .trimEnd();
  return (
    <TextBlock
      label={`$ ${revealBidi(run.command.slice(0, 200))}`}
      fromEnd
      text={text || "No output."}
      aside={aside}
    />
  );
}
