import { resolve } from "node:path";
import { text } from "node:stream/consumers";
import type { Command } from "commander";
import { toPortholeError } from "../kernel/errors";
import { Client } from "./client";
import { defineCommand, homeOf } from "./command";
import { printJson, withNotice } from "./print";

const STILL_WAITING = "Still waiting. If the call needs an approval, `porthole open` shows it.";
/** These choose an editor by the project, and the server's may be open in another one. */
const EDITOR_TOOL = /^(editor|code|ide)_/;

export function callCommand(): Command {
  return defineCommand("call", "Call any tool, and print its output as JSON.", [
    ["call list_processes", "with no input"],
    ['call stack_inspect \'{"file": "Procfile"}\' --project .', "with JSON"],
  ])
    .argument("<tool>", "the tool's name, such as list_processes")
    .argument("[json]", "its input, or - to read that from stdin", "{}")
    .option(
      "--project <dir>",
      "the project of the call (default: the server's, but this directory for an editor's tools)",
    )
    .option("--on <name>", "on a hub: the box that runs the call")
    .action(
      async (tool: string, json: string, flags: { project?: string; on?: string }, command: Command) => {
        const { project = EDITOR_TOOL.test(tool) && !flags.on ? "." : undefined } = flags;
        const client = new Client(homeOf(command), {
          project: project && resolve(project),
          host: flags.on,
        });
        const input = json === "-" ? await text(process.stdin) : json;
        try {
          printJson(await withNotice(client.callUntyped(tool, input), STILL_WAITING));
        } catch (thrown) {
          const { code, message } = toPortholeError(thrown);
          console.error(JSON.stringify({ error: { code, message } }, undefined, 2));
          process.exitCode = 1;
        }
      },
    );
}
