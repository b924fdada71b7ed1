import type { Command } from "commander";
import type { ProcessInfo } from "../plugins/processes/schemas";
import type { Client } from "./client";
import { defineCommand, forEachNamed, parseNumber } from "./command";
import { connectToChange } from "./connect";
import { findRun, RUN_ARGUMENT } from "./find-run";
import { withNotice } from "./print";

interface KillFlags {
  force?: boolean;
  grace?: number;
}

export function killCommand(): Command {
  return defineCommand("kill", "Stop processes and everything they started.", [
    ["kill web worker", "ask, and force after 5 s"],
    ["kill -f web", "force at once"],
  ])
    .argument("<process...>", RUN_ARGUMENT)
    .option("-f, --force", "send SIGKILL at once")
    .option("--grace <seconds>", "how long to wait before SIGKILL (default: 5)", parseNumber)
    .action(async (references: string[], flags: KillFlags, command: Command) => {
      const client = connectToChange(command);
      const stopping = forEachNamed(references, async (reference) =>
        killRun(client, await findRun(client, reference), flags),
      );
      await withNotice(stopping, "Waiting for it to stop…");
    });
}

export async function killRun(
  client: Client,
  { process_id }: ProcessInfo,
  { force, grace }: KillFlags,
): Promise<void> {
  const outcome = await client.call("kill_process", { process_id, force, grace_seconds: grace });
  if (!outcome.success) throw new Error(outcome.error_message);
  console.log(`Stopped ${process_id}.`);
}
