/** What the probe's `intellij.structure` answers. */
import { z } from "zod";

const text = z.string().optional();
const attributes = z.record(z.string(), z.string());
const area = z.enum(["application", "project", "module"]);

const extension = z.object({
  plugin_id: text,
  /** On a bean point it is the bean's class, unless the extension was registered in code. */
  class: text,
  id: text,
  /** Absent if the IDE has not kept its XML. */
  attributes: attributes.optional(),
  in_code: z.literal(true).optional(),
});

const point = z.object({
  name: z.string(),
  class: z.string(),
  is_bean: z.boolean(),
  is_dynamic: z.boolean(),
  plugin_id: text,
  extensions: z.array(extension),
});

const service = z.object({ area, attributes, client: text, preload: text });

/** A list that could not be read is absent. */
const plugin = z.object({
  id: z.string(),
  name: text,
  version: text,
  vendor: text,
  path: text,
  is_bundled: z.boolean(),
  since_build: text,
  until_build: text,
  state: z.enum(["active", "disabled", "failed"]),
  error: text,
  /** The descriptors of its content modules and optional parts that loaded. */
  loaded_files: z.array(z.string()).optional(),
  aliases: z.array(z.string()).optional(),
  dependencies: z.array(z.object({ plugin_id: z.string(), optional: z.boolean() })).default([]),
  services: z.array(service).optional(),
  listeners: z
    .array(
      z.object({
        area: area.exclude(["module"]),
        topic_class: z.string(),
        listener_class: z.string(),
        active_in_test_mode: z.boolean(),
        active_in_headless_mode: z.boolean(),
        os: text,
      }),
    )
    .optional(),
  actions: z.array(z.string()).optional(),
});

export const structureReport = z.object({
  plugins: z.array(plugin),
  /** The application, each open project, and then the areas that only descriptors tell of. */
  areas: z.array(
    z.object({
      area,
      project: text,
      points: z.array(point),
      light_services: z.array(z.object({ class: z.string(), plugin_id: text })).default([]),
    }),
  ),
  actions: z.array(z.string()).optional(),
  mcp_server: z.object({ port: z.int(), token_file: text }).optional(),
  platform_jar: text,
  gaps: z.array(z.object({ part: z.string(), reason: z.string() })),
});

export type StructureReport = z.infer<typeof structureReport>;
export type ReportedPlugin = z.infer<typeof plugin>;
export type ReportedPoint = z.infer<typeof point>;
export type ReportedExtension = z.infer<typeof extension>;
export type ReportedService = z.infer<typeof service>;
