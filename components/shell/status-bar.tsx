import { useMutation, useQuery } from "@tanstack/react-query";
import { clsx } from "clsx";
import { CircleDashed, LogOut, ServerOff, Unplug, UserRound, Wifi } from "lucide-react";
import type { ReactNode } from "react";
import { toast } from "sonner";
import { AlertBell } from "../alerts/alert-bell";
import { useCaller } from "../api/caller";
import { HOST_NOW } from "../api/metrics-cache";
import { useClient, useConnection, useFrontConnection } from "../api/provider";
import { signOut } from "../api/session";
import { ApprovalTray } from "../approvals/approval-tray";
import { HostPicker } from "../hosts/host-picker";
import { useIsHostOffline } from "../hosts/use-hosts";
import { capacityOf } from "../monitor/capacity";
import { formatBytes } from "../ui/format";
import { useCommands } from "./commands";
import { Link } from "./navigation";

const CONNECTION_LOOKS = {
  connecting: { label: "Connecting…", icon: CircleDashed, tone: "text-muted" },
  connected: { label: "Connected", icon: Wifi, tone: "text-success" },
  reconnecting: { label: "Reconnecting…", icon: Unplug, tone: "text-warning" },
  offline: { label: "Box offline", icon: ServerOff, tone: "text-warning" },
};

const ITEM = "flex items-center gap-1.5 [&>svg]:size-3 [&>svg]:shrink-0";

export function StatusBar(): ReactNode {
  const { urls } = useClient();
  const connection = useShownConnection();
  const user = useCaller();
  const leave = useMutation({ mutationFn: signOut, onError: (error) => toast.error(error.message) });
  useCommands([
    { id: "sign-out", group: "Account", label: "Sign out", icon: LogOut, run: () => leave.mutate() },
  ]);
  const { label, icon: Icon, tone } = CONNECTION_LOOKS[connection];

  return (
    <footer className="group flex h-6.5 shrink-0 items-center gap-4 border-t bg-frame pl-3 text-xs whitespace-nowrap text-muted max-sm:gap-3">
      <span className={ITEM}>
        <Icon className={tone} />
        <span className={clsx(connection === "connected" && "max-sm:sr-only")}>{label}</span>
      </span>
      <HostPicker className={ITEM} />
      <span className="-mx-2 grow" />
      <ApprovalTray />
      {connection === "connected" && <Load />}
      <AlertBell />
      {user && (
        <Link
          href={urls.settingsPath("account")}
          title="Your account"
          className={clsx(ITEM, "-mx-2 h-full min-w-7 px-2 hover:bg-hover hover:text-ink")}
        >
          <UserRound />
          <span className="max-w-40 truncate max-sm:sr-only">{user.name}</span>
          <span className="max-sm:sr-only">· {user.role}</span>
        </Link>
      )}
      <button
        type="button"
        onClick={() => leave.mutate()}
        className={clsx(ITEM, "-ml-2 h-full cursor-pointer px-3 hover:bg-hover hover:text-ink")}
      >
        <LogOut />
        <span className="max-sm:sr-only">Sign out</span>
      </button>
    </footer>
  );
}

/** What the hub has said of a box counts only while the hub itself is heard. */
function useShownConnection(): keyof typeof CONNECTION_LOOKS {
  const [connection, toFront, isOffline] = [useConnection(), useFrontConnection(), useIsHostOffline()];
  if (toFront === "reconnecting") return toFront;
  return isOffline ? "offline" : connection;
}

function Load(): ReactNode {
  const { tools } = useClient();
  const { data: metrics } = useQuery(tools.host_get_metrics.queryOptions(HOST_NOW));
  if (!metrics) return null;
  const { cpu_percent, memory_used_bytes: used, memory_total_bytes: total } = metrics;
  const capacity = capacityOf(metrics);
  return (
    <>
      <Gauge label="CPU" percent={cpu_percent} detail={`${Math.round(cpu_percent)}% ${capacity.cpu}`} />
      <Gauge
        label="Memory"
        percent={(100 * used) / total}
        detail={`${formatBytes(used)} ${capacity.memory}`}
      />
    </>
  );
}

function Gauge({ label, percent, detail }: { label: string; percent: number; detail: string }): ReactNode {
  return (
    <span title={detail} className={clsx(ITEM, "max-sm:group-has-data-approvals-count:hidden")}>
      {label}
      <span className="h-1 w-8 overflow-hidden rounded-full bg-line-strong max-sm:hidden">
        <span
          style={{ width: `${percent}%` }}
          className={clsx("block h-full", percent >= 90 ? "bg-warning" : "bg-muted")}
        />
      </span>
      <span className="tabular-nums sm:w-8">{Math.round(percent)}%</span>
    </span>
  );
}
