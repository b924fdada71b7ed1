import { useMutation } from "@tanstack/react-query";
import { CircleStop, Link2, RotateCw, Skull } from "lucide-react";
import type { ReactNode } from "react";
import { toast } from "sonner";
import type { ProcessInfo } from "@/server/plugins/processes/schemas";
import { ExplainButton } from "../agents/explain-button";
import { WatchButton } from "../alerts/watch-button";
import { useCaller, useMay } from "../api/caller";
import { useClient } from "../api/provider";
import { hasFailed, isAlive, isCurrent } from "@/shared/run-filter";
import { InspectButton } from "../inspector/inspect-button";
import { OpenButton } from "../previews/open-button";
import { ShareButton } from "../sharing/share-button";
import { type Command, useCommands } from "../shell/commands";
import { Button } from "../ui/button";
import { copyText } from "../ui/clipboard";
import { IconButton } from "../ui/icon-button";
import { Tooltip } from "../ui/tooltip";
import { DownloadOutput } from "./download-output";
import { KeepActions } from "./keep-actions";
import { useRunSelection } from "./selection";

export function RunActions({ run }: { run: ProcessInfo }): ReactNode {
  const { tools, urls } = useClient();
  const { select } = useRunSelection();
  const { process_id } = run;
  const may = useMay();
  // A guest's address works only in a browser that has opened the share link.
  const isGuest = useCaller()?.kind === "share";
  const mayStop = isCurrent(run) && may("kill_process");
  const mayRestart = may("restart_process");

  const killing = useMutation(
    tools.kill_process.mutationOptions({
      onSuccess({ success, error_message }) {
        if (!success) toast.error(error_message);
      },
      onError: showError,
    }),
  );
  const restarting = useMutation(
    tools.restart_process.mutationOptions({
      onSuccess({ reused }) {
        if (reused) toast(`“${run.name}” is already running again, so nothing was restarted.`);
      },
      onError: showError,
    }),
  );

  const stop = (): void => killing.mutate({ process_id });
  const kill = (): void => killing.mutate({ process_id, force: true });
  // Given here, the callback is dropped if another run has been opened in the meantime.
  const restart = (): void =>
    restarting.mutate({ process_id }, { onSuccess: (next) => select(next.process_id) });
  const copyLink = (): void => void copyText(location.origin + urls.runPath(process_id), "Link");

  const group = "This run";
  const whileAlive: Command[] = [
    { id: "run.stop", group, label: "Stop", icon: CircleStop, run: stop },
    { id: "run.kill", group, label: "Kill", icon: Skull, run: kill },
  ];
  const restartCommand: Command = {
    id: "run.restart",
    group,
    label: "Restart",
    icon: RotateCw,
    run: restart,
  };
  useCommands([
    ...(mayStop ? whileAlive : []),
    ...(mayRestart ? [restartCommand] : []),
    { id: "run.link", group, label: "Copy link", icon: Link2, run: copyLink },
  ]);

  return (
    <div className="flex shrink-0 flex-wrap items-center gap-1.5 @max-2xl:has-[>button]:w-full">
      {isAlive(run) && <OpenButton processId={process_id} />}
      {mayStop && (
        <>
          <Tooltip label="SIGTERM, then SIGKILL if it does not end">
            <Button icon={CircleStop} disabled={run.stopping} onClick={stop}>
              Stop
            </Button>
          </Tooltip>
          <Tooltip label="SIGKILL at once">
            <Button variant="danger" icon={Skull} onClick={kill}>
              Kill
            </Button>
          </Tooltip>
        </>
      )}
      {isAlive(run) && may("ui_attach") && <InspectButton processId={process_id} />}
      {hasFailed(run) && may("agent_explain_failure") && <ExplainButton processId={process_id} />}
      {mayRestart && (
        <Button icon={RotateCw} disabled={restarting.isPending} onClick={restart}>
          Restart
        </Button>
      )}
      <div className="ml-auto flex">
        {run.status === "RUNNING" && may("alert_watch_run") && <WatchButton processId={process_id} />}
        <KeepActions run={run} />
        <DownloadOutput processId={process_id} />
        {!isGuest && <IconButton icon={Link2} label="Copy link" onClick={copyLink} />}
        <ShareButton label="Share this run" target={{ processId: process_id }} />
      </div>
    </div>
  );
}

function showError(error: { message: string }): void {
  toast.error(error.message);
}
