import { stat } from "node:fs/promises";
import { z } from "zod";
import { PortholeError } from "../../kernel/errors";
import { type CallContext, defineTool } from "../../kernel/tool";
import { resolveTyped } from "../../store/typed-path";
import { IDE_TOOL, ideId, type Ides } from "../ides/plugin";
import { activeEditor, type Editors, projectStatus, tab } from "./provider";

/** An editor shows what is in a file, so even reading one is for operators. */
const EDITOR_TOOL = { ...IDE_TOOL, role: "operator" } as const;

const count = z.int().min(0);
const position = z.int().min(1).max(1_000_000_000).optional();

export function editorTools(editorsOf: (ideId: string) => Editors, ides: Ides) {
  const admitted = async (id: string, call: CallContext): Promise<Editors> => {
    await ides.admit(id, call);
    return editorsOf(id);
  };
  return {
    editor_list_tabs: defineTool({
      ...EDITOR_TOOL,
      name: "editor_list_tabs",
      description: "List the files that are open in an attached IDE, in all of its projects.",
      effect: "read",
      input: z.strictObject({ ide_id: ideId, limit: count.default(200), offset: count.default(0) }),
      output: z.object({ tabs: z.array(tab), total: z.int() }),
      async run({ ide_id, limit, offset }, call) {
        const tabs = await (await admitted(ide_id, call)).tabs(call.signal);
        return { tabs: tabs.slice(offset, offset + limit), total: tabs.length };
      },
    }),

    editor_get_active: defineTool({
      ...EDITOR_TOOL,
      name: "editor_get_active",
      description: "Get the file that the user of an attached IDE is in, with the caret and the selection.",
      effect: "read",
      input: z.strictObject({ ide_id: ideId }),
      output: activeEditor,
      run: async ({ ide_id }, call) => (await admitted(ide_id, call)).active(call.signal),
    }),

    editor_open: defineTool({
      ...EDITOR_TOOL,
      name: "editor_open",
      description: "Open a file in an attached IDE, and put the caret at a line and column.",
      effect: "write",
      additive: true,
      input: z.strictObject({
        ide_id: ideId,
        path: z.string().min(1).max(4096).describe("Absolute, or relative to the project."),
        line: position.describe("From 1."),
        column: position.describe("From 1."),
      }),
      output: z.object({}),
      async run({ ide_id, path: typed, line, column }, call) {
        if (column && !line) throw new PortholeError("invalid_input", "A column needs a line.");
        const editors = await admitted(ide_id, call);
        const path = resolveTyped(call.project, typed);
        const stats = await stat(path).catch(() => undefined);
        if (!stats) throw new PortholeError("not_found", `There is no file ${path} on the server's box.`);
        if (!stats.isFile()) throw new PortholeError("invalid_input", `${path} is not a file.`);
        await editors.open({ path, line, column }, call.signal);
        return {};
      },
    }),

    ide_indexing_status: defineTool({
      ...IDE_TOOL,
      name: "ide_indexing_status",
      description:
        "Say whether an attached IDE is indexing. Its code intelligence is incomplete until it is ready.",
      effect: "read",
      role: "viewer",
      input: z.strictObject({ ide_id: ideId }),
      output: z.object({
        indexing: z.boolean().describe("Whether any project is."),
        ready: z.boolean().describe("Whether a project is open, and none is opening or indexing."),
        projects: z.array(projectStatus),
      }),
      async run({ ide_id }, { signal }) {
        const projects = await editorsOf(ide_id).indexing(signal);
        const ready = projects.length > 0 && projects.every((project) => project.ready);
        return { indexing: projects.some(({ indexing }) => indexing), ready, projects };
      },
    }),
  };
}
