import { useMutation, useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useCaller } from "../api/caller";
import { useClient } from "../api/provider";
import { PlainButton } from "../ui/button";
import { ConfirmDialog } from "../ui/confirm-dialog";
import { Dialog } from "../ui/dialog";
import { revealBidi } from "../ui/reveal";
import { SMALL_LINK } from "./open-link";
import { PreviewRow } from "./preview-row";

/** For a port that no run holds: an admin may add it, and then any operator may open it. */
export function AddPort({
  port,
  program = "another user's program",
}: {
  port: number;
  program?: string;
}): ReactNode {
  const { tools } = useClient();
  const [isAsking, setIsAsking] = useState(false);
  const dismiss = (): void => setIsAsking(false);
  const { data } = useQuery(tools.preview_list.queryOptions({ limit: 1000 }));
  const added = data?.previews.find((preview) => preview.port === port && !preview.process_id);
  const adding = useMutation(tools.preview_open.mutationOptions());
  if (useCaller()?.role !== "admin" && !added) return null;

  const verb = added ? "Added" : "Add";
  return (
    <>
      <PlainButton
        aria-label={`${verb} port ${port}`}
        onClick={() => setIsAsking(true)}
        className={SMALL_LINK}
      >
        {verb}…
      </PlainButton>
      {isAsking && added && (
        <Dialog title={`Port ${port}`} onClose={dismiss}>
          <ul className="m-4 mt-2 rounded-lg border">
            <PreviewRow preview={added} onClosed={dismiss} />
          </ul>
        </Dialog>
      )}
      {isAsking && !added && (
        <ConfirmDialog
          title={`Add port ${port}?`}
          action="Add port"
          mutation={adding}
          onConfirm={() => adding.mutate({ port })}
          onClose={dismiss}
        >
          Operators can then open, share and forward it, for as long as {revealBidi(program)} has it.
        </ConfirmDialog>
      )}
    </>
  );
}
