import { clsx } from "clsx";
import { Network, OctagonX, SearchX, ShieldQuestionMark } from "lucide-react";
import type { ReactNode } from "react";
import type { HostInfo, HostReport } from "@/server/plugins/fleet/schemas";
import { formatBytes } from "../ui/format";
import type { ListRow } from "../ui/grouped-list";
import { EmptyState } from "../ui/states";
import { containsWords } from "@/shared/words";
import { HostIcon, HostState } from "./host-state";
import { OpeningList } from "./opening-list";
import { urlsOn } from "./use-hosts";

const HIGH_PERCENT = 90;

export function BoxList({ hosts, search }: { hosts: HostInfo[]; search: string }): ReactNode {
  const found = hosts.filter(({ name }) => containsWords(name, search));
  if (found.length === 0)
    return <EmptyState icon={SearchX} title="No host matches" description="Try another part of its name." />;
  if (hosts.length === 1) {
    const next = "An admin finds the commands under “Add a box”.";
    return <EmptyState icon={Network} title="No box has joined yet" description={next} />;
  }

  const group = (heading: string, members: HostInfo[]): ListRow<HostInfo>[] =>
    members.length === 0
      ? []
      : [
          { key: `${heading} heading`, heading, count: members.length },
          ...members.map((item) => ({ key: item.name, item })),
        ];
  const online = found.filter((host) => host.online);
  const rows = [
    ...group("Needs attention", online.filter(needsAttention)),
    ...group(
      "Online",
      online.filter((host) => !needsAttention(host)),
    ),
    ...group(
      "Offline",
      found.filter((host) => !host.online),
    ),
  ];
  return (
    <OpeningList label="Hosts" rows={rows} rowHeight={52} pathOf={(host) => urlsOn(host).hostsPath("box")}>
      {(host) => <BoxRow host={host} />}
    </OpeningList>
  );
}

function needsAttention({ problem, report }: HostInfo): boolean {
  return Boolean(problem ?? (report && report.failing_count + report.waiting_approvals));
}

function BoxRow({ host }: { host: HostInfo }): ReactNode {
  const report = host.online ? host.report : undefined;
  return (
    <div className="flex h-full items-center gap-2 px-2 md:gap-6">
      <div className="grid min-w-0 flex-1 grid-cols-[auto_minmax(0,1fr)] items-center gap-x-2">
        <HostIcon host={host} />
        <span className="flex items-baseline gap-2">
          <span className="truncate font-medium">{host.name}</span>
          <span className="shrink-0 text-xs text-muted">
            <HostState host={host} />
          </span>
        </span>
        <span className="col-start-2 flex gap-3 overflow-hidden text-xs whitespace-nowrap text-muted">
          {host.report && <span className="max-sm:hidden">Porthole {host.report.version}</span>}
          {report && <Activity report={report} />}
          {host.problem && (
            <span title={host.problem} className="truncate text-warning">
              {host.problem}
            </span>
          )}
        </span>
      </div>
      {report && (
        <>
          <Meter label="CPU" percent={report.cpu_percent} />
          <Meter
            label="Memory"
            percent={(100 * report.memory_used_bytes) / report.memory_total_bytes}
            detail={`${formatBytes(report.memory_used_bytes)} of ${formatBytes(report.memory_total_bytes)}`}
          />
          <Meter label="Disk" percent={report.disk_percent ?? 0} detail="Its fullest disk" />
        </>
      )}
    </div>
  );
}

function Activity({ report }: { report: HostReport }): ReactNode {
  const { running_count, waiting_approvals, failing_count, failing_services } = report;
  return (
    <>
      <span className={clsx(failing_count + waiting_approvals > 0 && "max-sm:hidden")}>
        {running_count} running
      </span>
      {waiting_approvals > 0 && (
        <span className="flex items-center gap-1 text-warning">
          <ShieldQuestionMark className="size-3" />
          {waiting_approvals} waiting
        </span>
      )}
      {failing_count > 0 && (
        <span className="flex min-w-0 items-center gap-1 text-danger">
          <OctagonX className="size-3 shrink-0" />
          <span className="truncate">
            {failing_count} failing: {failing_services.map(({ service }) => service).join(", ")}
          </span>
        </span>
      )}
    </>
  );
}

function Meter({ label, percent, detail }: { label: string; percent: number; detail?: string }): ReactNode {
  const isHigh = percent >= HIGH_PERCENT;
  return (
    <span title={detail} className="flex w-12 shrink-0 flex-col gap-1 text-xs md:w-28">
      <span className="flex justify-between max-md:flex-col max-md:items-end">
        <span className="text-muted">{label}</span>{" "}
        <span className={clsx("tabular-nums", isHigh && "text-warning")}>{Math.round(percent)}%</span>
      </span>
      <span className="h-1 overflow-hidden rounded-full bg-line max-md:hidden">
        <span
          style={{ width: `${percent}%` }}
          className={clsx("block h-full", isHigh ? "bg-warning" : "bg-accent")}
        />
      </span>
    </span>
  );
}
