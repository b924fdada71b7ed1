import { execFile } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { PM2_VERSION } from "../../scripts/bench/peers/pm2";
import { npmPackage } from "../../scripts/bench/peers/programs";

/** The same copy that the benchmark uses. */
export const installPm2 = () => join(npmPackage("pm2", PM2_VERSION), "bin", "pm2");

/** Real pm2, with a home and so a daemon of its own. */
export function realPm2(home: string, cwd: string, variables: Record<string, string>) {
  // Without this file, pm2 reports a new install to its makers, whatever the variables say.
  mkdirSync(home);
  writeFileSync(join(home, "touch"), "");
  const env = { ...variables, PM2_HOME: home, PM2_DISABLE_VERSION_CHECK: "1", PM2_DISCRETE_MODE: "1" };
  const run = (...args: string[]) =>
    promisify(execFile)(process.execPath, [installPm2(), ...args], { cwd, env });
  return { run, [Symbol.asyncDispose]: async () => void (await run("kill")) };
}
