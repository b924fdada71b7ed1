import type { Dispatcher } from "../../kernel/dispatcher";
import type { HttpRoute } from "../../kernel/points";
import { MEGABYTE } from "../../store/config";
import { processResource, type TrackedRun } from "../processes/plugin";
import type { HostSampler } from "./host";
import type { Monitor } from "./monitor";
import { type Disk, hostResource } from "./schemas";
import type { Tree } from "./snapshot";

type Labels = Record<string, string | undefined>;
type Series = [value: number | undefined, labels?: Labels];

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
      response.writeHead(200, {
        "content-type": "text/plain; version=0.0.4; charset=utf-8",
        "cache-control": "no-store",
      });
      response.end([...hostFamilies(host), ...runFamilies(visible)].join(""));
    },
  };
}

function hostFamilies({ latest, traffic }: HostSampler): string[] {
  const one = (name: string, help: string, value: number | undefined): string =>
    family(`host_${name}`, help, [[value]]);
  const perDisk = (name: string, help: string, field: Exclude<keyof Disk, "path">): string =>
    family(
      `host_disk_${name}`,
      help,
      latest.disks.map((disk) => [disk[field], { path: disk.path }]),
    );
  const loads = ["1m", "5m", "15m"].map((window, index): Series => [latest.load_average[index], { window }]);
  return [
    one("cpu_ratio", "The busy share of all cores.", toRatio(latest.cpu_percent)),
    one("cores", "CPU cores.", latest.cores),
    family("host_load", "Load average.", loads),
    one("memory_used_bytes", "Memory that is not available to programs.", latest.memory_used_bytes),
    one("memory_size_bytes", "All memory.", latest.memory_total_bytes),
    perDisk("used_bytes", "Space in use.", "used_bytes"),
    perDisk("free_bytes", "Space that programs can still use.", "free_bytes"),
    perDisk("size_bytes", "All space.", "total_bytes"),
    one("network_received_bytes_total", "Received since boot, without loopback.", traffic?.received),
    one("network_sent_bytes_total", "Sent since boot, without loopback.", traffic?.sent),
  ];
}

function runFamilies(trees: [TrackedRun, Tree][]): string[] {
  const perRun = (
    name: string,
    help: string,
    valueOf: (tree: Tree, run: TrackedRun) => number | undefined,
  ): string =>
    family(
      `process_${name}`,
      help,
      trees.map(([run, tree]) => [valueOf(tree, run), labelsOf(run)]),
    );
  const ports = trees.flatMap(([run, tree]) =>
    tree.ports.map((port): Series => [1, { ...labelsOf(run), port: String(port) }]),
  );
  return [
    family("processes", "Runs that are alive.", [[trees.length]]),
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
    family("process_listening", "1 for each TCP port that the run's tree listens on.", ports),
  ];
}

function labelsOf({ id, state: { label } }: TrackedRun): Labels {
  return { process_id: id, name: label.name, project: label.project };
}

function toRatio(percent: number): number {
  return Math.round(percent * 10) / 1000;
}

/** One metric in the text exposition format. By Prometheus's convention, a name in `_total` is a counter's. */
function family(name: string, help: string, series: Series[]): string {
  const metric = `porthole_${name}`;
  const lines = series.flatMap(([value, labels = {}]) =>
    value === undefined ? [] : `${metric}${formatLabels(labels)} ${value}\n`,
  );
  if (lines.length === 0) return "";
  return `# HELP ${metric} ${help}\n# TYPE ${metric} ${name.endsWith("_total") ? "counter" : "gauge"}\n${lines.join("")}`;
}

function formatLabels(labels: Labels): string {
  const pairs = Object.entries(labels).flatMap(([name, value]) =>
    value === undefined ? [] : `${name}="${value.replaceAll(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`,
  );
  return pairs.length > 0 ? `{${pairs.join(",")}}` : "";
}
