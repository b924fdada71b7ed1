import { clsx } from "clsx";
import type { ReactNode } from "react";
import type { HostMetrics } from "@/server/plugins/monitor/schemas";
import { capacityOf } from "../monitor/capacity";
import { formatBytes } from "../ui/format";

const NEARLY_FULL = 0.9;

export function Vitals({ metrics }: { metrics: HostMetrics }): ReactNode {
  const { cpu_percent, memory_used_bytes: used, memory_total_bytes: total, disks } = metrics;
  const capacity = capacityOf(metrics);
  const [load = 0] = metrics.load_average;
  const [disk] = disks;
  return (
    <dl className="grid grid-cols-2 gap-px overflow-hidden rounded-lg border bg-line @2xl:auto-cols-fr @2xl:grid-flow-col @2xl:grid-cols-none">
      <Vital
        label="CPU"
        value={`${Math.round(cpu_percent)}%`}
        note={capacity.cpu}
        share={cpu_percent / 100}
      />
      <Vital
        label={capacity.isCpuLimited ? "Machine load" : "Load"}
        value={load.toFixed(2)}
        note="over a minute"
        share={load / capacity.loadCores}
      />
      <Vital label="Memory" value={formatBytes(used)} note={capacity.memory} share={used / total} />
      {disk && (
        <Vital
          label={`Disk ${disk.path}`}
          value={formatBytes(disk.free_bytes)}
          note="free"
          share={disk.used_bytes / Math.max(1, disk.used_bytes + disk.free_bytes)}
        />
      )}
    </dl>
  );
}

interface VitalProps {
  label: string;
  value: string;
  note: string;
  /** How much of it is in use, where 1 is all. */
  share: number;
}

function Vital({ label, value, note, share }: VitalProps): ReactNode {
  return (
    <div className="min-w-0 bg-canvas px-3 py-2.5">
      <dt className="truncate text-xs text-muted">{label}</dt>
      <dd>
        <span className="block truncate text-xs text-muted">
          <span className="text-base font-semibold text-ink tabular-nums">{value}</span> {note}
        </span>
        <span className="mt-1.5 block h-1 overflow-hidden rounded-full bg-line">
          <span
            style={{ width: `${100 * share}%` }}
            className={clsx("block h-full", share >= NEARLY_FULL ? "bg-warning" : "bg-accent")}
          />
        </span>
      </dd>
    </div>
  );
}
