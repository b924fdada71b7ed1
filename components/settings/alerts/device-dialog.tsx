import { useMutation } from "@tanstack/react-query";
import { type ReactNode, type SubmitEvent, useState } from "react";
import { ALERT_TYPES } from "../../alerts/looks";
import { currentSubscription, deviceLabel, subscribe } from "../../alerts/push";
import type { ToolOutputs } from "../../api/client";
import { useClient } from "../../api/provider";
import { Button } from "../../ui/button";
import { Dialog, DialogFooter } from "../../ui/dialog";
import { Field, FormError, Input } from "../../ui/field";
import { EventChoice, unlessUsual } from "./event-choice";

export type Device = ToolOutputs["alert_list_devices"]["devices"][number];

export function DeviceDialog({ editing, onClose }: { editing?: Device; onClose: () => void }): ReactNode {
  const { tools } = useClient();
  const [label, setLabel] = useState(editing?.label ?? deviceLabel);
  const [events, setEvents] = useState(editing?.events ?? ALERT_TYPES);
  const prepare = useMutation(tools.alert_prepare_push.mutationOptions());
  const store = useMutation(tools.alert_save_device.mutationOptions());
  const save = useMutation({
    async mutationFn() {
      const serverKey = async (): Promise<string> => (await prepare.mutateAsync({})).public_key;
      const subscription = (editing && (await currentSubscription())) ?? (await subscribe(serverKey));
      await store.mutateAsync({ ...subscription, label, events: unlessUsual(events, ALERT_TYPES) });
    },
    onSuccess: onClose,
  });
  const submit = (event: SubmitEvent): void => {
    event.preventDefault();
    save.mutate();
  };

  return (
    <Dialog title={editing ? "Edit this device" : "Add this device"} onClose={onClose}>
      <form onSubmit={submit}>
        <div className="flex flex-col gap-3 p-4">
          <Field label="Name">
            {(control) => (
              <Input
                {...control}
                required
                maxLength={100}
                value={label}
                onChange={({ target }) => setLabel(target.value)}
              />
            )}
          </Field>
          <EventChoice chosen={events} onChange={setEvents} />
          {save.error && <FormError>{save.error.message}</FormError>}
        </div>
        <DialogFooter>
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" variant="primary" disabled={save.isPending || events.length === 0}>
            Save
          </Button>
        </DialogFooter>
      </form>
    </Dialog>
  );
}
