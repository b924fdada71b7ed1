import type { Command } from "commander";
import { defineCommand } from "./command";
import { connectToChange } from "./connect";
import { findRun, RUN_ARGUMENT } from "./find-run";
import { interact } from "./interact";

export function attachCommand(): Command {
  return defineCommand("attach", "Type into a running process from this terminal. Ctrl-] detaches.", [
    ["attach web", "by its name"],
    ["attach 4f2k", "by the start of its id"],
  ])
    .argument("<process>", RUN_ARGUMENT)
    .action(async (reference: string, _flags: object, command: Command) => {
      const client = connectToChange(command);
      await interact(client, await findRun(client, reference), { launchedHere: false });
    });
}
