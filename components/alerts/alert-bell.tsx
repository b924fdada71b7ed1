import { useQuery } from "@tanstack/react-query";
import { clsx } from "clsx";
import { Bell, BellOff } from "lucide-react";
import { Popover } from "radix-ui";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import type { AlertInfo } from "@/server/plugins/alerts/schemas";
import { useMay } from "../api/caller";
import { useFrontClient } from "../api/provider";
import { useCommands } from "../shell/commands";
import { NotInPalette } from "../shell/in-palette";
import { Link } from "../shell/navigation";
import { FormError } from "../ui/field";
import { Switch } from "../ui/switch";
import { RelativeTime } from "../ui/time";
import { ALERT_LOOKS } from "./looks";
import { setNotifications, useNotificationsAreOn } from "./notification-setting";
import { useNotifications } from "./use-notifications";
import { useUnseen } from "./use-unseen";

/** The latest alerts. On a hub they are those of every box, whichever is chosen. */
export function AlertBell(): ReactNode {
  return useMay("front")("alert_list") && <BellWithList />;
}

function BellWithList(): ReactNode {
  const { tools, cache, urls } = useFrontClient();
  const { data, error } = useQuery(tools.alert_list.queryOptions({}), cache);
  const [isOpen, setOpen] = useState(false);
  const unseen = useUnseen(data?.alerts ?? [], isOpen);
  useNotifications(data?.alerts);

  const notifies = useNotificationsAreOn();
  const toggle = (): void =>
    void setNotifications(!notifies).catch(({ message }: Error) => toast.error(message));
  useCommands([
    {
      id: "alerts.show",
      group: "Actions",
      label: "Show recent alerts",
      icon: Bell,
      run: () => setOpen(true),
    },
    {
      id: "notifications.toggle",
      group: "Actions",
      label: notifies ? "Stop notifying me of alerts" : "Notify me of alerts",
      icon: notifies ? BellOff : Bell,
      run: toggle,
    },
  ]);
  const close = (): void => setOpen(false);

  return (
    <Popover.Root open={isOpen} onOpenChange={setOpen}>
      <Popover.Trigger
        aria-label={unseen > 0 ? `Alerts, ${unseen} new` : "Alerts"}
        title="Alerts"
        className={clsx(
          "-mx-2 flex h-full shrink-0 cursor-pointer items-center gap-1 px-2 hover:bg-hover",
          unseen > 0 ? "font-medium text-accent" : "hover:text-ink",
        )}
      >
        <Bell className="size-3" />
        {unseen > 0 && <span className="tabular-nums">{unseen > 9 ? "9+" : unseen}</span>}
      </Popover.Trigger>
      <Popover.Portal>
        <Popover.Content
          aria-label="Alerts"
          side="top"
          align="end"
          sideOffset={6}
          collisionPadding={8}
          className="z-40 flex max-h-[min(30rem,var(--radix-popper-available-height))] w-[min(26rem,100vw-1rem)] flex-col overflow-hidden rounded-xl border border-line-strong bg-raised shadow-2xl outline-none"
        >
          <NotInPalette>
            <div className="flex shrink-0 items-center border-b px-3 py-2">
              <h2 className="mr-auto font-medium">Alerts</h2>
              <Link
                href={urls.settingsPath("alerts")}
                onClick={close}
                className="text-xs text-accent underline underline-offset-2"
              >
                Get them on your phone
              </Link>
            </div>
            {error && <FormError>{error.message}</FormError>}
            {data && <AlertList alerts={data.alerts} onOpen={close} />}
            <div className="flex shrink-0 items-center justify-between gap-3 border-t px-3 py-2.5 text-xs">
              Notify me while a tab is open
              <Switch label="Notify me while a tab is open" checked={notifies} onChange={toggle} />
            </div>
          </NotInPalette>
        </Popover.Content>
      </Popover.Portal>
    </Popover.Root>
  );
}

function AlertList({ alerts, onOpen }: { alerts: AlertInfo[]; onOpen: () => void }): ReactNode {
  if (alerts.length === 0)
    return (
      <p className="px-3 py-6 text-center text-muted">Nothing yet. Crashes and requests will show here.</p>
    );
  return (
    <ul aria-label="Recent alerts" className="min-h-0 divide-y overflow-y-auto">
      {alerts.map(({ alert_id, type, title, time, path }) => {
        const { icon: Icon, tone } = ALERT_LOOKS[type];
        return (
          <li key={alert_id}>
            <Link
              href={path}
              onClick={onOpen}
              className="flex gap-2 px-3 py-2 -outline-offset-2 hover:bg-hover"
            >
              <Icon className={clsx("mt-0.75 size-3.5 shrink-0", tone)} />
              <span className="min-w-0 grow wrap-anywhere">{title}</span>{" "}
              <span className="mt-0.5 shrink-0 text-xs text-muted">
                <RelativeTime time={time} />
              </span>
            </Link>
          </li>
        );
      })}
    </ul>
  );
}
