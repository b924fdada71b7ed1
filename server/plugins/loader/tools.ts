import { z } from "zod";
import { ROLES } from "../../kernel/caller";
import { PLUGIN_STATES, type PluginContext } from "../../kernel/plugin";
import { toolsPoint } from "../../kernel/points";
import { defineTool } from "../../kernel/tool";
import type { Services } from "../services";
import type { Loader } from "./loader";
import { loaderSettings } from "./settings";

const forAdmins = { toolset: "admin", role: "admin", peopleOnly: true } as const;
const pluginId = z.string().min(1).max(255);
const jsonSchema = z.record(z.string(), z.unknown());

const installedPlugin = z.object({
  plugin_id: z.string(),
  name: z.string(),
  version: z.string(),
  description: z.string(),
  path: z.string(),
  state: z.enum(PLUGIN_STATES),
  problem: z.string().optional(),
  tools: z.array(z.string()),
});

type InstalledPlugin = z.infer<typeof installedPlugin>;

export function loaderTools(loader: Loader, { registry, dispatcher, services }: PluginContext<Services>) {
  const describe = (id: string, path: string): InstalledPlugin => {
    const status = registry.plugins().find((plugin) => plugin.id === id);
    const { name = id, version = "", description = "", state = "starting", problem } = status ?? {};
    const tools =
      registry
        .points()
        .find(({ point }) => point.id === toolsPoint.id)
        ?.extensions.values() ?? [];
    const own = [...tools].filter((tool) => tool.pluginId === id).map((tool) => tool.name);
    return { plugin_id: id, name, version, description, path, state, problem, tools: own };
  };
  const describeOne = (id: string): InstalledPlugin =>
    describe(id, loader.sources().find((source) => source.id === id)?.path ?? "");

  return {
    tool_list: defineTool({
      name: "tool_list",
      description:
        "List the tools that the caller may use, with their schemas, and the plugins that give them.",
      toolset: "registry",
      effect: "read",
      role: "viewer",
      compressible: true,
      input: z.strictObject({}),
      output: z.object({
        tools: z.array(
          z.object({
            name: z.string(),
            description: z.string(),
            effect: z.enum(["read", "write"]),
            plugin_id: z.string(),
            toolset: z.string(),
            role: z.enum(ROLES),
            people_only: z.boolean(),
            destructive: z.boolean(),
            open_world: z.boolean(),
            input_schema: jsonSchema,
            output_schema: jsonSchema,
          }),
        ),
        plugins: z.array(z.object({ plugin_id: z.string(), name: z.string() })),
      }),
      run: (_input, { caller }) => ({
        tools: dispatcher.describeTools(caller),
        plugins: registry.plugins().map(({ id, name }) => ({ plugin_id: id, name })),
      }),
    }),

    plugin_list: defineTool({
      ...forAdmins,
      name: "plugin_list",
      description: "List the third-party plugins, with their states and errors.",
      effect: "read",
      input: z.strictObject({}),
      output: z.object({ folder: z.string(), plugins: z.array(installedPlugin) }),
      run: () => ({
        folder: loader.folder,
        plugins: loader.sources().map(({ id, path }) => describe(id, path)),
      }),
    }),

    plugin_set_enabled: defineTool({
      ...forAdmins,
      name: "plugin_set_enabled",
      description: "Enable or disable a third-party plugin. A disabled plugin's code is not run.",
      effect: "write",
      input: z.strictObject({ plugin_id: pluginId, enabled: z.boolean() }),
      output: installedPlugin,
      async run({ plugin_id, enabled }) {
        loader.require(plugin_id);
        const others = services.config.of(loaderSettings).plugins.disabled.filter((id) => id !== plugin_id);
        services.config.edit([[["plugins", "disabled"], enabled ? others : [...others, plugin_id]]]);
        await loader.sync(plugin_id);
        return describeOne(plugin_id);
      },
    }),

    plugin_reload: defineTool({
      ...forAdmins,
      name: "plugin_reload",
      description:
        "Load a third-party plugin afresh from its files, and restart the plugins that depend on it.",
      effect: "write",
      input: z.strictObject({ plugin_id: pluginId }),
      output: installedPlugin,
      async run({ plugin_id }) {
        loader.require(plugin_id);
        await loader.reload(plugin_id);
        return describeOne(plugin_id);
      },
    }),
  };
}
