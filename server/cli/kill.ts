import type { Command } from "commander";
import { messageOf } from "../kernel/errors";
import { Client } from "./client";
import { defineCommand, homeOf, parseNumber } from "./command";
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
    .action(async (references: string[], { force, grace }: KillFlags, command: Command) => {
      const client = new Client(homeOf(command));
      const stop = async (reference: string): Promise<void> => {
        try {
          const { process_id } = await findRun(client, reference);
          const outcome = await client.call("kill_process", { process_id, force, grace_seconds: grace });
          if (!outcome.success) throw new Error(outcome.error_message);
          console.log(`Stopped ${process_id}.`);
        } catch (error) {
          console.error(`porthole: ${messageOf(error)}`);
          process.exitCode = 1;
        }
      };
      await withNotice(Promise.all(references.map(stop)), "Waiting for it to stop…");
    });
}
