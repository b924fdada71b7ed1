import { text } from "node:stream/consumers";
import type { Command } from "commander";
import { toPortholeError } from "../kernel/errors";
import { defineCommand } from "./command";
import { connect } from "./connect";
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
    .action(async (tool: string, json: string, _flags: object, command: Command) => {
      const client = EDITOR_TOOL.test(tool) ? connect(command).fromHere() : connect(command);
      const input = json === "-" ? await text(process.stdin) : json;
      try {
        printJson(await withNotice(client.callUntyped(tool, input), STILL_WAITING));
      } catch (thrown) {
        const { code, message } = toPortholeError(thrown);
        console.error(JSON.stringify({ error: { code, message } }, undefined, 2));
        process.exitCode = 1;
      }
    });
}
