import type { ReactNode } from "react";
import type { HostSample } from "@/server/plugins/monitor/schemas";
import type { ToolOutputs } from "../api/client";
import type { Series, TimeChartProps } from "../ui/chart/time-chart";
import { TimeChart } from "../ui/chart/time-chart";
import { formatBytes, formatPercent } from "../ui/format";
import { capacityOf } from "./capacity";

// A server that has just started would else stretch two samples across the chart.
const LEAST_SPAN_MS = 60_000;

export function HostCharts({ metrics }: { metrics: ToolOutputs["host_get_metrics"] }): ReactNode {
  const { time, load_average, memory_total_bytes, network } = metrics;
  const capacity = capacityOf(metrics);
  const samples = metrics.samples.length > 0 ? metrics.samples : [metrics];
  const from = Math.min(samples[0]?.time ?? time, time - LEAST_SPAN_MS);
  const series = (label: string, valueOf: (sample: HostSample) => number | undefined): Series => ({
    label,
    points: samples.map((sample) => ({ time: sample.time, value: valueOf(sample) ?? 0 })),
  });
  const chart = (props: Omit<TimeChartProps, "from" | "to">): ReactNode => (
    <TimeChart from={from} to={time} {...props} />
  );

  return (
    <div className="grid gap-3 @2xl:grid-cols-2">
      {chart({
        title: "CPU",
        note: capacity.cpu,
        series: [series("CPU", (sample) => sample.cpu_percent)],
        format: formatPercent,
        scale: { top: 100 },
      })}
      {chart({
        title: "Memory",
        note: capacity.memory,
        series: [series("Memory", (sample) => sample.memory_used_bytes)],
        format: formatBytes,
        // A limit may have been lowered since the earlier samples.
        scale: { top: Math.max(memory_total_bytes, ...samples.map((sample) => sample.memory_used_bytes)) },
      })}
      {chart({
        title: capacity.isCpuLimited ? "Machine load" : "Load",
        note: `5 min: ${load_average[1]?.toFixed(2)} · 15 min: ${load_average[2]?.toFixed(2)}`,
        series: [series("Load", (sample) => sample.load_average[0])],
        format: (load) => load.toFixed(2),
        scale: { leastTop: Math.max(1, capacity.loadCores) },
      })}
      {network &&
        chart({
          title: "Network",
          series: [
            series("In", (sample) => sample.network?.received_bytes_per_second),
            series("Out", (sample) => sample.network?.sent_bytes_per_second),
          ],
          format: (bytes) => `${formatBytes(bytes)}/s`,
          scale: { leastTop: 2048, binary: true },
        })}
    </div>
  );
}
