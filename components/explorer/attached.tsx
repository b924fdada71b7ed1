import { ScanSearch, Unplug } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { IdeInfo } from "@/server/plugins/explorer/schemas";
import { useMay } from "../api/caller";
import { useClient } from "../api/provider";
import { Health } from "../ides/health";
import { useDetachIde } from "../ides/use-running-ides";
import { DetachDialog } from "../ides/vscode-dialogs";
import { useNavigate } from "../shell/navigation";
import { Button } from "../ui/button";
import type { Outline } from "./outline";
import { OWN_IDE, TargetLink, toIde, usePlace } from "./place";

/** What can be done with a running IDE, beyond exploring it. */
export function AttachedActions({ ide }: { ide: IdeInfo }): ReactNode {
  const { urls } = useClient();
  const { go } = usePlace();
  const navigate = useNavigate();
  const [isAsking, setAsking] = useState(false);
  const leave = (): void => go(toIde(OWN_IDE));
  const detach = useDetachIde(leave);
  const { ide_id, window } = ide;
  if (!useMay()("ide_detach")) return null;
  return (
    <div className="flex gap-1.5 sm:ml-auto">
      {!window && (
        <Button icon={ScanSearch} onClick={() => navigate(urls.inspectorPath({ page: ide_id }))}>
          Inspect
        </Button>
      )}
      <Button icon={Unplug} onClick={() => (window ? setAsking(true) : detach.mutate({ ide_id }))}>
        Detach
      </Button>
      {window && isAsking && (
        <DetachDialog
          target={{ ide_id }}
          name={window.product}
          onDetached={leave}
          onClose={() => setAsking(false)}
        />
      )}
    </div>
  );
}

/** It does not wait for the outline, which a frozen IDE may be slow to give. */
export function AttachedHealth({ ide, outline }: { ide: IdeInfo; outline?: Outline }): ReactNode {
  const pluginName = (plugin: string): ReactNode =>
    outline?.plugins.has(plugin) ? <TargetLink to={{ plugin }}>{plugin}</TargetLink> : plugin;
  return <Health ideId={ide.ide_id} kind={ide.kind} pluginName={pluginName} />;
}
