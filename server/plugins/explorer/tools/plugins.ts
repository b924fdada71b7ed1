import { z } from "zod";
import { defineTool } from "../../../kernel/tool";
import type { Catalogue } from "../catalogue";
import type { IndexedPlugin } from "../ide-index";
import {
  extensionInfo,
  listenerInfo,
  type PluginDetails,
  pluginDetails,
  pluginInfo,
  pointInfo,
  serviceInfo,
  topicInfo,
} from "../schemas";
import type { Topics } from "../topics";
import { containing, ideId, optionalPaging, optionalText, page, QUERY, total } from "./common";

const onByDefault = z.boolean().default(true);
const offByDefault = z.boolean().default(false);

export const pluginTools = (catalogue: Catalogue, topics: Topics) => ({
  arch_list_plugins: defineTool({
    ...QUERY,
    name: "arch_list_plugins",
    description:
      "List an IDE's plugins (in VS Code, its extensions) with their dependencies and counts. " +
      "In a VS Code window, activation says whether each runs, what woke it, and why it failed.",
    compressible: true,
    input: z.strictObject({
      ide_id: ideId,
      include_bundled: onByDefault,
      include_disabled: offByDefault,
      name_or_id_contains: optionalText,
      ...optionalPaging,
    }),
    output: z.object({ plugins: z.array(pluginInfo), total }),
    forModels: {
      whyEmpty: ({ include_disabled }) => [
        !include_disabled && "Disabled plugins are left out, unless include_disabled is true.",
      ],
    },
    async run(input, call) {
      const { index, errors } = await catalogue.open(input.ide_id, call);
      const matches = containing(input.name_or_id_contains);
      const plugins = index.plugins
        .map((plugin) => errors.inPlugin(topics.counted(plugin)))
        .filter(({ is_bundled }) => input.include_bundled || !is_bundled)
        .filter(({ is_enabled }) => input.include_disabled || is_enabled)
        .filter(({ name, id }) => matches(name, id));
      return { plugins: page(plugins, input), total: plugins.length };
    },
  }),
  arch_get_plugin_details: defineTool({
    ...QUERY,
    name: "arch_get_plugin_details",
    description:
      "Get one plugin's description, warnings, dependencies, dependents and all that it declares. " +
      "limit and offset apply to each list: a core plugin has thousands of rows.",
    compressible: true,
    input: z.strictObject({
      ide_id: ideId,
      plugin_id: z.string(),
      include_declared_extension_points: onByDefault,
      include_registered_extensions: onByDefault,
      include_services: onByDefault,
      include_listeners: onByDefault,
      include_topics: onByDefault,
      include_actions: offByDefault,
      ...optionalPaging,
    }),
    output: z.object({
      plugin: pluginDetails,
      declared_extension_points: z.array(pointInfo),
      registered_extensions: z.array(extensionInfo),
      services: z.array(serviceInfo),
      light_services: z.array(serviceInfo).describe("The @Service classes that a running IDE has created."),
      listeners: z.array(listenerInfo),
      topics: z.array(topicInfo),
      topics_warnings: z.array(z.string()).describe("Why there may be more topics than these."),
      actions: z.array(z.string()),
    }),
    async run(input, call) {
      const { ide, index, errors } = await catalogue.open(input.ide_id, call);
      const plugin = index.plugin(input.plugin_id);
      const found =
        input.include_topics && ide.findTopics ? await topics.of([plugin], ide.findTopics) : undefined;
      const rows = <Row>(wanted: boolean, all: Row[] = []): Row[] => (wanted ? page(all, input) : []);
      return {
        plugin: errors.inPlugin({ ...detailsOf(plugin), ...topics.counted(plugin) }),
        declared_extension_points: rows(input.include_declared_extension_points, plugin.points),
        registered_extensions: rows(input.include_registered_extensions, plugin.extensions),
        services: rows(input.include_services, plugin.services),
        light_services: rows(input.include_services, plugin.lightServices),
        listeners: rows(input.include_listeners, plugin.listeners),
        topics: rows(true, found?.topics),
        topics_warnings: found?.warnings ?? [],
        actions: rows(input.include_actions, plugin.model.actions),
      };
    },
  }),
});

function detailsOf({ info, model, relations, dependents }: IndexedPlugin): PluginDetails {
  const { description, path, warnings, aliases = [], content_modules = [], missing_files = [] } = model;
  const descriptors = (model.descriptors ?? []).map((descriptor) => descriptor.path);
  return {
    ...info,
    description,
    path,
    warnings,
    aliases,
    content_modules,
    relations,
    dependents,
    descriptors,
    missing_files,
  };
}
