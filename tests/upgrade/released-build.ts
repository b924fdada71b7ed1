import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../support/porthole";

/** One commit for each released version of the runner's protocol. */
export const RELEASES = ["f515069"];

const SOURCES = ["bin", "package.json", "prisma", "scripts/lib", "server", "shared", "tsconfig.json"];
const BUILD = `
  import { runProgram } from "./scripts/lib/steps.mjs";
  import { bundleServer } from "./scripts/lib/bundle.mjs";
  runProgram(process.execPath, ["node_modules/prisma/build/index.js", "generate", "--no-hints"]);
  await bundleServer();`;

/** A shallow clone or an archive lacks it. */
export function hasCommit(commit: string) {
  return spawnSync("git", ["cat-file", "-e", `${commit}^{commit}`], { cwd: ROOT }).status === 0;
}

/**
 * Builds a release's server and runner from git's history, once, and returns the path of its command.
 * It uses today's packages, of which @xterm/addon-serialize is kept for this alone.
 */
export function buildRelease(commit: string) {
  const folder = join(ROOT, ".cache", `release-${commit}`);
  const dashboard = join(folder, "dist", "web");
  if (!existsSync(dashboard)) {
    rmSync(folder, { recursive: true, force: true });
    mkdirSync(folder, { recursive: true });
    const input = execFileSync("git", ["archive", commit, ...SOURCES], { cwd: ROOT, maxBuffer: Infinity });
    execFileSync("tar", ["-x"], { cwd: folder, input });
    symlinkSync(join("..", "..", "node_modules"), join(folder, "node_modules"));
    execFileSync(process.execPath, ["--input-type=module", "--eval", BUILD], { cwd: folder, stdio: "pipe" });
    symlinkSync(join("..", "..", "..", "dist", "web"), dashboard);
  }
  return join(folder, "bin", "porthole.js");
}
