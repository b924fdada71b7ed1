import type { QueryFilters } from "@tanstack/react-query";
import type { HostMetrics, RunReading, RunSample } from "@/server/plugins/monitor/schemas";
import type { Client, ToolOutputs } from "./client";
import { amend } from "./refresh";

/** The inputs of the queries that events keep current. */
export const HOST_NOW = { max_processes: 0 };
export const HOST_HISTORY = { max_processes: 0, include_samples: true };
export const RUN_RECENT = { max_samples: 100, last_seconds: 120, max_processes: 0 };
export const RUN_WHOLE = { max_samples: 300, max_processes: 20 };

export const HOST_HISTORY_MS = 10 * 60_000;
/** What events do not carry is read again on the box's beat, once it is this old. */
const MAX_AGE_MS = { topProcesses: 3000, ports: 5000, tree: 9000 };

type HostData = ToolOutputs["host_get_metrics"];

export function applyHostMetrics(client: Client, metrics: HostMetrics): void {
  const { cache, tools } = client;
  const update = (input: typeof HOST_NOW, samplesOf: (data: HostData) => HostData["samples"]): void =>
    void cache.setQueryData(
      tools.host_get_metrics.queryKey(input),
      (data) => data && { ...metrics, top_processes: data.top_processes, samples: samplesOf(data) },
    );
  update(HOST_NOW, () => []);
  update(HOST_HISTORY, ({ samples }) => [
    ...samples.filter(({ time }) => time > metrics.time - HOST_HISTORY_MS && time < metrics.time),
    metrics,
  ]);

  // Each of these costs the box a look at every process, so only someone who is looking asks.
  if (document.hidden) return;
  for (const sort_by of ["cpu", "memory"] as const) {
    refetchIfOlder(client, tools.host_get_metrics.queryFilter({ sort_by }), MAX_AGE_MS.topProcesses);
  }
  refetchIfOlder(client, tools.host_list_ports.pathFilter(), MAX_AGE_MS.ports);
  refetchIfOlder(client, { predicate: ({ meta }) => meta?.followsTree === true }, MAX_AGE_MS.tree);
}

const askedAt = new WeakMap<object, number>();

function refetchIfOlder({ cache }: Client, filter: QueryFilters, maxAgeMs: number): void {
  const now = performance.now();
  for (const query of cache.getQueryCache().findAll({ ...filter, type: "active" })) {
    if (now - (askedAt.get(query) ?? -Infinity) < maxAgeMs) continue;
    askedAt.set(query, now);
    void cache.refetchQueries({ queryKey: query.queryKey, exact: true }, { cancelRefetch: false });
  }
}

export function applyRunReading(
  { cache, tools }: Client,
  process_id: string,
  { sample, ...figures }: RunReading,
): void {
  for (const input of [RUN_RECENT, RUN_WHOLE]) {
    amend(cache, tools.get_process_metrics.queryKey({ process_id, ...input }), (data) => {
      const earlier = data.samples.filter(({ time }) => time < sample.time);
      const samples = [...heldUntil(earlier, sample.time - sample.duration_ms), sample];
      return { ...data, ...figures, samples: samples.slice(-2 * input.max_samples) };
    });
  }
}

/** A run's figures are sent only when they change, so the last ones hold until `time`. */
export function heldUntil(samples: RunSample[], time: number): RunSample[] {
  const last = samples.at(-1);
  return last && time > last.time + 1
    ? [...samples, { ...last, time, duration_ms: time - last.time }]
    : samples;
}
