import { z } from "zod";

export const PORTHOLE_IDE_ID = "porthole";
export const AREAS = ["application", "project", "module"] as const;

export const ideInfo = z.object({
  ide_id: z.string(),
  kind: z
    .string()
    .describe("porthole, intellij, vscode or jvm; unknown for a path that holds no IDE any more."),
  name: z.string(),
  version: z.string().optional(),
  path: z.string().optional(),
  extensions_path: z
    .string()
    .optional()
    .describe("For an install that runs, the folder that it is read with."),
  pid: z.int().optional().describe("For a running program. For a VS Code window, its extension host's."),
  window: z
    .object({ product: z.string(), folders: z.array(z.string()) })
    .optional()
    .describe("For a VS Code window, whose name is its workspace's."),
  install_ide_id: z
    .string()
    .optional()
    .describe("The install that it runs from. arch_diff from that to this gives what did not load."),
  mcp_server: z
    .object({
      name: z.string(),
      url: z.string(),
      type: z.literal("sse"),
      token: z
        .object({ header: z.string(), file: z.string() })
        .optional()
        .describe("If it asks for one: the header to send, and the file that holds its value."),
    })
    .optional()
    .describe("The IDE's own MCP server, if it listens. Give its name, url and type to mount_save."),
  origin: z.enum(["built_in", "found", "added"]),
  counts: z.enum(["declared", "loaded"]).describe("declared: read from disk, so not all of it need load."),
  state: z
    .enum(["pending", "indexing", "ready", "failed"])
    .describe("The first query indexes a pending IDE."),
  progress: z.object({ done: z.int(), total: z.int() }).optional(),
  error: z.string().optional(),
  revision: z.int().describe("Changes whenever the IDE's content may have."),
  plugins_count: z.int().optional(),
  warnings: z.array(z.string()).describe("The first 100."),
  warnings_count: z.int(),
});

export const relation = z.object({
  plugin_id: z.string().describe("As written: an id, an alias or a module's name."),
  kind: z.enum(["plugin", "module", "pack"]),
  optional: z.boolean(),
  declared_in: z.string().optional().describe("The optional descriptor or content module that names it."),
  status: z.enum(["ok", "disabled", "missing"]),
  resolved_plugin_id: z
    .string()
    .optional()
    .describe("Absent if it is missing, or the IDE itself provides it."),
});

const activation = z.object({
  state: z.enum(["active", "inactive", "failed"]),
  event: z
    .string()
    .optional()
    .describe("What woke it, such as onLanguage:go. api is another extension's call."),
  by_plugin_id: z.string().optional().describe("The extension that asked for it, or that depends on it."),
  error: z.string().optional().describe("Only operators get its text."),
  note: z.string().optional().describe("Why it is inactive, if not because nothing has woken it."),
});

export const pluginInfo = z.object({
  id: z.string(),
  name: z.string(),
  version: z.string().optional(),
  vendor: z.string().optional(),
  is_bundled: z.boolean(),
  is_enabled: z.boolean(),
  state: z.enum(["declared", "starting", "active", "failed", "disabled"]),
  activation: activation.optional().describe("In a VS Code window."),
  since_build: z.string().optional(),
  until_build: z.string().optional(),
  dependencies: z.array(z.object({ plugin_id: z.string(), optional: z.boolean() })),
  declared_extension_points_count: z.int(),
  registered_extensions_count: z.int(),
  services_count: z.int(),
  listeners_count: z.int(),
  topics_count: z.int().describe("0 until events_list_topics or arch_get_plugin_details has searched it."),
  actions_count: z.int(),
  warnings_count: z.int(),
});

export const pluginDetails = pluginInfo.extend({
  description: z.string().optional().describe("As written, so it may hold markup. Show it as text."),
  path: z.string().optional(),
  warnings: z.array(z.string()),
  aliases: z.array(z.string()),
  content_modules: z.array(z.string()),
  relations: z.array(relation).describe("Dependencies of every kind, resolved."),
  dependents: z.array(z.object({ plugin_id: z.string(), optional: z.boolean() })),
  descriptors: z.array(z.string()).describe("Its descriptor files, the main one first."),
  missing_files: z.array(z.string()),
});

const place = {
  descriptor: z.string().optional(),
  line: z.int().optional(),
};

const projects = z.array(z.string()).optional().describe("In a running IDE, the open projects that have it.");

const provider = {
  provided_by_plugin_id: z.string(),
  provided_by_plugin_name: z.string(),
  is_disabled: z.literal(true).optional(),
};

export const pointInfo = z.object({
  name: z.string(),
  kind: z.enum(["INTERFACE", "BEAN_CLASS"]),
  interface_or_bean_class: z.string().optional(),
  /** Which property of an extension holds a class, and of what type. */
  implements: z.array(z.object({ property: z.string(), type: z.string() })).optional(),
  description: z.string().optional(),
  declared_by_plugin_id: z.string().optional().describe("Absent if the point is registered in code."),
  declared_by_plugin_name: z.string().optional(),
  is_disabled: provider.is_disabled,
  is_dynamic: z.boolean(),
  area: z.enum(AREAS),
  projects,
  extensions_count: z.int(),
  ...place,
});

export const extensionInfo = z.object({
  extension_point_name: z.string(),
  name: z.string().optional().describe("Its own id: a tool's name, a command, a tool window."),
  implementation_class: z.string().optional().describe("On a bean point, the bean class."),
  effective_class: z.string().optional().describe("The plugin's own class."),
  additional_attributes: z.record(z.string(), z.string()),
  content: z.string().optional().describe("Any other XML inside it."),
  registered_in_code: z.literal(true).optional(),
  projects,
  ...provider,
  ...place,
});

export const serviceInfo = z.object({
  interface_class: z.string().optional(),
  implementation_class: z.string(),
  test_service_implementation: z.string().optional(),
  headless_implementation: z.string().optional(),
  area: z.enum(AREAS),
  preload: z.enum(["FALSE", "TRUE", "AWAIT", "NOT_HEADLESS", "NOT_LIGHT_EDIT"]),
  client: z.string().optional(),
  os: z.string().optional(),
  overrides: z.boolean(),
  configuration_schema_key: z.string().optional(),
  source: z.enum(["xml", "registry"]),
  is_light: z.literal(true).optional().describe("A @Service class that a running IDE has created."),
  projects,
  ...provider,
});

export const listenerInfo = z.object({
  topic_class: z.string(),
  listener_class: z.string(),
  area: z.enum(["application", "project"]),
  active_in_test_mode: z.boolean(),
  active_in_headless_mode: z.boolean(),
  os: z.string().optional(),
  ...provider,
});

export const topicInfo = z.object({
  id: z.string().describe("The class and the field."),
  declaring_class_name: z.string(),
  field_name: z.string(),
  listener_class_name: z.string().describe("Empty if the class file does not say."),
  on_companion: z.boolean(),
  ...provider,
});

export type IdeInfo = z.infer<typeof ideInfo>;
export type Relation = z.infer<typeof relation>;
export type PluginInfo = z.infer<typeof pluginInfo>;
export type PluginDetails = z.infer<typeof pluginDetails>;
export type PointInfo = z.infer<typeof pointInfo>;
export type ExtensionInfo = z.infer<typeof extensionInfo>;
export type ServiceInfo = z.infer<typeof serviceInfo>;
export type TopicInfo = z.infer<typeof topicInfo>;
export type ListenerInfo = z.infer<typeof listenerInfo>;
