import { existsSync, mkdirSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import type { StackInfo } from "../../../server/plugins/stacks/schemas";
import { compare, type Contender, type Peer } from "../comparison";
import { pm2 } from "../peers/pm2";
import { startPorthole } from "../peers/porthole";
import type { Bench, Workload } from "../workload";

const MAX_DELAY_MS = 100;
const DEBOUNCE_MS = 50;
/** For the last restart to be quite over. */
const REST_MS = 500;
// bash reads the clock itself, so no program's start is counted.
const SCRIPT = "echo $EPOCHREALTIME >> starts; exec sleep 600";

interface Watcher extends Contender {
  /** It runs SCRIPT here, and watches `src`. */
  directory: string;
  prepare?(): Promise<unknown>;
}

const portholeWatcher: Peer<Watcher> = {
  name: "Porthole",
  async start(bench) {
    const { server, ...contender } = await startPorthole(bench);
    const directory = newProject(bench);
    const file = join(directory, "process-compose.yaml");
    const app = { command: SCRIPT, watch: { debounce: `${DEBOUNCE_MS}ms`, paths: [{ path: "src" }] } };
    writeFileSync(file, JSON.stringify({ processes: { app } }));
    const { stack_id } = (await server.call("stack_up", { file, wait: true })) as StackInfo;
    // Otherwise saves at so steady a pace would be taken for a loop.
    const prepare = (): Promise<unknown> =>
      server.call("stack_control", { stack_id, service: "app", action: "restart", wait: true });
    return { ...contender, directory, prepare };
  },
};

const pm2Watcher: Peer<Watcher> = {
  name: pm2.name,
  async start(bench) {
    const started = await pm2.start(bench);
    const directory = newProject(bench);
    await started.watch(SCRIPT, { directory, path: join(directory, "src"), debounceMs: DEBOUNCE_MS });
    return { ...started, directory };
  },
};

export const watchRestart: Workload = {
  name: "watch-restart",
  title: "From a saved file until the new process runs its first command, less the debounce",
  measure: (bench) =>
    compare(bench, {
      peers: [portholeWatcher, pm2Watcher],
      args: [],
      ownGoal: MAX_DELAY_MS,
      unit: "ms",
      digits: 1,
      sample: timeRestart,
    }),
};

function newProject({ scratch }: Bench): string {
  const directory = mkdtempSync(join(scratch, "project-"));
  mkdirSync(join(directory, "src"));
  writeFileSync(join(directory, "src", "app.js"), "");
  return directory;
}

async function timeRestart(watcher: Watcher): Promise<number> {
  const file = join(watcher.directory, "starts");
  const starts = (): string[] =>
    existsSync(file) ? readFileSync(file, "utf8").split("\n").slice(0, -1) : [];
  await watcher.prepare?.();
  do await setTimeout(REST_MS);
  while (starts().length === 0);

  const count = starts().length;
  const savedAt = Date.now();
  writeFileSync(join(watcher.directory, "src", "app.js"), `// ${savedAt}`);
  while (starts().length === count) await setTimeout(REST_MS);
  const startedAt = Number.parseFloat(starts()[count]?.replace(",", ".") ?? "") * 1000;
  if (Number.isNaN(startedAt)) throw new Error("This needs bash 5 or later, for EPOCHREALTIME.");
  return startedAt - savedAt - DEBOUNCE_MS;
}
