import { z } from "zod";
import { PortholeError } from "../../../kernel/errors";
import { defineTool } from "../../../kernel/tool";
import type { ErrorTexts } from "../error-texts";
import type { Catalogue } from "../catalogue";
import type { IdeIndex } from "../ide-index";
import { extensionInfo, ideInfo, pluginInfo, pointInfo, relation } from "../schemas";
import { textOf } from "../snapshot";
import type { Topics } from "../topics";
import { ideId, optionalText, QUERY } from "./common";

const DASHBOARD_QUERY = { ...QUERY, toolset: "explorer" } as const;

const outline = z.object({
  plugins: z.array(
    pluginInfo.extend({
      relations: z.array(relation),
      extensions: z
        .array(z.tuple([z.int(), z.string(), z.string()]))
        .describe(
          "Each is its point's place in point_names, its class and its name. Either text may be empty.",
        ),
    }),
  ),
  points: z.array(pointInfo).describe("By name. A point declared twice is two rows."),
  point_names: z.array(z.string()).describe("Every point that is extended, declared or not."),
});

function outlineOf(index: IdeIndex, topics: Topics, errors: ErrorTexts): z.infer<typeof outline> {
  const point_names = [...index.extensionsByPoint.keys()];
  const places = new Map(point_names.map((name, place) => [name, place]));
  const plugins = index.plugins.map((plugin) => ({
    ...errors.inPlugin(topics.counted(plugin)),
    relations: plugin.relations,
    extensions: plugin.extensions.map((extension): [number, string, string] => [
      places.get(extension.extension_point_name) ?? -1,
      extension.effective_class ?? "",
      extension.name ?? "",
    ]),
  }));
  return { plugins, points: index.points, point_names };
}

export const dashboardTools = (catalogue: Catalogue, topics: Topics) => ({
  arch_get_outline: defineTool({
    ...DASHBOARD_QUERY,
    name: "arch_get_outline",
    description:
      "Get all of an IDE's plugins, points and extensions in a compact form, to build a tree from.",
    compressible: true,
    input: z.strictObject({ ide_id: ideId }),
    output: outline,
    async run({ ide_id }, call) {
      const { index, errors } = await catalogue.open(ide_id, call);
      return outlineOf(index, topics, errors);
    },
  }),
  arch_get_extension: defineTool({
    ...DASHBOARD_QUERY,
    name: "arch_get_extension",
    description: "Get one extension in full, by its place among its plugin's extensions in the outline.",
    input: z.strictObject({ ide_id: ideId, plugin_id: z.string(), index: z.int().min(0) }),
    output: extensionInfo,
    async run({ ide_id, plugin_id, index }) {
      const { extensions } = (await catalogue.index(ide_id)).plugin(plugin_id);
      const extension = extensions[index];
      if (extension) return extension;
      throw new PortholeError("not_found", `${plugin_id} has only ${extensions.length} extensions.`);
    },
  }),
  arch_get_descriptor: defineTool({
    ...DASHBOARD_QUERY,
    name: "arch_get_descriptor",
    description: "Get the source text of one of a plugin's descriptors, as it was when it was indexed.",
    compressible: true,
    input: z.strictObject({
      ide_id: ideId,
      plugin_id: z.string(),
      descriptor: optionalText.describe("One of the plugin's descriptors. The main one by default."),
    }),
    output: z.object({ descriptor: z.string(), text: z.string() }),
    async run({ ide_id, plugin_id, descriptor }) {
      const { descriptors = [] } = (await catalogue.index(ide_id)).plugin(plugin_id).model;
      const found = descriptors.find(({ path }) => !descriptor || path === descriptor);
      if (found) return { descriptor: found.path, text: textOf(found) };
      const hint = "arch_get_plugin_details lists those that it has.";
      throw new PortholeError("not_found", `${plugin_id} has no such descriptor.`, { hint });
    },
  }),
  arch_refresh_ide: defineTool({
    name: "arch_refresh_ide",
    description: "Search for IDEs again, and read this one anew whatever its file times say.",
    toolset: "explorer",
    effect: "write",
    additive: true,
    role: "operator",
    input: z.strictObject({ ide_id: ideId }),
    output: ideInfo,
    run: ({ ide_id }) => catalogue.refresh(ide_id),
  }),
});
