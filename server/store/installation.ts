import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import manifest from "../../package.json" with { type: "json" };

export const VERSION = manifest.version;

// Bundles live in dist/server, which is as deep as this file, so the same path serves the source too.
export const PACKAGE_ROOT = join(dirname(fileURLToPath(import.meta.url)), "..", "..");

/** An entry point of scripts/lib/bundle.mjs. */
export const bundlePath = (name: string): string => join(PACKAGE_ROOT, "dist", "server", `${name}.js`);

export const CLI_PATH = join(PACKAGE_ROOT, "bin", "porthole.js");
export const COMPANION_PATH = join(PACKAGE_ROOT, "dist", "porthole-companion.vsix");
export const EXAMPLE_STACK = join(PACKAGE_ROOT, "examples", "shop", "process-compose.yaml");
export const RUNNER_PATH = bundlePath("runner");
export const WEB_ROOT = join(PACKAGE_ROOT, "dist", "web");
export const MIGRATIONS_ROOT = join(PACKAGE_ROOT, "prisma", "migrations");
