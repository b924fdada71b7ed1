/** The tools that only the built-in engine has. */
import { z } from "zod";
import type { ToolDescription } from "../../kernel/tool";
import { validate } from "../../kernel/validate";
import type { ChatHost, ItemDraft } from "../agents/plugin";
import type { ApprovalContent } from "../approvals/plugin";
import { findTools } from "./find-tools";
import { directoryPage, filePage } from "./pages";
import type { Image } from "./results";

export interface Outcome extends Pick<ItemDraft, "diffs" | "process_ids"> {
  output: string;
  images?: Image[];
}

export interface Workplace {
  host: ChatHost;
  /** Porthole's tools that the chat may call. */
  catalog: ToolDescription[];
  /** Throws unless the user allows it. */
  approve(deed: string, content: ApprovalContent[]): Promise<void>;
  /** How long a result may be for this model. */
  resultTokens(): Promise<number>;
}

interface OwnTool {
  description: string;
  kind: string;
  input: z.ZodType;
  run(input: unknown, place: Workplace): Promise<Outcome>;
}

function ownTool<Input extends z.ZodType>(
  tool: Omit<OwnTool, "input" | "run"> & {
    input: Input;
    run(input: z.output<Input>, place: Workplace): Promise<Outcome>;
  },
): OwnTool {
  return { ...tool, run: async (input, place) => tool.run(validate(tool.input, input, "input"), place) };
}

export const planInput = z.object({
  entries: z.array(z.object({ text: z.string(), status: z.enum(["pending", "in_progress", "completed"]) })),
});

const path = z.string();
const count = z.int().min(1).optional();
const offset = z.int().min(0).default(0);

export const OWN_TOOLS = new Map(
  Object.entries({
    read_file: ownTool({
      description: "Read a text file, or `limit` lines from `line` on.",
      kind: "read",
      input: z.object({ path, line: count, limit: count, column: count }),
      run: async (input, place) => ({
        output: filePage(await read(input.path, place), input, await place.resultTokens()),
      }),
    }),
    list_files: ownTool({
      description: "List a directory.",
      kind: "search",
      input: z.object({ path: path.default("."), offset }),
      run: async (input, place) => ({
        output: directoryPage(await place.host.files.list(input.path), input, await place.resultTokens()),
      }),
    }),
    write_file: ownTool({
      description: "Create a file, or replace all of one.",
      kind: "edit",
      input: z.object({ path, content: z.string() }),
      run: (input, place) => write(input.path, input.content, place),
    }),
    edit_file: ownTool({
      description: "Replace text that occurs exactly once in a file.",
      kind: "edit",
      input: z.object({ path, old_text: z.string().min(1), new_text: z.string() }),
      async run(input, place) {
        const text = await read(input.path, place);
        // Models write LF, whatever the file has.
        const fitted = (part: string): string =>
          text.includes("\r\n") ? part.replaceAll(/\r?\n/g, "\r\n") : part;
        const parts = text.split(text.includes(input.old_text) ? input.old_text : fitted(input.old_text));
        if (parts.length !== 2)
          throw new Error(`old_text occurs ${parts.length - 1} times. It must occur once.`);
        return write(input.path, parts.join(fitted(input.new_text)), place);
      },
    }),
    update_plan: ownTool({
      description: "Show the user your plan. Send all of it each time.",
      kind: "think",
      input: planInput,
      async run({ entries }, { host }) {
        host.timeline.setPlan(entries);
        return { output: "Shown." };
      },
    }),
    find_tools: ownTool({
      description: "Find and load more tools, by keywords or by name.",
      kind: "search",
      input: z.object({ query: z.string().max(500), offset }),
      run: async (input, { catalog }) => ({ output: findTools(catalog, input) }),
    }),
  }),
);

async function read(file: string, { host }: Workplace): Promise<string> {
  return (await host.files.read(file)) ?? Promise.reject(new Error(`${file} does not exist.`));
}

async function write(file: string, text: string, place: Workplace): Promise<Outcome> {
  const change = await place.host.files.write(file, text, (diff) => place.approve(`change ${file}`, [diff]));
  return { output: "Written.", diffs: [{ path: change.label, old_text: change.old_text, new_text: text }] };
}
