#!/usr/bin/env node
import { existsSync } from "node:fs";

try {
  process.cwd();
} catch {
  // A shell that is left in a removed worktree. Some of the bundle's modules would crash as they load.
  console.error(
    "porthole: this directory has been deleted. From another, `porthole down --gone` clears its stacks.",
  );
  process.exit(1);
}

const bundle = new URL("../dist/server/cli.js", import.meta.url);
if (existsSync(bundle)) {
  await import(bundle.href);
} else {
  console.error("porthole: not built yet. Run `npm start`, or `npm ci && npm run build`.");
  process.exitCode = 1;
}
