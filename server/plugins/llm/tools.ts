import { jsonSchema, type JSONSchema7, type Tool, tool, type ToolSet } from "ai";
import { z } from "zod";
import type { Dispatcher } from "../../kernel/dispatcher";
import { messageOf } from "../../kernel/errors";
import { type ToolDescription } from "../../kernel/tool";
import { chatNames } from "../../kernel/toolsets";
import { type ChatHost, type ItemDraft, linesOf } from "../agents/plugin";
import type { ApprovalContent } from "../approvals/plugin";

const MAX_RESULT_LENGTH = 60_000;

export interface Toolbox {
  name: string;
  host: ChatHost;
  dispatcher: Dispatcher;
  signal: AbortSignal;
  /** Resolves once the text that came before a call is in the timeline, and earlier calls are over. */
  inTurn: <Result>(toolCallId: string, work: () => Promise<Result>) => Promise<Result>;
}

type Outcome = Pick<ItemDraft, "diffs" | "process_ids"> & { output: string };

const path = z.string().describe("Relative to the working directory.");
const readInput = z.object({ path, line: z.int().min(1).optional(), limit: z.int().min(1).optional() });
const listInput = z.object({ path: path.default(".") });
const writeInput = z.object({ path, content: z.string() });
const editInput = z.object({ path, old_text: z.string().min(1), new_text: z.string() });

export function toolsOf(box: Toolbox): ToolSet {
  const { host, dispatcher, signal } = box;
  const toolsets = chatNames(dispatcher.toolsets()).join();
  const described = dispatcher.describeTools(host.callContext(signal).caller, toolsets);
  const write = async (toolName: string, file: string, text: string): Promise<Outcome> => {
    const change = await host.files.write(file, text, (diff) =>
      approve(box, toolName, `change ${file}`, [diff]),
    );
    return { output: "Written.", diffs: [{ path: change.label, old_text: change.old_text, new_text: text }] };
  };
  const read = async (file: string): Promise<string> =>
    (await host.files.read(file)) ?? Promise.reject(new Error(`${file} does not exist.`));

  return {
    ...Object.fromEntries(described.map((description) => [description.name, portholeTool(description, box)])),
    read_file: tool({
      description: "Read a text file, or some of its lines.",
      inputSchema: readInput,
      execute: recorded(box, "read_file", "read", async (input: z.output<typeof readInput>) => ({
        output: linesOf(await read(input.path), input.line, input.limit),
      })),
    }),
    list_files: tool({
      description: "List a directory.",
      inputSchema: listInput,
      execute: recorded(box, "list_files", "search", async (input: z.output<typeof listInput>) => ({
        output: (await host.files.list(input.path)).join("\n"),
      })),
    }),
    write_file: tool({
      description: "Create a file, or replace all of one.",
      inputSchema: writeInput,
      execute: recorded(box, "write_file", "edit", (input: z.output<typeof writeInput>) =>
        write("write_file", input.path, input.content),
      ),
    }),
    edit_file: tool({
      description: "Replace text that occurs exactly once in a file.",
      inputSchema: editInput,
      execute: recorded(box, "edit_file", "edit", async (input: z.output<typeof editInput>) => {
        const text = await read(input.path);
        // Models write LF, whatever the file has.
        const fitted = (part: string): string =>
          text.includes("\r\n") ? part.replaceAll(/\r?\n/g, "\r\n") : part;
        const parts = text.split(text.includes(input.old_text) ? input.old_text : fitted(input.old_text));
        if (parts.length !== 2)
          throw new Error(`old_text occurs ${parts.length - 1} times. It must occur once.`);
        return write("edit_file", input.path, parts.join(fitted(input.new_text)));
      }),
    }),
    update_plan: tool({
      description:
        "Show the user your plan for a task of several steps. Send all of it each time that it changes.",
      inputSchema: z.object({
        entries: z.array(
          z.object({ text: z.string(), status: z.enum(["pending", "in_progress", "completed"]) }),
        ),
      }),
      execute: ({ entries }, { toolCallId }) =>
        box.inTurn(toolCallId, async () => host.timeline.setPlan(entries)).then(() => "Shown."),
    }),
  };
}

function portholeTool({ name, description, effect, input_schema }: ToolDescription, box: Toolbox): Tool {
  const run = async (input: Record<string, unknown>): Promise<Outcome> => {
    const content: ApprovalContent[] = [
      { kind: "code", label: "Input", text: JSON.stringify(input, undefined, 2) },
    ];
    if (typeof input.command === "string")
      content.unshift({ kind: "command", label: "Command", text: input.command });
    if (effect === "write") await approve(box, name, `call ${name}`, content);
    const output = (await box.dispatcher.call(name, input, box.host.callContext(box.signal))) as {
      process_id?: unknown;
    };
    const isNewRun = effect === "write" && typeof output.process_id === "string";
    return {
      output: JSON.stringify(output),
      process_ids: isNewRun ? [String(output.process_id)] : undefined,
    };
  };
  const inputSchema = jsonSchema<Record<string, unknown>>(input_schema as JSONSchema7);
  return tool({
    description,
    inputSchema,
    execute: recorded(box, name, effect === "write" ? "execute" : "read", run),
  });
}

async function approve(
  { name, host }: Toolbox,
  toolName: string,
  deed: string,
  content: ApprovalContent[],
): Promise<void> {
  // Its own name, so that "always" here is not also leave to use the tool on other people's runs.
  const { allowed } = await host.ask({
    tool: `chat:${toolName}`,
    title: `${name} wants to ${deed}`,
    content,
  });
  if (!allowed)
    throw new Error("The user did not allow this. Do not try it in another way; ask what they want instead.");
}

/** Runs a call with its item in the timeline. A failure goes to the model as the result, so that it can go on. */
function recorded<Input extends Record<string, unknown>>(
  { host: { timeline }, inTurn, signal }: Toolbox,
  toolName: string,
  toolKind: string,
  run: (input: Input) => Promise<Outcome>,
): (input: Input, options: { toolCallId: string }) => Promise<string> {
  return (input, { toolCallId }) =>
    inTurn(toolCallId, async () => {
      signal.throwIfAborted();
      const subject = [input.command, input.path, input.file, input.query].find(
        (value) => typeof value === "string",
      );
      const text = subject === undefined ? toolName : `${toolName}: ${subject.slice(0, 200)}`;
      const call = {
        text,
        tool_name: toolName,
        tool_kind: toolKind,
        input: JSON.stringify(input, undefined, 2),
      };
      const index = timeline.add({ kind: "tool_call", status: "in_progress", ...call });
      const result = await run(input).then(
        (outcome) => ({ ...outcome, status: "completed" as const }),
        (error: unknown) => ({
          output: `Error: ${messageOf(error)}`,
          status: signal.aborted ? ("cancelled" as const) : ("failed" as const),
        }),
      );
      const isCut = result.output.length > MAX_RESULT_LENGTH;
      const output = isCut
        ? `${result.output.slice(0, MAX_RESULT_LENGTH)}\n… (cut; ask for less at once)`
        : result.output;
      timeline.update(index, { ...result, output });
      return output;
    });
}
