import { z } from "zod";
import { type CallContext, defineTool } from "../../../kernel/tool";
import type { ApprovalRequest, Approvals } from "../../approvals/plugin";
import type { Chooser } from "../chooser";
import type { LiveEditor } from "../provider";
import { answeredBy, command, EDITOR_TOOL, page, whichIde } from "../schemas";

const RUN_COMMAND = "ide_run_command";
const MAX_ARGUMENTS_LENGTH = 100_000;
const MAX_TIMEOUT_MS = 600_000;

export const commandTools = (chooser: Chooser, approvals: Approvals) => ({
  ide_list_commands: defineTool({
    ...EDITOR_TOOL,
    name: "ide_list_commands",
    description: "List the commands that an attached IDE can run. There are thousands, so filter them.",
    effect: "read",
    input: z.strictObject({ ...whichIde, id_contains: z.string().max(200).optional(), ...page }),
    output: z.object({ ...answeredBy, commands: z.array(command), total: z.int() }),
    run: ({ id_contains = "", limit, offset, ...wish }, call) =>
      chooser.ask("commands", wish, call, async ({ able }) => {
        const part = id_contains.toLowerCase();
        const matches = (await able.list(call.signal)).filter(({ id }) => id.toLowerCase().includes(part));
        matches.sort((a, b) => (a.id < b.id ? -1 : 1));
        return { commands: matches.slice(offset, offset + limit), total: matches.length };
      }),
  }),

  [RUN_COMMAND]: defineTool({
    ...EDITOR_TOOL,
    name: RUN_COMMAND,
    description: "Run a command in an attached IDE. For an agent, a person approves each call first.",
    effect: "write",
    openWorld: true,
    wholeFields: ["arguments"],
    input: z.strictObject({
      ...whichIde,
      id: z.string().min(1).max(500).describe("From ide_list_commands."),
      arguments: z
        .array(z.unknown())
        .max(100)
        .refine(
          (values) => JSON.stringify(values).length <= MAX_ARGUMENTS_LENGTH,
          `They may take at most ${MAX_ARGUMENTS_LENGTH} characters as JSON`,
        )
        .default([])
        .describe(
          'JSON, in which {"$uri": "/a/file"} is a Uri, {"$position": [line, column]} a Position, and ' +
            '{"$range": [line, column, line, column]} a Range, counted from 1.',
        ),
      timeout_ms: z.int().min(1).max(MAX_TIMEOUT_MS).default(30_000),
    }),
    output: z.object({
      ...answeredBy,
      result: z.unknown().describe("What the command returned, or null."),
      result_truncated: z.literal(true).optional(),
    }),
    run: ({ ide_id, timeout_ms, ...wanted }, call) =>
      chooser.ask(
        "commands",
        { ide_id },
        call,
        async ({ ide, able }) => {
          if (call.caller.kind !== "person") await approvals.require(requestFor(ide, wanted, call), call);
          return able.run({ ...wanted, timeoutMs: timeout_ms }, call.signal);
        },
        // The request names the IDE, so an agent needs no leave to attach besides.
        { withoutLeave: true },
      ),
  }),
});

/** It offers no "always", since one command can do anything, such as type in a terminal. */
function requestFor(
  ide: LiveEditor,
  wanted: { id: string; arguments: unknown[] },
  { caller }: CallContext,
): ApprovalRequest {
  return {
    tool: RUN_COMMAND,
    title: `${caller.name} wants to run a command in the editor ${ide.name} (${ide.id})`,
    content: [
      { kind: "code", label: "Command", text: wanted.id },
      { kind: "code", label: "Arguments", text: JSON.stringify(wanted.arguments, undefined, 2) },
    ],
    options: [
      { option_id: "allow_once", kind: "allow_once", label: "Allow once" },
      { option_id: "reject_once", kind: "reject_once", label: "Reject" },
    ],
  };
}
