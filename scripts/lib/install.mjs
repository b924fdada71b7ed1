import { copyFileSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT, runProgram } from "./steps.mjs";

/** The packages that only tests, checks and the benchmark use. Next asks for TypeScript and the types that stay. */
const TOOLS = [
  /^@(axe-core|bufbuild|playwright)\//,
  /^@modelcontextprotocol\/(inspector|server-everything)$/,
  /^@prisma\/(driver-adapter-utils|schema-engine-wasm)$/,
  /^@types\/(?!(node|react|react-dom)$)/,
  /^(dependency-cruiser|fast-check|knip|oxlint.*|prettier|selenium-webdriver|tsx|vite|vitest)$/,
];

/** @typedef {Record<string, string>} Versions */
/** @typedef {{ dependencies: Versions, devDependencies: Versions }} Manifest */

/**
 * Installs the locked packages, unless node_modules already has them.
 * @param {{ withTools: boolean }} wanted
 * @returns {void}
 */
export function installIfStale({ withTools }) {
  /** @type {Manifest} */
  const manifest = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
  const needed = Object.entries(manifest.devDependencies).filter(
    ([name]) => withTools || !TOOLS.some((pattern) => pattern.test(name)),
  );
  manifest.devDependencies = Object.fromEntries(needed);
  if (isInstalled(manifest)) return;

  console.error("Installing packages…");
  // npm installs what a package.json names, so it is given a copy. No package needs its install script.
  const staging = join(ROOT, ".cache", "install");
  mkdirSync(staging, { recursive: true });
  writeFileSync(join(staging, "package.json"), JSON.stringify(manifest));
  for (const name of ["package-lock.json", ".npmrc"]) copyFileSync(join(ROOT, name), join(staging, name));
  // These flags undo those of an outer `npm install --global`.
  const place = ["--global=false", "--location=project", `--prefix=${staging}`, "--dry-run=false"];
  runProgram("npm", [
    "ci",
    ...place,
    "--include=dev",
    "--ignore-scripts",
    "--no-audit",
    "--no-fund",
    "--loglevel=error",
  ]);
  rmSync(join(ROOT, "node_modules"), { recursive: true, force: true });
  renameSync(join(staging, "node_modules"), join(ROOT, "node_modules"));
  rmSync(staging, { recursive: true });
}

/**
 * @param {Manifest} manifest
 * @returns {boolean}
 */
function isInstalled({ dependencies, devDependencies }) {
  const locked = packagesIn("package-lock.json");
  const installed = packagesIn("node_modules/.package-lock.json");
  const named = Object.keys({ ...dependencies, ...devDependencies }).map((name) => `node_modules/${name}`);
  return [...named, ...Object.keys(installed)].every(
    (path) => !locked[path] || installed[path]?.version === locked[path].version,
  );
}

/**
 * @param {string} lockFile
 * @returns {Record<string, { version?: string }>}
 */
function packagesIn(lockFile) {
  try {
    /** @type {{ packages: Record<string, { version?: string }> }} */
    const lock = JSON.parse(readFileSync(join(ROOT, lockFile), "utf8"));
    return lock.packages;
  } catch {
    return {};
  }
}
