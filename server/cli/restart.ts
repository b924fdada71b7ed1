import type { Command } from "commander";
import { unlessNotFound } from "../kernel/errors";
import { defineCommand } from "./command";
import { connectToChange } from "./connect";
import { findRun, RUN_ARGUMENT } from "./find-run";
import { findStacks, stackWith } from "./find-stack";

export function restartCommand(): Command {
  return defineCommand("restart", "Stop a process if it is running, launch it again, and print the new id.", [
    ["restart web", "with the same command, directory and environment"],
  ])
    .argument("<process>", RUN_ARGUMENT)
    .action(async (reference: string, _flags: object, command: Command) => {
      const client = connectToChange(command);
      const { process_id } = await findRun(client, reference).catch(async (error: unknown) => {
        unlessNotFound(error);
        if (!stackWith(await findStacks(client), reference)) throw error;
        throw new Error(`The service has no run to restart. \`porthole start ${reference}\` starts it.`);
      });
      const next = await client.call("restart_process", { process_id });
      if (next.reused) console.error("A later run of that name is running, so nothing was restarted.");
      console.log(next.process_id);
    });
}
