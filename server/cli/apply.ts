import type { Command } from "commander";
import { defineCommand } from "./command";
import { connectToChange } from "./connect";
import { FILE_OPTION, findStacks, noStackError } from "./find-stack";
import { awaitServices, shownAlready, type WaitFlags, withWaitOptions } from "./stack-progress";

export function applyCommand(): Command {
  const apply = defineCommand(
    "apply",
    "Put an edit of a stack's file in force, and touch only what it changed.",
    [
      ["apply", "do what `porthole status` says is pending"],
      ["apply -f Procfile --no-wait", "for one file, without waiting"],
    ],
  ).option(...FILE_OPTION);
  return withWaitOptions(apply).action(async (flags: WaitFlags & { file?: string }, command: Command) => {
    const client = connectToChange(command);
    const stacks = await findStacks(client, flags.file);
    if (stacks.length === 0) throw await noStackError(client, flags.file);
    const edited = stacks.filter(({ pending, file_error }) => pending || file_error);
    if (edited.length === 0) console.log("Nothing has changed.");
    for (const stack of edited) {
      const applied = await client.call("stack_apply", { stack_id: stack.stack_id });
      const starting = (stack.changes ?? []).filter(
        ({ action }) => action === "start" || action === "restart",
      );
      const names = starting.map(({ service }) => service);
      await awaitServices(
        client,
        applied,
        names,
        { ...flags, wait: flags.wait && names.length > 0 },
        shownAlready(stack),
      );
      console.log(`${stack.file} is in force.`);
    }
  });
}
