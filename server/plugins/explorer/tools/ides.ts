import { z } from "zod";
import { defineTool } from "../../../kernel/tool";
import type { Catalogue } from "../catalogue";
import { checkIde, problem } from "../check";
import { checkWithout } from "../check-without";
import { type Difference, difference, diffIdes } from "../diff";
import { ideInfo } from "../schemas";
import { ideId, optionalPaging, optionalText, page, QUERY, total } from "./common";

const pagedDifference = difference.extend({
  totals: z.object({ added: total, removed: total, changed: total }),
});

export const ideTools = (catalogue: Catalogue) => ({
  arch_list_ides: defineTool({
    ...QUERY,
    name: "arch_list_ides",
    description:
      "List the IDEs on this box, running or not: IntelliJ-based, the VS Code family, and Porthole itself. " +
      "Pass an ide_id to the other arch, services and events tools. " +
      "Counts read from disk are what is declared. Those of an IDE that ide_attach has attached are what loaded.",
    input: z.strictObject(optionalPaging),
    output: z.object({ ides: z.array(ideInfo), total }),
    async run(input) {
      const ides = await catalogue.list();
      return { ides: page(ides, input), total: ides.length };
    },
  }),
  arch_add_ide: defineTool({
    name: "arch_add_ide",
    description:
      "Add an IDE by path: an IntelliJ or VS Code-family install, a folder of plugins or extensions, " +
      "or one plugin's jar, zip or folder. Returns once it is indexed.",
    toolset: "arch",
    effect: "write",
    additive: true,
    role: "operator",
    input: z.strictObject({ path: z.string().trim().min(1).max(4096) }),
    output: ideInfo,
    run: ({ path }, { project }) => catalogue.add(path, project),
  }),
  arch_remove_ide: defineTool({
    name: "arch_remove_ide",
    description: "Forget an IDE that was added by path. Its files stay.",
    toolset: "arch",
    effect: "write",
    role: "operator",
    input: z.strictObject({ ide_id: z.string() }),
    output: z.object({}),
    async run({ ide_id }) {
      await catalogue.remove(ide_id);
      return {};
    },
  }),
  arch_diff: defineTool({
    ...QUERY,
    name: "arch_diff",
    description:
      "Compare two IDEs' plugins, what each contributes, and extension points. Added means that only " +
      "other_ide_id has it. From an install to its running IDE, removed is what did not load.",
    compressible: true,
    input: z.strictObject({
      ide_id: ideId,
      other_ide_id: z.string(),
      ...optionalPaging,
      members_limit: z.int().min(0).default(50),
    }),
    output: z.object({ plugins: pagedDifference, extension_points: pagedDifference }),
    async run(input) {
      const side = async (id: string) => {
        const ide = await catalogue.ide(id);
        return { index: await ide.index(), info: ide.info() };
      };
      const whole = diffIdes(await side(input.ide_id), await side(input.other_ide_id));
      const paged = ({ added, removed, changed }: Difference) => ({
        added: page(added, input),
        removed: page(removed, input),
        changed: page(changed, input).map((entry) => ({
          ...entry,
          changes: entry.changes.map((change) => ({
            ...change,
            members: change.members?.slice(0, input.members_limit),
          })),
        })),
        totals: { added: added.length, removed: removed.length, changed: changed.length },
      });
      return { plugins: paged(whole.plugins), extension_points: paged(whole.extension_points) };
    },
  }),
  arch_check: defineTool({
    ...QUERY,
    name: "arch_check",
    description:
      "Find plugins that cannot load or failed to activate, and why, duplicates, and extensions of undeclared points. " +
      "With without_plugin_id, find instead what would break if that plugin were disabled.",
    compressible: true,
    input: z.strictObject({ ide_id: ideId, without_plugin_id: optionalText, ...optionalPaging }),
    output: z.object({
      problems: z.array(problem),
      total,
      totals_by_kind: z.record(z.string(), z.int()),
      degraded: z
        .array(problem)
        .describe("With without_plugin_id: each optional part that a plugin would lose."),
    }),
    async run(input, call) {
      const { index, errors } = await catalogue.open(input.ide_id, call);
      const { problems, degraded } = input.without_plugin_id
        ? checkWithout(index, input.without_plugin_id)
        : { problems: checkIde(index), degraded: [] };
      const shown = page(problems, input).map((found) => errors.inProblem(found));
      const totals_by_kind: Record<string, number> = {};
      for (const { kind } of problems) totals_by_kind[kind] = (totals_by_kind[kind] ?? 0) + 1;
      return { total: problems.length, totals_by_kind, problems: shown, degraded };
    },
  }),
});
