import type { ReactNode } from "react";
import { Button } from "./button";
import { Dialog, DialogFooter } from "./dialog";
import { FormError } from "./field";

interface ConfirmDialogProps {
  title: string;
  /** The text of the button that does it. */
  action: string;
  variant?: "danger" | "primary";
  mutation: { isPending: boolean; error: { message: string } | null };
  onConfirm: () => void;
  onClose: () => void;
  /** What will follow. */
  children: ReactNode;
}

/** Asks before something that cannot be undone, or that is not quite what was asked for. */
export function ConfirmDialog({
  title,
  action,
  variant = "danger",
  mutation,
  onConfirm,
  onClose,
  children,
}: ConfirmDialogProps): ReactNode {
  return (
    <Dialog title={title} onClose={onClose}>
      <div className="flex flex-col gap-3 px-4 pt-2 pb-4">
        <p className="text-muted">{children}</p>
        {mutation.error && <FormError>{mutation.error.message}</FormError>}
      </div>
      <DialogFooter>
        <Button onClick={onClose}>Cancel</Button>
        <Button variant={variant} disabled={mutation.isPending} onClick={onConfirm}>
          {action}
        </Button>
      </DialogFooter>
    </Dialog>
  );
}
