import { useMutation } from "@tanstack/react-query";
import { Pin, PinOff, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import type { ProcessInfo } from "@/server/plugins/processes/schemas";
import { useMay } from "../api/caller";
import { useClient } from "../api/provider";
import { isCurrent } from "@/shared/run-filter";
import { type Command, useCommands } from "../shell/commands";
import { ConfirmDialog } from "../ui/confirm-dialog";
import { IconButton } from "../ui/icon-button";
import { useRunSelection } from "./selection";

/** Pin a run, or remove it. */
export function KeepActions({ run }: { run: ProcessInfo }): ReactNode {
  const { tools } = useClient();
  const { select } = useRunSelection();
  const may = useMay();
  const [confirming, setConfirming] = useState(false);
  const { process_id, pinned } = run;
  const pinning = useMutation(
    tools.pin_process.mutationOptions({ onError: ({ message }) => toast.error(message) }),
  );

  const group = "This run";
  const commands: Command[] = [];
  if (may("pin_process")) {
    commands.push({
      id: "run.pin",
      group,
      label: pinned ? "Unpin this run" : "Pin this run",
      icon: pinned ? PinOff : Pin,
      run: () => pinning.mutate({ process_id, pinned: !pinned }),
    });
  }
  if (may("remove_process") && !isCurrent(run) && !pinned) {
    commands.push({
      id: "run.remove",
      group,
      label: "Remove this run",
      icon: Trash2,
      run: () => setConfirming(true),
    });
  }
  useCommands(commands);

  const removing = useMutation(
    tools.remove_process.mutationOptions({ onSuccess: () => select(null, "replace") }),
  );

  return (
    <>
      {commands.map((command) => (
        <IconButton key={command.id} icon={command.icon} label={command.label} onClick={command.run} />
      ))}
      {confirming && (
        <ConfirmDialog
          title="Remove this run?"
          action="Remove"
          mutation={removing}
          onConfirm={() => removing.mutate({ process_id })}
          onClose={() => setConfirming(false)}
        >
          Its output and metrics are deleted for everyone, and cannot be brought back.
        </ConfirmDialog>
      )}
    </>
  );
}
