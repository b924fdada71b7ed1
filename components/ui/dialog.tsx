import { X } from "lucide-react";
import { Dialog as Radix } from "radix-ui";
import { type ReactNode, useState } from "react";
import { PaletteLayer } from "../shell/in-palette";
import { Button } from "./button";

interface DialogProps {
  title: string;
  /** Leaves the title bar to screen readers. */
  bare?: boolean;
  onClose: () => void;
  children: ReactNode;
}

/** A modal that is open for as long as it is mounted. */
export function Dialog({ title, bare = false, onClose, children }: DialogProps): ReactNode {
  const [opener] = useState(() => document.activeElement);

  const restoreFocus = (event: Event): void => {
    event.preventDefault();
    // What was chosen in the dialog may have put the focus somewhere on purpose.
    if (document.activeElement === document.body && opener instanceof HTMLElement) opener.focus();
  };

  return (
    <Radix.Root open onOpenChange={onClose}>
      <Radix.Portal>
        {/* The second half of a double click may land here, and must not close what the first has shown. */}
        <Radix.Overlay
          className="fixed inset-0 z-40 bg-scrim"
          onClick={({ detail }) => detail < 2 && onClose()}
        />
        <Radix.Content
          aria-describedby={undefined}
          onCloseAutoFocus={restoreFocus}
          onPointerDownOutside={(event) => event.preventDefault()}
          className="fixed inset-x-3 top-3 z-40 mx-auto max-h-[calc(100dvh-1.5rem)] max-w-xl overflow-y-auto rounded-xl border border-line-strong bg-raised shadow-2xl outline-none sm:top-[12dvh] sm:max-h-[84dvh]"
        >
          <Radix.Title
            className={bare ? "sr-only" : "px-4 pt-3.5 pr-12 text-[15px] font-semibold wrap-anywhere"}
          >
            {title}
          </Radix.Title>
          <PaletteLayer>
            {children}
            {!bare && (
              <Button
                variant="icon"
                icon={X}
                aria-label="Close"
                onClick={onClose}
                className="absolute top-2.5 right-2.5"
              />
            )}
          </PaletteLayer>
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}

export function DialogFooter({ children }: { children: ReactNode }): ReactNode {
  return <div className="flex items-center justify-end gap-2 border-t px-4 py-3">{children}</div>;
}
