import { fork } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { compare, type Peer } from "../comparison";
import { pm2 } from "../peers/pm2";
import { portholeManager } from "../peers/porthole";
import type { Launcher } from "../peers/process-manager";
import { ownProcess } from "../peers/programs";
import { median } from "../statistics";
import type { Workload } from "../workload";

const LAUNCHES_A_ROUND = 40;
/** So that one launch's tidying up is not counted in the next. */
const PAUSE_MS = 10;

/** A fork takes longer the larger its process is, so this runs in a new, small one. */
const BARE_SPAWN = `process.on("message", () => {
  const start = performance.now();
  require("node:child_process").spawn("true").on("close", () => process.send(performance.now() - start));
});`;

const bareSpawn: Peer<Launcher> = {
  name: "spawn",
  async start(bench) {
    const script = join(bench.scratch, "spawn.cjs");
    writeFileSync(script, BARE_SPAWN);
    const child = ownProcess(bench, fork(script, { execArgv: [] }));
    return {
      name: "Node's bare spawn",
      pids: [child.pid],
      async timeLaunch() {
        child.send("go");
        return Number((await once(child, "message"))[0]);
      },
    };
  },
};

export const launch: Workload = {
  name: "launch",
  title: `The median time to launch \`true\` and get its exit, of ${LAUNCHES_A_ROUND} a round`,
  measure: (bench) =>
    compare<Launcher, []>(bench, {
      peers: [portholeManager, pm2, bareSpawn],
      args: [],
      goals: { pm2: 1.5 },
      unit: "ms",
      digits: 1,
      async sample(launcher) {
        const times: number[] = [];
        while (times.length < LAUNCHES_A_ROUND) {
          times.push(await launcher.timeLaunch());
          await setTimeout(PAUSE_MS);
        }
        return median(times);
      },
    }),
};
