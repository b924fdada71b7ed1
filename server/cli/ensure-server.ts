import { spawn } from "node:child_process";
import { closeSync, openSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { listen } from "../gateway/listen";
import { PortholeError } from "../kernel/errors";
import { inheritedEnvironment } from "../plugins/processes/environment";
import type { Home } from "../store/home";
import { CLI_PATH } from "../store/installation";
import { isLocked, runningServer } from "../store/lock";
import { withTypedFlags } from "./advice";
import { cleanEnvironment } from "./clean-environment";
import { DEFAULT_HOST, DEFAULT_PORT } from "./serve";

const ERROR_FILE = "logs/start.log";
const START_TIMEOUT_MS = 30_000;
const POLL_MS = 25;

/** Starts the home's server in the background, unless it is running. One at a URL is not ours to start. */
export async function ensureServer(home: Home | URL): Promise<void> {
  if (home instanceof URL || runningServer(home)) return;
  // The server checks too, but a newer release's home must not get even the log of a failed start.
  (await import("../store/database")).checkDatabase(home);
  home.create();
  const port = await listen(DEFAULT_HOST, DEFAULT_PORT).then(
    ({ server }) => new Promise<number>((resolve) => server.close(() => resolve(DEFAULT_PORT))),
    () => 0,
  );

  if (process.stderr.isTTY)
    console.error(withTypedFlags("Starting the server in the background. `porthole shutdown` stops it."));
  // Its stdout is dropped, because the sign-in link must not end up in a file.
  const errors = openSync(home.path(ERROR_FILE), "w", 0o600);
  const args = [CLI_PATH, "serve", "--home", home.root, "--port", String(port)];
  const env = cleanEnvironment(inheritedEnvironment()) as NodeJS.ProcessEnv;
  const server = spawn(process.execPath, args, { env, detached: true, stdio: ["ignore", "ignore", errors] });
  closeSync(errors);
  server.unref();

  const deadline = performance.now() + START_TIMEOUT_MS;
  while (!runningServer(home)) {
    // Ours also exits when another client's server got there first, and that one will do.
    const failed = server.exitCode !== null && !isLocked(home);
    if (failed || performance.now() > deadline) {
      throw new PortholeError("unavailable", `The server did not start. ${home.read(ERROR_FILE)?.trim()}`);
    }
    await setTimeout(POLL_MS);
  }
}
