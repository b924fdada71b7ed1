import { MEGABYTE } from "../../../shared/sizes";
import type { Dispatcher } from "../../kernel/dispatcher";
import type { HttpRoute } from "../../kernel/points";
import { processResource, type TrackedRun } from "../processes/plugin";
import type { HostSampler } from "./host";
import type { Monitor } from "./monitor";
import { type Disk, hostResource } from "./schemas";
import type { Tree } from "./snapshot";

type Labels = Record<string, string>;
type Series = [value: number | undefined, labels?: Labels];
/** One metric, by its name after `porthole_`. A series with no value is left out. */
type Family = [name: string, help: string, series: Series[]];

export function prometheusRoute({ host, observer, processes }: Monitor, dispatcher: Dispatcher): HttpRoute {
  return {
    methods: ["GET"],
    path: "/metrics",
    async handle({ context: { caller } }, response) {
      dispatcher.authorise(caller, { role: "viewer" }, hostResource());
      const trees = processes.alive().length > 0 ? [...(await observer.look()).trees] : [];
      const visible = trees.filter(([run]) =>
        dispatcher.can(caller, { role: "viewer" }, processResource(run.id)),
      );
      const { contentType, text } = await expose([...hostFamilies(host), ...runFamilies(visible)]);
      response.writeHead(200, { "content-type": contentType, "cache-control": "no-store" }).end(text);
    },
  };
}

function hostFamilies({ latest, traffic }: HostSampler): Family[] {
  const one = (name: string, help: string, value: number | undefined): Family => [
    `host_${name}`,
    help,
    [[value]],
  ];
  const perDisk = (name: string, help: string, field: Exclude<keyof Disk, "path">): Family => [
    `host_disk_${name}`,
    help,
    latest.disks.map((disk) => [disk[field], { path: disk.path }]),
  ];
  const loads = ["1m", "5m", "15m"].map((window, index): Series => [latest.load_average[index], { window }]);
  return [
    one("cpu_ratio", "The busy share of the cores that the box may use.", toRatio(latest.cpu_percent)),
    one("cores", "Cores that the box may use.", latest.cpu_limit_cores ?? latest.cores),
    one("machine_cores", "Cores, whatever the limits.", latest.machine_cores),
    ["host_load", "Load average of the whole machine.", loads],
    one("memory_used_bytes", "Memory that is not available to programs.", latest.memory_used_bytes),
    one("memory_size_bytes", "Memory that the box may use.", latest.memory_total_bytes),
    one("machine_memory_bytes", "Memory, whatever the limits.", latest.machine_memory_bytes),
    perDisk("used_bytes", "Space in use.", "used_bytes"),
    perDisk("free_bytes", "Space that programs can still use.", "free_bytes"),
    perDisk("size_bytes", "All space.", "total_bytes"),
    one("network_received_bytes_total", "Received since boot, without loopback.", traffic?.received),
    one("network_sent_bytes_total", "Sent since boot, without loopback.", traffic?.sent),
  ];
}

function runFamilies(trees: [TrackedRun, Tree][]): Family[] {
  const perRun = (
    name: string,
    help: string,
    valueOf: (tree: Tree, run: TrackedRun) => number | undefined,
  ): Family => [`process_${name}`, help, trees.map(([run, tree]) => [valueOf(tree, run), labelsOf(run)])];
  const ports = trees.flatMap(([run, tree]) =>
    tree.ports.map((port): Series => [1, { ...labelsOf(run), port: String(port) }]),
  );
  return [
    ["processes", "Runs that are alive.", [[trees.length]]],
    perRun("cpu_cores", "Cores that the run's tree keeps busy.", (tree) => toRatio(tree.cpuPercent)),
    perRun("memory_bytes", "Resident memory of the run's tree.", (tree) => tree.memoryBytes),
    perRun(
      "memory_limit_bytes",
      "The run's memory limit.",
      (_, { state: { label } }) => label.memoryLimitMb && label.memoryLimitMb * MEGABYTE,
    ),
    perRun("children", "Processes in the run's tree besides the first.", (tree) => tree.childCount),
    perRun(
      "start_time_seconds",
      "When the run started, since the epoch.",
      (_, run) => run.state.startTime / 1000,
    ),
    ["process_listening", "1 for each TCP port that the run's tree listens on.", ports],
  ];
}

function labelsOf({ id, state: { label } }: TrackedRun): Labels {
  const { name, project } = label;
  return { process_id: id, ...(name !== undefined && { name }), project };
}

function toRatio(percent: number): number {
  return Math.round(percent * 10) / 1000;
}

/** Each scrape has a registry of its own, since callers see different runs. */
async function expose(families: Family[]): Promise<{ contentType: string; text: string }> {
  // Loaded at the first scrape. The bundle gives a CommonJS package only a default export.
  const { Counter, Gauge, Registry } = (await import("prom-client")).default;
  const registry = new Registry();
  for (const [name, help, series] of families) {
    const measured = series.flatMap(([value, labels = {}]) => (value === undefined ? [] : { value, labels }));
    if (measured.length === 0) continue;
    const labelNames = [...new Set(measured.flatMap(({ labels }) => Object.keys(labels)))];
    const definition = { name: `porthole_${name}`, help, labelNames, registers: [registry] };
    // By Prometheus's convention, a name in `_total` is a counter's.
    const metric = name.endsWith("_total") ? new Counter(definition) : new Gauge(definition);
    for (const { labels, value } of measured) metric.inc(labels, value);
  }
  // The library puts an empty line between metrics, which a script that reads line by line trips over.
  return { contentType: registry.contentType, text: (await registry.metrics()).replaceAll("\n\n", "\n") };
}
