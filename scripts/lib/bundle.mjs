import { rmSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import manifest from "../../package.json" with { type: "json" };
import { ROOT } from "./steps.mjs";

const OUTPUT = join(ROOT, "dist", "server");

/** @type {import("esbuild").BuildOptions} */
const SHARED = {
  absWorkingDir: ROOT,
  outdir: OUTPUT,
  bundle: true,
  platform: "node",
  format: "esm",
  target: "node20",
  // Node keeps a script's source in memory, and reads all of it at every start.
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 500,
  // Only native packages are installed. Everything else is in the bundle.
  external: Object.keys(manifest.dependencies),
  // Its main file hides its `require` calls from bundlers.
  alias: { "jsonc-parser": "jsonc-parser/lib/esm/main.js" },
  // Bundled CommonJS packages still call `require` for Node's own modules.
  banner: {
    js: 'import { createRequire as requireFrom } from "node:module"; const require = requireFrom(import.meta.url);',
  },
  logLevel: "warning",
};

/** @returns {Promise<void>} */
export async function bundleServer() {
  rmSync(OUTPUT, { recursive: true, force: true });
  await Promise.all([
    build({ ...SHARED, entryPoints: { cli: "server/cli/main.ts" }, splitting: true }),
    // One file, so that an upgrade cannot take a part away from a running runner.
    build({ ...SHARED, entryPoints: { runner: "server/runner/main.ts" } }),
    build({ ...SHARED, entryPoints: { "reload-hook": "server/plugins/loader/reload-hook.ts" } }),
    build({ ...SHARED, entryPoints: { "pm2-host": "server/plugins/stacks/formats/pm2/node-host.ts" } }),
    // This one runs inside inspected pages.
    build({
      ...SHARED,
      entryPoints: { "inspector-probe": "server/plugins/inspector/probe/main.ts" },
      platform: "browser",
      target: "chrome110",
      format: "iife",
      globalName: "probe",
      banner: {},
    }),
    build({
      ...SHARED,
      entryPoints: {
        "exec-worker": "server/plugins/exec/worker.ts",
        "explorer-worker": "server/plugins/explorer/worker.ts",
        "inspector-worker": "server/plugins/inspector/worker.ts",
        "swing-worker": "server/plugins/swing/worker.ts",
        "logs-worker": "server/plugins/logs/worker.ts",
        "search-worker": "server/plugins/search/worker.ts",
        "intellij-reader": "server/plugins/intellij/reader.ts",
        "vscode-reader": "server/plugins/vscode/reader.ts",
      },
    }),
  ]);
}
