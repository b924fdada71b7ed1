import { existsSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import type { Command } from "commander";
import { PortholeError } from "../kernel/errors";
import { leaveShutdownMark } from "../plugins/stacks/shutdown-mark";
import { RunnerClient } from "../runner/client";
import { DEFAULT_GRACE_MS, type Result, runnerDirectory } from "../runner/protocol";
import type { Home } from "../store/home";
import { RUNNER_PATH } from "../store/installation";
import { tryLock } from "../store/lock";
import { Client } from "./client";
import { defineCommand, homeOf } from "./command";
import { withNotice } from "./print";

const SERVER_WAIT_MS = 20_000;
const POLL_MS = 20;

type Outcome = Result<"shutDown">;

export function shutdownCommand(): Command {
  return defineCommand("shutdown", "Stop every process, the runner and the server.", [
    ["shutdown", "nothing of Porthole is left running"],
  ]).action(async (_flags: object, command: Command) => {
    const home = homeOf(command);
    if (!existsSync(home.path("server.lock"))) return console.log(`Porthole has never run on ${home.root}.`);

    const { stopped, survivors } = await withNotice(shutDown(home), "Waiting for the processes to stop…");
    console.log(`Porthole has shut down. It stopped ${stopped} ${stopped === 1 ? "process" : "processes"}.`);
    if (survivors.length > 0) throw new Error(`These pids could not be ended: ${survivors.join(", ")}.`);
  });
}

/** The lock, not server.json, says whether a server is there: it may be starting, stopping or dead. */
async function shutDown(home: Home): Promise<Outcome> {
  const deadline = performance.now() + SERVER_WAIT_MS;
  let outcome: Outcome | undefined;
  for (;;) {
    const release = tryLock(home);
    if (release) return (outcome ? Promise.resolve(outcome) : shutDownRunner(home)).finally(release);
    if (performance.now() > deadline) {
      throw new Error(
        `The server (pid ${home.serverAddress()?.pid}) is not stopping. End it, and try again.`,
      );
    }
    outcome ??= await askServer(home);
    await setTimeout(POLL_MS);
  }
}

async function askServer(home: Home): Promise<Outcome | undefined> {
  try {
    return await new Client(home).call("shutdown_server", {});
  } catch (error) {
    if (error instanceof PortholeError && error.code === "unavailable") return undefined;
    throw error;
  }
}

/** Starts a runner if none is there, because a dead one may have left processes behind. */
async function shutDownRunner(home: Home): Promise<Outcome> {
  home.publishServerAddress(undefined);
  if (!existsSync(runnerDirectory(home.root))) return { stopped: 0, survivors: [] };
  const { client } = await RunnerClient.open(home.root, RUNNER_PATH);
  const outcome = await client.request("shutDown", { force: false, graceMs: DEFAULT_GRACE_MS, by: "owner" });
  await client.closed;
  leaveShutdownMark(home);
  return outcome;
}
