import type { Command } from "commander";
import { isCurrent } from "../../shared/run-filter";
import type { Client } from "./client";
import { defineCommand, forEachNamed } from "./command";
import { connectToChange } from "./connect";
import { bringDown } from "./down";
import { findRun } from "./find-run";
import { FILE_OPTION, findStacks, noServiceError, stackWith } from "./find-stack";
import { killRun } from "./kill";
import { asPlainText, withNotice } from "./print";

export function stopCommand(): Command {
  return defineCommand("stop", "Stop services or processes by name, or this directory's stacks.", [
    ["stop worker", "it stays stopped until someone starts it"],
    ["stop", "every service, as `down` does"],
  ])
    .argument("[name...]", "a service of this directory's stack, or a process")
    .option(...FILE_OPTION)
    .action(async (names: string[], { file }: { file?: string }, command: Command) => {
      const client = connectToChange(command);
      if (names.length === 0) return bringDown(client, file);
      const stacks = await findStacks(client, file);
      const stop = async (service: string): Promise<void> => {
        const stack = stackWith(stacks, service);
        if (!stack && file !== undefined) throw await noServiceError(client, stacks, service, file);
        if (!stack) return stopRun(client, service);
        await client.call("stack_control", { stack_id: stack.stack_id, service, action: "stop" });
        console.log(asPlainText(`Stopped ${service}.`));
      };
      await withNotice(forEachNamed(names, stop), "Waiting for it to stop…");
    });
}

/** As for a service, it is no fault that it has stopped already. */
async function stopRun(client: Client, name: string): Promise<void> {
  const run = await findRun(client, name);
  if (isCurrent(run)) await killRun(client, run, {});
  else console.log(asPlainText(`${name} has already ended.`));
}
