/** `npm run bench`. It exits with 1 unless every target was measured and met. */
import { mkdtempSync, rmSync } from "node:fs";
import { cpus, loadavg, release, tmpdir, totalmem, type } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { Argument, Command, InvalidArgumentError } from "commander";
import { messageOf } from "../../server/kernel/errors";
import { watchStolenTime } from "./system";
import type { Finding, Workload } from "./workload";
import { agentTokens } from "./workloads/agent-tokens";
import { authorisation } from "./workloads/authorisation";
import { capture } from "./workloads/capture";
import { chat } from "./workloads/chat";
import { crashAlert } from "./workloads/crash-alert";
import { busyDashboard, openRun } from "./workloads/dashboard";
import { dependentStart } from "./workloads/dependent-start";
import { explorer } from "./workloads/explorer";
import { explorerFilter } from "./workloads/explorer-filter";
import { farKeys, farLog, farMoves, farVisit } from "./workloads/far-away";
import { fleetHosts, fleetRelay } from "./workloads/fleet";
import { inspector } from "./workloads/inspector";
import { keyEcho } from "./workloads/key-echo";
import { launch } from "./workloads/launch";
import { logs } from "./workloads/logs";
import { manyViewers } from "./workloads/many-viewers";
import { memory } from "./workloads/memory";
import { monitoring } from "./workloads/monitoring";
import { pastRuns } from "./workloads/past-runs";
import { preview } from "./workloads/preview";
import { scaling } from "./workloads/scaling";
import { kotlin, script } from "./workloads/script";
import { search } from "./workloads/search";
import { stalledViewer } from "./workloads/stalled-viewer";
import { startup } from "./workloads/startup";
import { swing } from "./workloads/swing";
import { fanOut, throughput } from "./workloads/throughput";
import { vscode } from "./workloads/vscode";
import { watchRestart } from "./workloads/watch-restart";
import { watchTree } from "./workloads/watch-tree";

const WORKLOADS = [
  throughput("plain"),
  throughput("coloured"),
  keyEcho,
  fanOut,
  capture,
  launch,
  memory,
  pastRuns,
  openRun,
  busyDashboard,
  farVisit,
  farMoves,
  farKeys,
  farLog,
  scaling,
  stalledViewer,
  manyViewers,
  authorisation,
  startup,
  dependentStart,
  watchRestart,
  watchTree,
  monitoring,
  crashAlert,
  search,
  logs,
  agentTokens,
  chat,
  script,
  kotlin,
  explorer,
  explorerFilter,
  inspector,
  swing,
  vscode,
  fleetRelay,
  fleetHosts,
  preview,
];

/** A workload that waits for something that never comes fails, and the others still run. */
const MAX_MINUTES_A_ROUND = 2;

const program = new Command("npm run bench --")
  .addArgument(new Argument("[workload...]", "all by default").choices(WORKLOADS.map(({ name }) => name)))
  .option("--runs <count>", "samples of each timed figure", parseCount, 7)
  .parse();
const { runs } = program.opts<{ runs: number }>();
const chosen = WORKLOADS.filter(({ name }) => program.args.length === 0 || program.args.includes(name));

// Porthole's runner is detached, so Ctrl-C alone would leave it running.
const interrupted = new Promise<undefined>((resolve) => {
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => resolve(undefined));
});

const processor = `${cpus().length} x ${cpus()[0]?.model.trim()}`;
const size = `${(totalmem() / 2 ** 30).toFixed(0)} GiB`;
console.log(`${processor}, ${size}, ${type()} ${release()}, Node ${process.version}`);
console.log(`Timed figures are the median of ${runs} runs, with the least and the greatest.`);

let allMet = true;
for (const workload of chosen) {
  console.log(`\n${workload.title} (${workload.name}; load average ${loadavg()[0]?.toFixed(1)})`);
  try {
    const percentStolen = watchStolenTime();
    const findings = await measure(workload);
    if (!findings) process.exit(130);
    for (const finding of findings) console.log(describe(finding));
    console.log(describe({ label: "CPU time stolen by the host", value: `${percentStolen().toFixed(0)}%` }));
    allMet &&= findings.every(({ target }) => !target || target.outcome === "met");
  } catch (error) {
    console.log(`  FAILED: ${messageOf(error)}`);
    allMet = false;
  }
}
process.exit(allMet ? 0 : 1);

/** Undefined if it was interrupted. */
async function measure(workload: Workload): Promise<Finding[] | undefined> {
  const scratch = mkdtempSync(join(tmpdir(), "porthole-bench-"));
  const resources: AsyncDisposable[] = [];
  const own = <Resource extends AsyncDisposable>(resource: Resource): Resource => {
    resources.push(resource);
    return resource;
  };
  try {
    return await Promise.race([interrupted, overdue(), workload.measure({ runs, scratch, own })]);
  } finally {
    for (let resource = resources.pop(); resource; resource = resources.pop()) {
      await resource[Symbol.asyncDispose]().then(undefined, (error) => console.error(messageOf(error)));
    }
    rmSync(scratch, { recursive: true, force: true });
  }
}

async function overdue(): Promise<never> {
  const minutes = MAX_MINUTES_A_ROUND * (runs + 1);
  await setTimeout(minutes * 60_000);
  throw new Error(`It did not finish in ${minutes} minutes.`);
}

function describe({ label, value, target }: Finding): string {
  const verdict = target ? `  ${target.outcome.toUpperCase()}: ${target.text}` : "";
  return `  ${label.padEnd(33)} ${value.padEnd(28)}${verdict}`.trimEnd();
}

function parseCount(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError("Expected a whole number, 1 or more.");
  return Number(text);
}
