import { z } from "zod";
import { defineTool } from "../../../kernel/tool";
import { validate } from "../../../kernel/validate";
import type { Processes } from "../processes";
import { actionOutcome, namedProcess, processId } from "../schemas";

export const writeProcessInput = (processes: Processes) =>
  defineTool({
    name: "write_process_input",
    description:
      "Send text to a running process's stdin, to answer a prompt or drive a REPL. " +
      "On a terminal, control characters act as keys: \\u0003 is Ctrl-C.",
    toolset: "process",
    effect: "write",
    essential: true,
    role: "operator",
    openWorld: true,
    secretFields: ["input_data"],
    input: z.strictObject({
      process_id: processId,
      // Protocol Buffers leaves an empty string out of its JSON.
      input_data: z.string().default(""),
      append_newline: z.boolean().default(false).describe("Press Enter after the text."),
      close_stdin: z.boolean().default(false).describe("Send end-of-file after the text."),
      encoding: z.enum(["utf8", "base64"]).default("utf8").describe("base64 for bytes that are not text."),
    }),
    output: actionOutcome,
    resources: namedProcess,
    verb: "type into",
    onlyWhileAlive: true,
    async run({ process_id, input_data, append_newline, close_stdin, encoding }) {
      if (encoding === "base64") validate(z.base64(), input_data, "input_data");
      const run = await processes.get(process_id);
      const enter = run.info.show_in_terminal ? "\r" : "\n";
      const bytes = Buffer.concat([
        Buffer.from(input_data, encoding),
        Buffer.from(append_newline ? enter : ""),
      ]);
      return processes.write(run, bytes, close_stdin);
    },
  });
