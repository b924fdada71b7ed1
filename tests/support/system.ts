import { readFileSync } from "node:fs";
import { afterAll, beforeAll } from "vitest";
import { Porthole, type PortholeOptions } from "./porthole";

// The benchmark needs it too, and cannot load Vitest.
export { freePort } from "./free-port";

/** Asks the kernel, so as not to trust the code under test. A zombie is not alive. */
export function isAlive(pid: number) {
  try {
    return !/^State:\s+[ZX]/m.test(readFileSync(`/proc/${pid}/status`, "utf8"));
  } catch (error) {
    if (error.code === "ENOENT" || error.code === "ESRCH") return false;
    throw error;
  }
}

/** The pids that a command printed as "pid 123". */
export function pidsIn(output: string) {
  return [...output.matchAll(/pid (\d+)/g)].map(([, pid]) => Number(pid));
}

export function runnerPid(porthole: Porthole): number {
  const lines = porthole.read("logs/server.log").trim().split("\n");
  return Number(/"runner_pid":(\d+)/.exec(lines.findLast((line) => line.includes("runner_pid")))[1]);
}

/** One server for all the tests of a file. */
export function sharedPorthole(options?: PortholeOptions) {
  const porthole = new Porthole(options);
  beforeAll(async () => void (await porthole.start()));
  afterAll(() => porthole[Symbol.asyncDispose]());
  return porthole;
}

export const MODES = [
  { mode: "pipes", show_in_terminal: false },
  { mode: "a terminal", show_in_terminal: true },
];
