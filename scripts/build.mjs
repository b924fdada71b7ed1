/**
 * Installs and builds whatever is stale. With `--server`, it leaves the dashboard out. With `--tools`, it also installs
 * what the tests and checks need.
 */
import { renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { installIfStale } from "./lib/install.mjs";
import { ROOT, runIfStale, runProgram } from "./lib/steps.mjs";

const PACKAGES = ["package.json", "package-lock.json", "tsconfig.json"];

installIfStale({ withTools: process.argv.includes("--tools") });

await runIfStale({
  title: "Generating the database client",
  inputs: ["prisma/schema.prisma", "package-lock.json"],
  stamp: "server/store/generated/.stamp",
  work: () => runProgram(process.execPath, ["node_modules/prisma/build/index.js", "generate", "--no-hints"]),
});

await runIfStale({
  title: "Building the server",
  inputs: ["server", "shared", "companion", "scripts/lib", ...PACKAGES],
  stamp: "dist/server/.stamp",
  async work() {
    await (await import("./lib/bundle.mjs")).bundleServer();
    await (await import("./lib/companion.mjs")).buildCompanion();
  },
});

if (!process.argv.includes("--server")) {
  await runIfStale({
    title: "Building the dashboard",
    inputs: [
      "app",
      "components",
      "public",
      "shared",
      "scripts/lib/compress.mjs",
      "next.config.mjs",
      "postcss.config.mjs",
      ...PACKAGES,
    ],
    stamp: "dist/web/.stamp",
    async work() {
      runProgram(process.execPath, ["node_modules/next/dist/bin/next", "build"]);
      await (await import("./lib/compress.mjs")).compressAssets(join(ROOT, "out"));
      rmSync(join(ROOT, "dist", "web"), { recursive: true, force: true });
      renameSync(join(ROOT, "out"), join(ROOT, "dist", "web"));
    },
  });
}
