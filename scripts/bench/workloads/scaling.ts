import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Porthole } from "../../../tests/support/porthole";
import { judge } from "../comparison";
import { createPayload } from "../payload";
import { type Started, startPorthole, terminalOn } from "../peers/porthole";
import { launchMany } from "../runs";
import { residentMegabytes } from "../system";
import { flood, floodCommand } from "../viewing";
import type { Bench, Finding, Workload } from "../workload";

const SCALE = 10;
/** Ten times the job may take ten times as long, and a half more for the noise of a single run. */
const MAX_TIME_RATIO = 15;
const LOOK_MS = 50;

interface Job {
  unit: string;
  usualSize: number;
  /** Returns the part that is timed. */
  prepare(bench: Bench, porthole: Started, size: number): () => Promise<unknown>;
}

const JOBS: Job[] = [
  {
    unit: "MB of output",
    usualSize: 20,
    prepare(bench, { server }, size) {
      const { command, expected } = floodCommand(createPayload(bench.scratch, "plain", size));
      return () => flood(terminalOn(server, command), expected);
    },
  },
  {
    unit: "runs",
    usualSize: 100,
    prepare:
      (_bench, { server }, size) =>
      async () => {
        const ids = await launchMany(server, size, "exec sleep 3600");
        await Promise.all(ids.map((process_id) => server.call("kill_process", { process_id })));
      },
  },
  {
    unit: "viewers",
    usualSize: 20,
    prepare(bench, { server }, size) {
      const { command, expected } = floodCommand(createPayload(bench.scratch, "plain", 5));
      return () => flood(terminalOn(server, command), expected, size);
    },
  },
  {
    unit: "plugins, at a restart",
    usualSize: 20,
    prepare:
      (_bench, { server }, size) =>
      async () => {
        const tool = '{ name: "greet", description: "Greet.", effect: "read", run: () => ({}) }';
        mkdirSync(join(server.home, "plugins"), { recursive: true });
        for (let number = 1; number <= size; number += 1) {
          const source = `export default { activate: (porthole) => void porthole.addTool(${tool}) };`;
          writeFileSync(join(server.home, "plugins", `plugin${number}.mjs`), source);
        }
        await server.stop();
        await server.start();
        await server.call(`plugin${size}__greet`);
      },
  },
];

export const scaling: Workload = {
  name: "scaling",
  title: `Time, and the peak growth of the server and the runner, at the usual size and at ${SCALE} times that`,
  async measure(bench) {
    const findings: Finding[] = [];
    for (const job of JOBS) {
      const usual = await measure(bench, job, job.usualSize);
      const large = await measure(bench, job, SCALE * job.usualSize);
      const ratio = large.ms / usual.ms;
      findings.push(usual.finding, {
        ...large.finding,
        ...judge(ratio, MAX_TIME_RATIO, "at most", ` times as long; it is ${ratio.toFixed(1)}`),
      });
    }
    return findings;
  },
};

async function measure(bench: Bench, job: Job, size: number): Promise<{ ms: number; finding: Finding }> {
  const porthole = await startPorthole(bench, new Porthole());
  const work = job.prepare(bench, porthole, size);
  // A server that is restarting counts as nothing.
  const resident = (): number =>
    (residentMegabytes(porthole.server.server?.pid) || 0) + residentMegabytes(porthole.pids[1]);
  const before = resident();
  let peak = before;
  const timer = setInterval(() => (peak = Math.max(peak, resident())), LOOK_MS);
  const start = performance.now();
  await work().finally(() => clearInterval(timer));
  const ms = performance.now() - start;
  await porthole.server.cli(["shutdown"]);
  return {
    ms,
    finding: {
      label: `${size} ${job.unit}`,
      value: `${ms.toFixed(0)} ms, +${(peak - before).toFixed(0)} MB`,
    },
  };
}
