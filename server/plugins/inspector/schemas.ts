import { z } from "zod";
import { messageOf } from "../../kernel/errors";

export const DASHBOARD_PAGE = "porthole";

/** What every tool of the Inspector has in common. */
export const UI_TOOL = { toolset: "ui", role: "operator" } as const;

export const UI_ACTION = { ...UI_TOOL, effect: "write", openWorld: true } as const;

export const pageId = z
  .string()
  .min(1)
  .max(64)
  .default(DASHBOARD_PAGE)
  .describe("From ui_attach or ide_attach. The default is Porthole's own dashboard.");

export const componentId = z
  .string()
  .regex(/^c_[\da-f]{8,16}$/, "A component id looks like c_1a2b0003. Get one from ui_get_tree or a search");

export const coordinate = z.number().min(-1e6).max(1e6);

export const coordinateSpace = z
  .enum(["screen", "frame"])
  .describe(
    "In a JVM, from the corner of the screen or of the active frame. In a web page, both are the viewport.",
  );

export const warnings = z.array(z.string());

export const viewportSide = z.int().min(200).max(4096);

export const bounds = z.object({ x: z.number(), y: z.number(), width: z.number(), height: z.number() });

export const property = z.object({ name: z.string(), value: z.string() });

export const componentInfo = z.object({
  id: z.string(),
  class: z.string().describe("The tag name, or the Java class."),
  class_hierarchy: z.array(z.string()).describe("Its DOM interfaces, or its Java class and superclasses."),
  plugin_id: z.string().optional().describe("In a JVM: the plugin whose class it is."),
  css_classes: z.string().optional(),
  name: z.string().optional().describe("Its id, name or data-testid attribute."),
  accessible_name: z.string().optional(),
  accessible_role: z.string().optional(),
  bounds: bounds.describe("In a web page's viewport, also inside a frame, or on a JVM's screen."),
  visible: z.boolean(),
  enabled: z.boolean(),
  states: z.array(z.string()).optional().describe("In a web page, such as checked, selected or expanded."),
  text: z.string().optional(),
  tool_tip_text: z.string().optional(),
  properties: z.array(property),
  children: z.array(z.string()),
});

export const matches = z.object({ matches: z.array(componentInfo), total: z.int(), warnings });

export const componentProperties = z.object({
  component_id: z.string(),
  class_name: z.string(),
  plugin_id: componentInfo.shape.plugin_id,
  bounds: componentInfo.shape.bounds,
  properties: z.array(property),
  selectors: z.object({ css: z.string().describe("Empty in a JVM."), xpath: z.string() }),
  lineage: z.array(componentInfo).optional(),
  warnings,
});

export const widgetType = z.enum(["tree", "list", "table", "tabbedPane", "comboBox", "unsupported"]);

export const item = z.object({
  index: z.int(),
  text: z.string().describe('As it is shown. A row\'s cells are joined by " | ".'),
  selected: z.boolean(),
  enabled: z.boolean(),
  path: z.array(z.string()).describe("In a tree: the texts from its top row down to itself."),
  depth: z.int(),
  expanded: z.boolean(),
  leaf: z.boolean(),
});

export const interaction = z.object({
  component_id: z.string().optional(),
  action: z.string(),
  success: z.boolean().describe("False if nothing was done. The warnings say why."),
  warnings,
});

export const pageDialog = z.object({
  sequence: z.int().describe("That of its entry in the console."),
  type: z.enum(["alert", "confirm", "prompt", "beforeunload"]),
  message: z.string(),
  default_text: z.string(),
});

export const dialogAnswer = z.strictObject({
  accept: z.boolean(),
  text: z.string().max(100_000).optional().describe("For a prompt. By default the text that it offers."),
  sequence: z.int().optional().describe("The dialog's, so that a later one is not answered by mistake."),
});

export const pageInfo = z.object({
  page_id: z.string(),
  kind: z.enum(["dashboard", "url", "process", "cdp", "popup"]),
  url: z.string(),
  title: z.string(),
  process_id: z.string().optional(),
  opener_id: z.string().optional().describe("The page that opened this popup."),
  opened_time: z.int(),
  ide_id: z.string().optional().describe("Present for a JVM, whose kind is process."),
  capabilities: z.array(z.string()).describe("Which it has of navigate, console, evaluate and color_scheme."),
});

export const CONSOLE_LEVELS = ["debug", "info", "warning", "error"] as const;

export const consoleEntry = z.object({
  sequence: z.int(),
  time: z.int(),
  kind: z.enum(["console", "exception", "request", "dialog"]),
  level: z.enum(CONSOLE_LEVELS),
  text: z.string(),
  source: z.string().optional().describe("The script and line that logged it."),
});

export function refinePattern(source: string, field: string, refinement: z.RefinementCtx): void {
  try {
    void new RegExp(source);
  } catch (error) {
    refinement.addIssue({ code: "custom", path: [field], message: messageOf(error) });
  }
}

export type Bounds = z.infer<typeof bounds>;
export type Point = Pick<Bounds, "x" | "y">;
export type Size = Pick<Bounds, "width" | "height">;
export type Property = z.infer<typeof property>;
export type ComponentInfo = z.infer<typeof componentInfo>;
export type Matches = z.infer<typeof matches>;
export type PageInfo = z.infer<typeof pageInfo>;
export type PageDialog = z.infer<typeof pageDialog>;
export type DialogAnswer = z.infer<typeof dialogAnswer>;
export type ConsoleEntry = z.infer<typeof consoleEntry>;
export type CoordinateSpace = z.infer<typeof coordinateSpace>;
export type ComponentProperties = z.infer<typeof componentProperties>;
export type WidgetType = z.infer<typeof widgetType>;
export type Item = z.infer<typeof item>;
