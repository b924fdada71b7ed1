import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { chromium } from "@playwright/test";
import { canInstall, findProgram } from "./programs";

const PROGRAM_NAMES = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];
/** The same engine without the browser's own windows, which cost more to open than most pages under test. */
const HEADLESS_SHELL = "chromium-headless-shell";
const QUIET = [
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--disable-quic",
];

export function findChromium() {
  const onPath = PROGRAM_NAMES.map(findProgram);
  return [process.env.PORTHOLE_CHROMIUM, ...onPath, chromium.executablePath()].find(
    (path) => path && existsSync(path),
  );
}

/** Finds Chromium or installs it: with apt where we may, and otherwise as Playwright's own download. */
export function ensureChromium() {
  const installers = ["npx playwright install chromium"];
  const hasApt = existsSync("/usr/bin/apt-get");
  if (canInstall) installers.unshift("apt-get update && apt-get install -y chromium");

  for (const installer of installers) {
    if (findChromium()) return;
    console.log(`Chromium is missing. Running: ${installer}`);
    spawnSync(installer, { shell: true, stdio: "inherit", timeout: 300_000 });
  }
  if (findChromium()) return;
  const command = hasApt ? "sudo apt-get install -y chromium" : "npx playwright install chromium";
  throw new Error(
    `The browser tests need Chromium. Run \`${command}\`, or set PORTHOLE_CHROMIUM to its path.`,
  );
}

/** Tests only take longer without it. */
export function tryInstallingHeadlessShell() {
  if (!canInstall || process.env.PORTHOLE_CHROMIUM || findProgram(HEADLESS_SHELL)) return;
  console.log(`Installing ${HEADLESS_SHELL}, if apt has it.`);
  spawnSync("apt-get", ["install", "-y", "--no-upgrade", HEADLESS_SHELL], { timeout: 300_000 });
}

const lightestChromium = () => process.env.PORTHOLE_CHROMIUM ?? findProgram(HEADLESS_SHELL) ?? findChromium();

/** A server's options, for tests that inspect only the dashboard. The shell gives other sites' frames no process of their own. */
export const withLightChromium = () => ({ env: { PORTHOLE_CHROMIUM: lightestChromium() } });

export function launchChromium(args: string[] = []) {
  const executablePath = lightestChromium();
  // At Ctrl-C Playwright would end this process, before the benchmark has shut its servers down.
  return chromium.launch({ executablePath, args: [...QUIET, ...args], handleSIGINT: false });
}
