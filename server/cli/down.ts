import { type Command, Option } from "commander";
import type { Client } from "./client";
import { defineCommand } from "./command";
import { connectToChange } from "./connect";
import { FILE_OPTION, findStacks, noStackError } from "./find-stack";
import { asPlainText } from "./print";
import { shownAlready, showProgress } from "./stack-progress";

export function downCommand(): Command {
  return defineCommand("down", "Stop this directory's stacks, dependents first.", [
    ["down", "the stacks of this directory"],
    ["down -f ../shop/Procfile", "a stack elsewhere"],
    ["down --gone", "clear the stacks of deleted worktrees"],
  ])
    .option(...FILE_OPTION)
    .option("--remove", "take them off the list too, which frees their ports")
    .addOption(new Option("--gone", "stop and remove every stack whose folder has gone").conflicts("file"))
    .action(
      ({ file, remove, gone }: { file?: string; remove?: boolean; gone?: boolean }, command: Command) => {
        const client = connectToChange(command);
        return gone ? clearGone(client) : bringDown(client, file, remove);
      },
    );
}

export async function bringDown(client: Client, file?: string, remove = false): Promise<void> {
  const stacks = await findStacks(client, file);
  if (stacks.length === 0) throw await noStackError(client, file);
  for (const stack of stacks) {
    const stopping = client.call("stack_down", { stack_id: stack.stack_id });
    await showProgress(client, stack, stopping, shownAlready(stack));
    if (remove) await client.call("stack_remove", { stack_id: stack.stack_id });
    console.log(`${stack.file} is down${remove ? ", and removed" : ""}.`);
  }
}

async function clearGone(client: Client): Promise<void> {
  const { stacks } = await client.call("stack_list", {});
  const gone = stacks.filter(({ folder_gone }) => folder_gone);
  if (gone.length === 0) console.log("No stack's folder has gone.");
  for (const { stack_id, file } of gone) {
    await client.call("stack_remove", { stack_id });
    console.log(asPlainText(`${file} is down, and removed.`));
  }
}
