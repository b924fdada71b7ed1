import { spawnSync } from "node:child_process";
import { expect } from "vitest";

export const HAS_STANDBY = process.platform === "linux" && spawnSync("dash", ["-c", ":"]).status === 0;

/** The pids of the shells that a runner has forked ahead of a launch. */
export function standbysOf(runner: number) {
  const query = ["-P", String(runner), "-f", "^[^ ]*dash /proc/self/fd"];
  return spawnSync("pgrep", query, { encoding: "utf8" }).stdout.split("\n").filter(Boolean).map(Number);
}

/** Call it after a launch on pipes has ended. */
export async function waitForStandby(runner: number) {
  await expect.poll(() => standbysOf(runner)).toHaveLength(1);
  return standbysOf(runner)[0];
}
