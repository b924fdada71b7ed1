import { z } from "zod";
import { defineTool } from "../../../kernel/tool";
import type { Catalogue } from "../catalogue";
import { AREAS, extensionInfo, type PointInfo, pointInfo } from "../schemas";
import {
  containing,
  exactNameHint,
  exactPluginHint,
  ideId,
  optionalPaging,
  optionalText,
  page,
  paging,
  QUERY,
  total,
} from "./common";

const extensionList = z.object({ extensions: z.array(extensionInfo), total });

function isInArea({ area }: PointInfo, wanted: string): boolean {
  return wanted === "all" || wanted === area || (wanted === "both" && area !== "module");
}

export const pointTools = (catalogue: Catalogue) => ({
  arch_list_extension_points: defineTool({
    ...QUERY,
    name: "arch_list_extension_points",
    description:
      "List an IDE's extension points, with who declares each and how many extensions it has. " +
      "The area both is application and project.",
    compressible: true,
    input: z.strictObject({
      ide_id: ideId,
      area: z.enum([...AREAS, "both", "all"]).default("application"),
      declared_by_plugin: optionalText,
      name_contains: optionalText,
      only_dynamic: z.boolean().default(false),
      ...paging(500),
    }),
    output: z.object({ extension_points: z.array(pointInfo), total }),
    forModels: {
      whyEmpty: ({ area, declared_by_plugin }) => [
        area !== "all" && `Only the area "${area}" was searched. Set area to "all" for the others.`,
        exactPluginHint(declared_by_plugin),
      ],
    },
    async run(input) {
      const matches = containing(input.name_contains);
      const points = (await catalogue.index(input.ide_id)).points.filter(
        (point) =>
          isInArea(point, input.area) &&
          (!input.declared_by_plugin || point.declared_by_plugin_id === input.declared_by_plugin) &&
          (!input.only_dynamic || point.is_dynamic) &&
          matches(point.name),
      );
      return { extension_points: page(points, input), total: points.length };
    },
  }),
  arch_list_extensions_for_ep: defineTool({
    ...QUERY,
    name: "arch_list_extensions_for_ep",
    description:
      "List the extensions of one point, such as com.intellij.toolWindow, commands (VS Code) or porthole.tools.",
    compressible: true,
    input: z.strictObject({ ide_id: ideId, extension_point_name: z.string(), ...paging(200) }),
    output: extensionList.extend({ is_declared: z.boolean().describe("Whether the IDE has such a point.") }),
    async run(input) {
      const index = await catalogue.index(input.ide_id);
      const extensions = index.extensionsByPoint.get(input.extension_point_name) ?? [];
      const is_declared = index.pointsByName.has(input.extension_point_name);
      return { extensions: page(extensions, input), total: extensions.length, is_declared };
    },
  }),
  arch_find_extenders_of: defineTool({
    ...QUERY,
    name: "arch_find_extenders_of",
    description:
      "Find who extends a target: a point's name, an extension's class, or the interface that a point asks for. " +
      "Class names are fully qualified.",
    compressible: true,
    input: z.strictObject({
      ide_id: ideId,
      target: z.string(),
      target_kind: z.enum(["auto", "extension_point", "interface"]).default("auto"),
      ...optionalPaging,
    }),
    output: extensionList,
    forModels: { whyEmpty: () => exactNameHint("name_contains of arch_list_extension_points") },
    async run({ ide_id, target, target_kind, ...window }) {
      const index = await catalogue.index(ide_id);
      const isPoint =
        target_kind === "auto"
          ? index.pointsByName.has(target) || index.extensionsByPoint.has(target)
          : target_kind === "extension_point";
      const extensions = (isPoint ? index.extensionsByPoint : index.extensionsByClass).get(target) ?? [];
      return { extensions: page(extensions, window), total: extensions.length };
    },
  }),
});
