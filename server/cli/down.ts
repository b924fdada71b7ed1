import type { Command } from "commander";
import type { Client } from "./client";
import { defineCommand } from "./command";
import { connect } from "./connect";
import { FILE_OPTION, findStacks, noStackError } from "./find-stack";
import { shownAlready, showProgress } from "./stack-progress";

export function downCommand(): Command {
  return defineCommand("down", "Stop this directory's stacks, dependents first.", [
    ["down", "the stacks of this directory"],
    ["down -f ../shop/Procfile", "a stack elsewhere"],
  ])
    .option(...FILE_OPTION)
    .action(({ file }: { file?: string }, command: Command) => bringDown(connect(command), file));
}

export async function bringDown(client: Client, file?: string): Promise<void> {
  const stacks = await findStacks(client, file);
  if (stacks.length === 0) throw await noStackError(client, file);
  for (const stack of stacks) {
    const stopping = client.call("stack_down", { stack_id: stack.stack_id });
    await showProgress(client, stack, stopping, shownAlready(stack));
    console.log(`${stack.file} is down.`);
  }
}
