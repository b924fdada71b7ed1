import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { ALERT_TYPES } from "../../alerts/looks";
import { currentSubscription, deviceLabel, subscribe } from "../../alerts/push";
import type { ToolOutputs } from "../../api/client";
import { useClient } from "../../api/provider";
import { Field, Input } from "../../ui/field";
import { ReceiverDialog } from "./receiver-dialog";

export type Device = ToolOutputs["alert_list_devices"]["devices"][number];

export function DeviceDialog({ editing, onClose }: { editing?: Device; onClose: () => void }): ReactNode {
  const { tools } = useClient();
  const [label, setLabel] = useState(editing?.label ?? deviceLabel);
  const prepare = useMutation(tools.alert_prepare_push.mutationOptions());
  const store = useMutation(tools.alert_save_device.mutationOptions());
  const save = useMutation({
    async mutationFn(events: Device["events"]) {
      const serverKey = async (): Promise<string> => (await prepare.mutateAsync({})).public_key;
      const subscription = (editing && (await currentSubscription())) ?? (await subscribe(serverKey));
      await store.mutateAsync({ ...subscription, label, events });
    },
    onSuccess: onClose,
  });

  return (
    <ReceiverDialog
      title={editing ? "Edit this device" : "Add this device"}
      usualEvents={ALERT_TYPES}
      storedEvents={editing?.events}
      mutation={save}
      onSave={save.mutate}
      onClose={onClose}
    >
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
    </ReceiverDialog>
  );
}
