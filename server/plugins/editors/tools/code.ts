import { z } from "zod";
import { type CallContext, defineTool } from "../../../kernel/tool";
import type { Chooser, Chosen, Wish } from "../chooser";
import { findFile, findPath } from "../paths";
import {
  answeredBy,
  EDITOR_TOOL,
  foundPlace,
  foundSymbol,
  outlineSymbol,
  page,
  position,
  problem,
  severity,
  typedPath,
  whichIde,
} from "../schemas";

const CODE_TOOL = { ...EDITOR_TOOL, effect: "read" } as const;

const findings = z.object({
  ...answeredBy,
  total: z.int(),
  ready: z.boolean().describe("If false, the list may be incomplete, and the warnings say why."),
  warnings: z.array(z.string()),
});

export function codeTools(chooser: Chooser) {
  const ask = async <Answer extends { warnings: string[] }>(
    wish: Wish,
    call: CallContext,
    work: (chosen: Chosen<"code">) => Promise<Answer>,
  ) => {
    const answer = await chooser.ask("code", wish, call, work);
    return { ready: answer.warnings.length === 0, ...answer };
  };

  const finder = (name: string, description: string, what: "usages" | "definitions") =>
    defineTool({
      ...CODE_TOOL,
      name,
      description,
      input: z.strictObject({ ...whichIde, path: typedPath, line: position, column: position, ...page }),
      output: findings.extend({ locations: z.array(foundPlace) }),
      run: ({ ide_id, path, ...query }, call) =>
        ask({ ide_id, path }, call, async ({ able, folders }) =>
          able[what]({ ...query, path: await findFile(path, call.project, await folders()) }, call.signal),
        ),
    });

  return {
    code_get_problems: defineTool({
      ...CODE_TOOL,
      name: "code_get_problems",
      description:
        "Get errors and warnings from the IDE's language servers. Give a file's path after you edit it: it need " +
        "not be open. Without one, or with a folder, see `covers` for what was checked.",
      input: z.strictObject({
        ...whichIde,
        path: typedPath.optional(),
        severity: severity.default("info").describe("The least."),
        refresh: z
          .boolean()
          .default(true)
          .describe("If false, give what the IDE shows now, without checking."),
        ...page,
      }),
      output: findings.extend({
        problems: z.array(problem).describe("The most severe first."),
        covers: z.string().describe("What was checked."),
      }),
      run: ({ ide_id, path, ...query }, call) =>
        ask({ ide_id, path }, call, async ({ able, folders }) => {
          const found = path ? await findPath(path, call.project, await folders()) : undefined;
          const scope = found?.isFolder ? { folder: found.path } : { file: found?.path };
          return able.problems({ ...query, ...scope }, call.signal);
        }),
    }),

    code_get_structure: defineTool({
      ...CODE_TOOL,
      name: "code_get_structure",
      description: "Get a file's outline from the IDE: its classes, functions and their members, with lines.",
      input: z.strictObject({ ...whichIde, path: typedPath, ...page }),
      output: findings.extend({ symbols: z.array(outlineSymbol) }),
      run: ({ ide_id, path, ...query }, call) =>
        ask({ ide_id, path }, call, async ({ able, folders }) =>
          able.structure(
            { ...query, path: await findFile(path, call.project, await folders()) },
            call.signal,
          ),
        ),
    }),

    code_find_symbol: defineTool({
      ...CODE_TOOL,
      name: "code_find_symbol",
      description: "Find where classes, functions and variables are declared, by a part of their name.",
      input: z.strictObject({ ...whichIde, query: z.string().trim().min(1).max(200), ...page }),
      output: findings.extend({ symbols: z.array(foundSymbol).describe("Exact matches first.") }),
      run: ({ ide_id, ...query }, call) =>
        ask({ ide_id }, call, ({ able }) => able.symbols(query, call.signal)),
    }),

    code_find_usages: finder(
      "code_find_usages",
      "Find every reference to the symbol at a place in a file, its declaration too.",
      "usages",
    ),

    code_find_definition: finder(
      "code_find_definition",
      "Find where the symbol at a place in a file is defined.",
      "definitions",
    ),
  };
}
