import { useMutation } from "@tanstack/react-query";
import { Pencil, RotateCw, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { useClient } from "../api/provider";
import { InPalette, PalettePart } from "../shell/in-palette";
import { ConfirmDialog } from "../ui/confirm-dialog";
import { IconButton } from "../ui/icon-button";
import { type Mount, transportOf, TRANSPORTS } from "./mount-draft";
import { ProviderRow, type ProviderStatus } from "./provider-row";

const STATUSES: Record<Mount["state"], ProviderStatus> = {
  connecting: { label: "Connecting", look: "waiting" },
  connected: { label: "Connected", look: "working" },
  failed: { label: "Failed", look: "broken" },
  disabled: { label: "Disabled", look: "off" },
};

export function MountRow({ mount, onEdit }: { mount: Mount; onEdit: () => void }): ReactNode {
  const { tools } = useClient();
  const { name, state } = mount;
  const [removing, setRemoving] = useState(false);
  const onError = (error: { message: string }): void => void toast.error(error.message);
  const setEnabled = useMutation(tools.mount_set_enabled.mutationOptions({ onError }));
  const reconnect = useMutation(tools.mount_reconnect.mutationOptions({ onError }));

  return (
    <ProviderRow
      name={name}
      pluginId={mount.plugin_id}
      status={STATUSES[state]}
      facts={[TRANSPORTS[transportOf(mount)], mount.server]}
      toolCount={mount.tools.length}
      problem={mount.problem}
      onEnabledChange={(enabled) => setEnabled.mutate({ name, enabled })}
      actions={
        <>
          <IconButton
            icon={RotateCw}
            label={`Reconnect ${name}`}
            disabled={state === "disabled"}
            onClick={() => reconnect.mutate({ name })}
          />
          <IconButton icon={Pencil} label={`Edit ${name}`} onClick={onEdit} />
          <IconButton icon={Trash2} label={`Remove ${name}`} onClick={() => setRemoving(true)} />
        </>
      }
    >
      <p className="line-clamp-3 font-mono text-xs wrap-anywhere text-muted">
        {mount.url ?? `${mount.command ?? ""} ${mount.args}`}
      </p>
      {mount.stderr && (
        <PalettePart name={name}>
          <details open={state === "failed"} className="text-xs">
            <InPalette>
              <summary className="w-fit cursor-pointer rounded text-muted hover:text-ink">stderr</summary>
            </InPalette>
            {/* A reversed column starts scrolled to its end, and stays there as more arrives. */}
            <section
              aria-label={`stderr of ${name}`}
              tabIndex={0}
              className="mt-1.5 flex max-h-48 flex-col-reverse overflow-y-auto rounded-md border bg-panel"
            >
              <pre className="p-2.5 font-mono leading-5 wrap-anywhere whitespace-pre-wrap">
                {mount.stderr}
              </pre>
            </section>
          </details>
        </PalettePart>
      )}
      {removing && <RemoveDialog name={name} onClose={() => setRemoving(false)} />}
    </ProviderRow>
  );
}

function RemoveDialog({ name, onClose }: { name: string; onClose: () => void }): ReactNode {
  const { tools } = useClient();
  const remove = useMutation(tools.mount_remove.mutationOptions({ onSuccess: onClose }));
  return (
    <ConfirmDialog
      title={`Remove “${name}”?`}
      action="Remove server"
      mutation={remove}
      onConfirm={() => remove.mutate({ name })}
      onClose={onClose}
    >
      Its tools go, and its settings and stored secrets are deleted from config.yaml. To keep them, switch it
      off instead.
    </ConfirmDialog>
  );
}
