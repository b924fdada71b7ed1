/** `npm run test:interop`: tests with other programs, which it installs. Where it can, it runs them with no network. */
import { spawnSync } from "node:child_process";
import { runIfStale, runProgram } from "./lib/steps.mjs";

await runIfStale({
  title: "Installing the real agents, the MCP conformance suite and a tokenizer",
  inputs: ["tests/interop/package.json", "tests/interop/package-lock.json"],
  stamp: "tests/interop/node_modules/.stamp",
  work: () =>
    runProgram("npm", [
      "ci",
      "--prefix",
      "tests/interop",
      "--ignore-scripts",
      "--no-audit",
      "--no-fund",
      "--loglevel=error",
    ]),
});

runProgram("node_modules/.bin/tsx", ["tests/interop/prepare.ts"]);

const isolation = ["--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"];
const command = ["run", "--config", "tests/interop/vitest.config.ts"];
// These install packages, and so need the network.
const INSTALL_TESTS = "tests/interop/install-";
const vitest = [...command, "--exclude", `${INSTALL_TESTS}*`];
if (spawnSync("unshare", [...isolation, "true"]).status === 0) {
  runProgram("unshare", [...isolation, "node_modules/.bin/vitest", ...vitest]);
} else {
  console.error(
    "No network namespace can be made here, so the agents run with only their settings to keep them offline.",
  );
  runProgram("node_modules/.bin/vitest", vitest);
}
runProgram("node_modules/.bin/vitest", [...command, INSTALL_TESTS]);
