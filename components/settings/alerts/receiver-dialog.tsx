import { type ReactNode, type SubmitEvent, useState } from "react";
import type { AlertType } from "@/server/plugins/alerts/schemas";
import { ALERT_LOOKS, ALERT_TYPES } from "../../alerts/looks";
import { Button } from "../../ui/button";
import { Dialog, DialogFooter } from "../../ui/dialog";
import { FormError } from "../../ui/field";

interface ReceiverDialogProps {
  title: string;
  /** What a receiver gets if it names no events. */
  usualEvents: AlertType[];
  storedEvents?: AlertType[];
  mutation: { isPending: boolean; error: { message: string } | null };
  /** The usual choice is given as none, so that it gains the events of later releases. */
  onSave: (events: AlertType[] | undefined) => void;
  onClose: () => void;
  /** The fields above the choice of events. */
  children: ReactNode;
}

/** The form of a webhook or a device. */
export function ReceiverDialog({
  title,
  usualEvents,
  storedEvents,
  mutation,
  onSave,
  onClose,
  children,
}: ReceiverDialogProps): ReactNode {
  const [chosen, setChosen] = useState(storedEvents ?? usualEvents);
  const choose = (type: AlertType, isOn: boolean): void =>
    setChosen(ALERT_TYPES.filter((one) => (one === type ? isOn : chosen.includes(one))));
  const submit = (event: SubmitEvent): void => {
    event.preventDefault();
    onSave(chosen.join() === usualEvents.join() ? undefined : chosen);
  };

  return (
    <Dialog title={title} onClose={onClose}>
      <form onSubmit={submit}>
        <div className="flex flex-col gap-3 p-4">
          {children}
          <fieldset className="grid gap-x-4 text-xs min-[24rem]:grid-cols-2">
            <legend className="mb-1 font-medium">Events</legend>
            {ALERT_TYPES.map((type) => (
              <label key={type} className="flex min-h-6 items-center gap-2 pointer-coarse:min-h-8">
                <input
                  type="checkbox"
                  checked={chosen.includes(type)}
                  onChange={({ target }) => choose(type, target.checked)}
                />
                {ALERT_LOOKS[type].label}
              </label>
            ))}
          </fieldset>
          {mutation.error && <FormError>{mutation.error.message}</FormError>}
        </div>
        <DialogFooter>
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" variant="primary" disabled={mutation.isPending || chosen.length === 0}>
            Save
          </Button>
        </DialogFooter>
      </form>
    </Dialog>
  );
}
