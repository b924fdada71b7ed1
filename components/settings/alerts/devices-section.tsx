import { useMutation, useQuery } from "@tanstack/react-query";
import { BellRing, Smartphone } from "lucide-react";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { currentSubscription, pushObstacle } from "../../alerts/push";
import { useClient } from "../../api/provider";
import { Button } from "../../ui/button";
import { FormWarning } from "../../ui/field";
import { Section } from "../../ui/section";
import { EmptyState, ErrorState, LoadingState } from "../../ui/states";
import { type Device, DeviceDialog } from "./device-dialog";
import { ReceiverRow, TELL_OF_TEST } from "./receiver-row";

export function DevicesSection(): ReactNode {
  const { tools } = useClient();
  const { data, error, refetch } = useQuery(tools.alert_list_devices.queryOptions({}));
  const subscription = useQuery({ queryKey: ["push subscription"], queryFn: currentSubscription });
  const [isEditing, setEditing] = useState(false);

  if (!data && error)
    return <ErrorState title="Your devices could not be listed" error={error} onRetry={refetch} />;
  if (!data || subscription.isPending) return <LoadingState label="Loading your devices…" />;
  const own = data.devices.find(({ public_key }) => public_key === subscription.data?.keys.p256dh);
  const obstacle = pushObstacle();
  const edit = (): void => setEditing(true);
  const close = (): void => {
    setEditing(false);
    void subscription.refetch();
  };

  return (
    <Section
      title="Your devices"
      description="Get your alerts with no tab open. On a phone, install Porthole from the browser's menu, and add the device there."
      actions={
        !own && (
          <Button variant="primary" icon={BellRing} disabled={obstacle !== undefined} onClick={edit}>
            Add this device
          </Button>
        )
      }
    >
      {obstacle && <FormWarning>{obstacle}</FormWarning>}
      {data.devices.length === 0 ? (
        <div className="rounded-lg border">
          <EmptyState
            icon={Smartphone}
            title="No devices yet"
            description="A device gets pushes for as long as it is signed in."
          />
        </div>
      ) : (
        <ul aria-label="Your devices" className="divide-y rounded-lg border">
          {data.devices.map((device) => (
            <DeviceRow key={device.device_id} device={device} onEdit={device === own ? edit : undefined} />
          ))}
        </ul>
      )}
      {isEditing && <DeviceDialog editing={own} onClose={close} />}
    </Section>
  );
}

/** Only the device itself can be edited, since a change takes its subscription. */
function DeviceRow({ device, onEdit }: { device: Device; onEdit?: () => void }): ReactNode {
  const { tools } = useClient();
  const test = useMutation(tools.alert_test_device.mutationOptions(TELL_OF_TEST));
  const remove = useMutation(
    tools.alert_remove_device.mutationOptions({ onError: ({ message }) => toast.error(message) }),
  );
  const { device_id } = device;
  return (
    <ReceiverRow
      name={device.label}
      kind={onEdit && "This device"}
      receiver={device}
      isTesting={test.isPending}
      onTest={() => test.mutate({ device_id })}
      onEdit={onEdit}
      onRemove={() => remove.mutate({ device_id })}
    />
  );
}
