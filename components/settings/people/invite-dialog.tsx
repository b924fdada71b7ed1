import type { ReactNode } from "react";
import { Button } from "../../ui/button";
import { Dialog, DialogFooter } from "../../ui/dialog";
import { LinkToSend } from "../../ui/shown-once";

export interface NewInvite {
  name: string;
  url: string;
}

export function InviteDialog({
  invite: { name, url },
  onClose,
}: {
  invite: NewInvite;
  onClose: () => void;
}): ReactNode {
  return (
    <Dialog title={`Send this link to ${name}`} onClose={onClose}>
      <div className="flex flex-col gap-3 px-4 pt-2 pb-4">
        <p className="text-muted">
          Whoever opens it sets the password, so send it privately. It works once, within a week, and replaces
          any earlier invite.
        </p>
        <LinkToSend label="Invite link" url={url} />
      </div>
      <DialogFooter>
        <Button onClick={onClose}>Done</Button>
      </DialogFooter>
    </Dialog>
  );
}
