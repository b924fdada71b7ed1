import { useMutation } from "@tanstack/react-query";
import { Globe } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { PreviewInfo } from "@/server/plugins/previews/schemas";
import { useMay } from "../api/caller";
import { useClient } from "../api/provider";
import { ShareDialog } from "../sharing/share-dialog";
import { PalettePart } from "../shell/in-palette";
import { Button } from "../ui/button";
import { ConfirmDialog } from "../ui/confirm-dialog";

/** An open preview: its address, and the ways to share and close it. */
export function PreviewRow({
  preview,
  onClosed,
}: {
  preview: PreviewInfo;
  onClosed?: () => void;
}): ReactNode {
  const { preview_id, name, url, port, warning } = preview;
  const [dialog, setDialog] = useState<"share" | "close">();
  const dismiss = (): void => setDialog(undefined);
  const closing = useMutation(
    useClient().tools.preview_close.mutationOptions({ onSuccess: () => (onClosed ?? dismiss)() }),
  );
  return (
    <li className="flex items-center gap-2.5 py-1.5 pr-1.5 pl-3">
      <Globe className="size-4 shrink-0 text-muted" />
      <div className="min-w-0 grow">
        <a
          href={url}
          target="_blank"
          rel="noreferrer"
          className="block truncate text-accent underline underline-offset-2"
        >
          {url}
        </a>
        <p className={warning ? "text-xs text-warning" : "text-xs text-muted"}>
          {warning ?? (port ? `Port ${port}` : "No port yet")}
        </p>
      </div>
      <PalettePart name={name}>
        {useMay()("share_create") && (
          <Button variant="ghost" onClick={() => setDialog("share")}>
            Share
          </Button>
        )}
        <Button variant="ghost" onClick={() => setDialog("close")}>
          Close
        </Button>
      </PalettePart>
      {dialog === "share" && (
        <ShareDialog title={`Share ${name}`} target={{ previewId: preview_id }} onClose={dismiss} />
      )}
      {dialog === "close" && (
        <ConfirmDialog
          title={`Close ${name}?`}
          action="Close preview"
          mutation={closing}
          onConfirm={() => closing.mutate({ preview_id })}
          onClose={dismiss}
        >
          Its connections are cut and its share links end. The app runs on.
        </ConfirmDialog>
      )}
    </li>
  );
}
