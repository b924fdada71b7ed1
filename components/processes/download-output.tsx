import { useMutation } from "@tanstack/react-query";
import { Download } from "lucide-react";
import { type ReactNode, useRef, useState } from "react";
import { useClient } from "../api/provider";
import { reach } from "../api/reach";
import { download } from "../api/session";
import { useCommands } from "../shell/commands";
import { buttonClass } from "../ui/button-class";
import { ConfirmDialog } from "../ui/confirm-dialog";
import { DownloadLink } from "../ui/download-link";
import { formatBytes } from "../ui/format";
import { Tooltip } from "../ui/tooltip";

const LABEL = "Download output";

/** Downloads a run's output, and asks first if the file would not be all of it. */
export function DownloadOutput({ processId }: { processId: string }): ReactNode {
  const address = useClient().urls.download(processId);
  const link = useRef<HTMLAnchorElement>(null);
  const [missingBytes, setMissingBytes] = useState(0);
  const close = (): void => setMissingBytes(0);
  const downloadingRest = useMutation({ mutationFn: () => download(address), onSuccess: close });
  useCommands([
    { id: "run.download", group: "This run", label: LABEL, icon: Download, run: () => link.current?.click() },
  ]);

  const downloadIfWhole = async (): Promise<void> => {
    const { ok, status, headers } = await reach(address, { method: "HEAD" });
    if (!ok) throw new Error(`The output cannot be downloaded: the server answered with status ${status}.`);
    const dropped = Number(headers.get("x-porthole-dropped-bytes"));
    if (dropped > 0) setMissingBytes(dropped);
    else await download(address);
  };

  return (
    <>
      <Tooltip label={LABEL}>
        <DownloadLink
          ref={link}
          href={address}
          onDownload={downloadIfWhole}
          aria-label={LABEL}
          className={buttonClass("icon")}
        >
          <Download />
        </DownloadLink>
      </Tooltip>
      {missingBytes > 0 && (
        <ConfirmDialog
          title="Part of this output is no longer kept"
          action="Download the rest"
          variant="primary"
          mutation={downloadingRest}
          onConfirm={() => downloadingRest.mutate()}
          onClose={close}
        >
          {formatBytes(missingBytes)} of what this run printed will be missing from the file. Retention drops
          the oldest output first, and output that could not be recorded leaves a gap.
        </ConfirmDialog>
      )}
    </>
  );
}
