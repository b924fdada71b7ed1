import { z } from "zod";
import { PortholeError } from "../../../kernel/errors";
import { defineTool } from "../../../kernel/tool";
import type { Chooser } from "../chooser";
import { findFile, firstFile } from "../paths";
import {
  activeEditor,
  answeredBy,
  EDITOR_TOOL,
  page,
  position,
  projectStatus,
  tab,
  typedPath,
  whichIde,
} from "../schemas";

const MAX_PREFERRED = 8;

export const editorTools = (chooser: Chooser) => ({
  editor_list_tabs: defineTool({
    ...EDITOR_TOOL,
    name: "editor_list_tabs",
    description: "List the files that are open in an attached IDE.",
    effect: "read",
    input: z.strictObject({ ...whichIde, limit: z.int().min(0).default(200), offset: page.offset }),
    output: z.object({ ...answeredBy, tabs: z.array(tab), total: z.int() }),
    run: ({ limit, offset, ...wish }, call) =>
      chooser.ask("editors", wish, call, async ({ able }) => {
        const tabs = await able.tabs(call.signal);
        return { tabs: tabs.slice(offset, offset + limit), total: tabs.length };
      }),
  }),

  editor_get_active: defineTool({
    ...EDITOR_TOOL,
    name: "editor_get_active",
    description: "Get the file that the user of an attached IDE is in, with the caret and the selection.",
    effect: "read",
    input: z.strictObject(whichIde),
    output: activeEditor.extend(answeredBy),
    run: (wish, call) => chooser.ask("editors", wish, call, ({ able }) => able.active(call.signal)),
  }),

  editor_open: defineTool({
    ...EDITOR_TOOL,
    name: "editor_open",
    description: "Show the user a file in an attached IDE, with the caret at a line and column.",
    effect: "write",
    additive: true,
    input: z.strictObject({
      ...whichIde,
      path: typedPath,
      prefer_paths: z
        .array(typedPath)
        .max(MAX_PREFERRED)
        .optional()
        .describe("The first of these that is a file is opened in place of `path`."),
      line: position.optional(),
      column: position.optional(),
    }),
    output: z.object({ ...answeredBy, path: z.string() }),
    async run({ line, column, prefer_paths = [], ...given }, call) {
      if (column && !line) throw new PortholeError("invalid_input", "A column needs a line.");
      const wish = { ...given, path: (await firstFile(prefer_paths, call.project)) ?? given.path };
      return chooser.ask(
        "editors",
        wish,
        call,
        async ({ able, folders }) => {
          const path = await findFile(wish.path, call.project, await folders());
          await able.open({ path, line, column }, call.signal);
          return { path };
        },
        { anyProject: true },
      );
    },
  }),

  ide_indexing_status: defineTool({
    ...EDITOR_TOOL,
    name: "ide_indexing_status",
    description:
      "Say whether an attached IDE is indexing. Its code intelligence is incomplete until it is ready.",
    effect: "read",
    role: "viewer",
    input: z.strictObject(whichIde),
    output: z.object({
      ...answeredBy,
      indexing: z.boolean().describe("Whether any project is."),
      ready: z.boolean().describe("Whether a project is open, and none is opening, indexing or untrusted."),
      projects: z.array(projectStatus),
      warnings: z.array(z.string()).optional(),
    }),
    run: (wish, call) =>
      chooser.ask(
        "editors",
        wish,
        call,
        async ({ able }) => {
          const { projects, warnings } = await able.indexing(call.signal);
          const ready = projects.length > 0 && projects.every((project) => project.ready);
          return { indexing: projects.some(({ indexing }) => indexing), ready, projects, warnings };
        },
        { withoutLeave: true },
      ),
  }),
});
