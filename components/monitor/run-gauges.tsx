import { useQuery } from "@tanstack/react-query";
import { Fragment, type ReactNode, useEffect, useState } from "react";
import { heldUntil, RUN_RECENT } from "../api/metrics-cache";
import { useClient } from "../api/provider";
import { PortInRow } from "../previews/open-link";
import type { Point } from "../ui/chart/geometry";
import { Sparkline } from "../ui/chart/sparkline";
import { formatBytes, formatPercent } from "../ui/format";
import { pointsOf, useBoxTime } from "./run-samples";

// A row that only scrolls past asks for nothing.
const SETTLE_MS = 150;
const LEAST_CPU_TOP = 20;
const MEMORY_HEADROOM = 1.25;

/** The last line of a live run's row: two minutes of CPU and memory, its children and its ports. */
export function RunGauges({ processId }: { processId: string }): ReactNode {
  const { tools } = useClient();
  const [settled, setSettled] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(true), SETTLE_MS);
    return () => clearTimeout(timer);
  }, []);
  const { data } = useQuery(
    tools.get_process_metrics.queryOptions({ process_id: processId, ...RUN_RECENT }, { enabled: settled }),
  );
  const samples = heldUntil(data?.samples ?? [], useBoxTime());
  const to = samples.at(-1)?.time ?? 0;
  const from = Math.max(samples[0]?.time ?? 0, to - RUN_RECENT.last_seconds * 1000);
  const shown = samples.filter((_, index) => (samples[index + 1]?.time ?? Infinity) > from);

  const line = (points: Point[], topOf: (greatest: number) => number): ReactNode => (
    <Sparkline
      points={points}
      frame={{ from, to, top: topOf(Math.max(1, ...points.map(({ value }) => value))) }}
      className="h-3 w-9 shrink-0 text-accent"
    />
  );

  return (
    <span className="col-span-2 col-start-2 mt-0.5 flex h-4 items-center gap-1.5 text-[11px] whitespace-nowrap text-muted tabular-nums">
      {data && (
        <>
          {line(pointsOf(shown, "cpu_percent"), (greatest) => Math.max(LEAST_CPU_TOP, greatest))}
          <span title="100% is one core" className="w-14 shrink-0">
            {formatPercent(data.cpu_percent)} CPU
          </span>
          {line(pointsOf(shown, "memory_bytes"), (greatest) => greatest * MEMORY_HEADROOM)}
          <span title="Memory" className="shrink-0">
            {formatBytes(data.memory_bytes)}
          </span>
          {data.child_count > 0 && <span title="Child processes">+{data.child_count}</span>}
          {data.ports.length > 0 && (
            <span
              title={`Listening on ${data.ports.join(", ")}`}
              className="ml-auto truncate font-mono text-ink"
            >
              {data.ports.map((port, index) => (
                <Fragment key={port}>
                  {index > 0 && " "}
                  <PortInRow processId={processId} port={port} />
                </Fragment>
              ))}
            </span>
          )}
        </>
      )}
    </span>
  );
}
