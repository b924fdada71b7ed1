import { type ReactNode, useState } from "react";
import type { RunningIdeInfo } from "@/server/plugins/ides/schemas";
import { firstViewOf, useAttachIde } from "./use-running-ides";
import { AttachDialog } from "./vscode-dialogs";

/** Leads from a running program that has no `ide_id` yet to one. The caller renders `dialog`. */
export function useOpenIde(show: (ideId: string, view: ReturnType<typeof firstViewOf>) => void): {
  open: (ide: RunningIdeInfo) => void;
  dialog: ReactNode;
} {
  const [chosen, setChosen] = useState<RunningIdeInfo>();
  const attach = useAttachIde(({ ide_id }, ide) => ide_id && show(ide_id, firstViewOf(ide)));
  return {
    open: (ide) => (ide.attach_note ? setChosen(ide) : attach(ide)),
    dialog: chosen && (
      <AttachDialog
        ide={chosen}
        onWindow={(ideId) => show(ideId, firstViewOf(chosen))}
        onClose={() => setChosen(undefined)}
      />
    ),
  };
}
