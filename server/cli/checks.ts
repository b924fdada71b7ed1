/** What `porthole doctor` checks. Each check tries the real thing, and none changes the home. */
import { accessSync, constants, existsSync, statfsSync, statSync } from "node:fs";
import { dirname } from "node:path";
import satisfies from "semver/functions/satisfies";
import manifest from "../../package.json" with { type: "json" };
import { MEGABYTE } from "../../shared/sizes";
import { ALL_SETTINGS } from "../built-in";
import { listen } from "../gateway/listen";
import { messageOf } from "../kernel/errors";
import type { Settings, ValuesOf } from "../kernel/settings";
import { PRESETS } from "../plugins/agents/presets";
import { agentSettings } from "../plugins/agents/settings";
import { Chromium } from "../plugins/inspector/chromium";
import { ConfigFile } from "../store/config-file";
import { parseConfig } from "../store/config-parser";
import { checkDatabase } from "../store/database";
import type { Home } from "../store/home";
import { runningServer } from "../store/lock";
import { CpuMeter } from "../system/cpu-use";
import { findProgram, isMissingProgram } from "../system/find-program";
import { memoryUse } from "../system/memory-use";
import { readMounts } from "../system/mounts";
import { Client } from "./client";
import { DEFAULT_HOST } from "./serve";
import { runOnTerminal } from "./trial-run";

const LOW_DISK_MB = 200;

export interface Finding {
  name: string;
  /** A note is about something that Porthole can run without. */
  status: "ok" | "note" | "failed";
  detail: string;
  fix?: string;
}

type Verdict = Omit<Finding, "name">;
type Config = Pick<ConfigFile, "of">;

/** For the checks that follow a config which cannot be read. */
const DEFAULTS: Config = {
  of: <Declared extends Settings>(declared: Declared) =>
    parseConfig("", "", [declared]).config as ValuesOf<Declared>,
};

export async function* runChecks(home: Home, port: number): AsyncGenerator<Finding> {
  let config = DEFAULTS;
  const checks: Record<string, () => Verdict | Promise<Verdict>> = {
    Node: checkNode,
    PTY: checkTerminal,
    Home: () => checkHome(home),
    Resources: checkResources,
    Config() {
      const { warnings, path } = (config = new ConfigFile(home, ALL_SETTINGS));
      if (warnings.length > 0) return { status: "note", detail: warnings.join(" "), fix: `Edit ${path}.` };
      return { status: "ok", detail: existsSync(path) ? path : "There is none, so the defaults hold." };
    },
    Port: () => checkPort(home, port),
    Chromium: () => checkChromium(config),
    Agents: () => checkAgents(config),
  };
  for (const [name, check] of Object.entries(checks)) {
    try {
      yield { name, ...(await check()) };
    } catch (error) {
      // Porthole's own errors end with their fix.
      yield { name, status: "failed", detail: messageOf(error) };
    }
  }
}

function checkNode(): Verdict {
  const { node: wanted } = manifest.engines;
  if (satisfies(process.versions.node, wanted)) return { status: "ok", detail: process.version };
  const fix = "Install the current LTS release from https://nodejs.org.";
  return { status: "failed", detail: `This is ${process.version}, and Porthole needs ${wanted}.`, fix };
}

async function checkTerminal(): Promise<Verdict> {
  try {
    const exitCode = await runOnTerminal("test -t 1");
    if (exitCode !== 0) throw new Error("A program on it did not see a terminal.");
    return { status: "ok", detail: "A program runs on a terminal." };
  } catch (error) {
    const fix = "Run `npm rebuild node-pty` where Porthole is installed, and check that /dev/pts is mounted.";
    return { status: "failed", detail: messageOf(error), fix };
  }
}

function checkHome(home: Home): Verdict {
  let nearest = home.root;
  while (!existsSync(nearest)) nearest = dirname(nearest);
  try {
    if (!statSync(nearest).isDirectory()) throw new Error("It is a file.");
    accessSync(nearest, constants.R_OK | constants.W_OK | constants.X_OK);
  } catch {
    const fix = `Make ${home.root} a directory of your own, or choose another with --home.`;
    return { status: "failed", detail: `${nearest} is not a directory that you can write.`, fix };
  }
  checkDatabase(home);

  const { bavail, bsize } = statfsSync(nearest);
  const freeMb = Math.floor((bavail * bsize) / MEGABYTE);
  const place = nearest === home.root ? home.root : `${home.root} will be made`;
  const detail = `${place}, with ${freeMb.toLocaleString("en-US")} MB free.`;
  if (freeMb >= LOW_DISK_MB) return { status: "ok", detail };
  return { status: "note", detail, fix: "Free some space, or lower retention.total_mb in config.yaml." };
}

/** Of the shell that asks. A server that systemd starts may have other limits. */
function checkResources(): Verdict {
  const mounts = readMounts();
  const { cores, machineCores } = new CpuMeter().read(mounts);
  const { totalBytes, machineBytes } = memoryUse(mounts);
  const cpu = partOf(cores, machineCores, machineCores === 1 ? "core" : "cores");
  const memory = partOf(
    Math.floor(totalBytes / MEGABYTE),
    Math.floor(machineBytes / MEGABYTE),
    "MB of memory",
  );
  return { status: "ok", detail: `A server started here may use ${cpu} and ${memory}.` };
}

function partOf(allowed: number, all: number, unit: string): string {
  const whole = `${all.toLocaleString("en-US")} ${unit}`;
  return allowed < all ? `${allowed.toLocaleString("en-US")} of the machine's ${whole}` : whole;
}

async function checkPort(home: Home, port: number): Promise<Verdict> {
  const address = runningServer(home);
  if (address) {
    await new Client(home).call("whoami", {});
    return { status: "ok", detail: `This home's server answers at ${address.url}.` };
  }
  (await listen(DEFAULT_HOST, port)).server.close();
  return { status: "ok", detail: `${port} is free. \`porthole\` starts the server.` };
}

async function checkChromium(config: Config): Promise<Verdict> {
  const chromium = new Chromium(config, { warn() {} });
  try {
    const context = await chromium.newContext({});
    return { status: "ok", detail: `Version ${context.browser()?.version()} starts.` };
  } catch (error) {
    return { status: "note", detail: messageOf(error) };
  } finally {
    await chromium.close();
  }
}

function checkAgents(config: Config): Verdict {
  const { acpAgents, configs: models } = config.of(agentSettings);
  const missing = Object.values(acpAgents)
    .filter(({ command, env }) => isMissingProgram(command, env.PATH))
    .map(({ command }) => command);
  if (missing.length > 0) {
    const fixes = missing.map((command) => {
      const install = PRESETS.find((preset) => preset.command === command)?.install;
      return install ? `Run \`${install}\`.` : `Install ${command}, or give its full path in config.yaml.`;
    });
    return { status: "failed", detail: `Not on PATH: ${missing.join(", ")}.`, fix: fixes.join(" ") };
  }

  const configured = [...Object.keys(acpAgents), ...models.map(({ name }) => name)];
  if (configured.length > 0) return { status: "ok", detail: `Configured: ${configured.join(", ")}.` };
  const found = PRESETS.filter(({ command }) => findProgram(command)).map(({ name }) => name);
  const detail = `None is configured.${found.length > 0 ? ` On PATH: ${found.join(", ")}.` : ""}`;
  return { status: "note", detail, fix: "To chat with one, open Agents in the dashboard." };
}
