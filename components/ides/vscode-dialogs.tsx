import { useMutation } from "@tanstack/react-query";
import { LoaderCircle, Unplug } from "lucide-react";
import { type ReactNode, useEffect, useEffectEvent, useState } from "react";
import type { RunningIdeInfo } from "@/server/plugins/ides/schemas";
import { useMay } from "../api/caller";
import { useClient } from "../api/provider";
import { Button } from "../ui/button";
import { ConfirmDialog } from "../ui/confirm-dialog";
import { Dialog, DialogFooter } from "../ui/dialog";
import { attachOptions, useDetachIde, useRunningIdes } from "./use-running-ides";

const WAITING_LOOK_MS = 1000;

interface AttachDialogProps {
  ide: RunningIdeInfo;
  onWindow: (ideId: string) => void;
  onClose: () => void;
}

/** Says what attaching changes, attaches, and then waits until there is a window to show. */
export function AttachDialog({ ide: chosen, onWindow, onClose }: AttachDialogProps): ReactNode {
  const attach = useMutation(attachOptions(useClient()));
  const [isDetaching, setDetaching] = useState(false);
  const mayDetach = useMay()("ide_detach");
  const { data } = useRunningIdes(WAITING_LOOK_MS);
  const ide = data ? data.ides.find(({ pid }) => pid === chosen.pid) : chosen;

  const windowId = ide?.windows?.[0]?.ide_id;
  const show = useEffectEvent((ideId: string) => {
    onClose();
    onWindow(ideId);
  });
  useEffect(() => void (windowId && show(windowId)), [windowId]);

  if (isDetaching)
    return (
      <DetachDialog target={{ pid: chosen.pid }} name={chosen.name} onDetached={onClose} onClose={onClose} />
    );
  if (ide && (!ide.attached || attach.isPending)) {
    return (
      <ConfirmDialog
        title={`Attach to ${ide.name}?`}
        action={attach.isPending ? "Attaching…" : "Attach"}
        variant="primary"
        mutation={attach}
        onConfirm={() => attach.mutate({ pid: ide.pid })}
        onClose={onClose}
      >
        <span className="wrap-anywhere">{ide.attach_note}</span>
      </ConfirmDialog>
    );
  }
  return (
    <Dialog title={ide ? `Open a window of ${ide.name}` : `${chosen.name} has ended`} onClose={onClose}>
      <div className="flex flex-col gap-3 px-4 pt-2 pb-4 text-muted">
        <p>
          {ide
            ? "It is attached, and no window is connected. Open one as you usually do, or reload one that is open."
            : "Start it again, and it will be in the list of running IDEs."}
        </p>
        {ide && (
          <p role="status" className="flex items-center gap-2">
            <LoaderCircle className="size-3.5 motion-safe:animate-spin" />
            Waiting for a window. It will be shown here.
          </p>
        )}
      </div>
      <DialogFooter>
        {ide && mayDetach && (
          <Button icon={Unplug} onClick={() => setDetaching(true)}>
            Detach
          </Button>
        )}
        <Button onClick={onClose}>Not now</Button>
      </DialogFooter>
    </Dialog>
  );
}

interface DetachDialogProps {
  target: { pid: number } | { ide_id: string };
  /** The product's. */
  name: string;
  onDetached: () => void;
  onClose: () => void;
}

export function DetachDialog({ target, name, onDetached, onClose }: DetachDialogProps): ReactNode {
  const detach = useDetachIde(onDetached);
  return (
    <ConfirmDialog
      title={`Detach from ${name}?`}
      action="Detach"
      // A failure is shown in a toast.
      mutation={{ isPending: detach.isPending, error: null }}
      onConfirm={() => detach.mutate(target)}
      onClose={onClose}
    >
      This removes Porthole’s companion extension, so all of its windows are detached, for everyone. The
      editor keeps running.
    </ConfirmDialog>
  );
}
