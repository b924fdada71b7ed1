import { setTimeout as delay } from "node:timers/promises";
import { z } from "zod";
import { looksLikePattern } from "../../../../shared/pattern-signs";
import { type CallContext, defineTool } from "../../../kernel/tool";
import { Navigated } from "../failures";
import { outlineOf } from "../outline";
import {
  componentId,
  componentInfo,
  componentProperties,
  coordinate,
  coordinateSpace,
  type Matches,
  matches,
  pageId,
  refinePattern,
  UI_TOOL,
  warnings,
} from "../schemas";
import type { UiTarget } from "../target";
import type { Targets } from "../targets";

const MAX_NODES = 5000;
const MAX_DEPTH = 500;
const SEARCH_AGAIN_MS = 100;
const THERE_IS_MORE = "There is more. Raise max_depth or max_nodes, or give a component id as root_selector.";

/** IDE Introspector's spellings are taken too. */
const SEARCH_FIELDS = {
  name: "name",
  text: "text",
  accessible_name: "accessible_name",
  tool_tip_text: "tool_tip_text",
  class_name: "class_name",
  accessibleName: "accessible_name",
  toolTipText: "tool_tip_text",
  className: "class_name",
} as const;

const searchField = z.enum(Object.keys(SEARCH_FIELDS) as (keyof typeof SEARCH_FIELDS)[]);

const searching = {
  include_invisible: z.boolean().default(false),
  limit: z.int().min(1).max(1000).default(50),
  offset: z.int().min(0).max(1e9).default(0),
  wait_seconds: z.number().min(0).max(50).default(0).describe("How long to wait for a first match."),
  page_id: pageId,
};

export function componentTools(targets: Targets) {
  const search = async (
    { page_id, wait_seconds }: { page_id: string; wait_seconds: number },
    context: CallContext,
    find: (target: UiTarget) => Promise<Matches>,
  ): Promise<Matches> => {
    const target = await targets.get(page_id, context);
    const deadline = performance.now() + wait_seconds * 1000;
    while (performance.now() < deadline) {
      try {
        const found = await find(target);
        if (found.total > 0) return found;
      } catch (error) {
        if (!(error instanceof Navigated)) throw error;
      }
      await delay(SEARCH_AGAIN_MS, undefined, { signal: context.signal });
    }
    return find(target);
  };

  return {
    ui_get_tree: defineTool({
      ...UI_TOOL,
      name: "ui_get_tree",
      description:
        "Get a page's components with their ids, through frames and open shadow roots. " +
        "An id lasts as long as its element. For one component, a search is far shorter.",
      effect: "read",
      input: z.strictObject({
        format: z
          .enum(["nodes", "outline"])
          .optional()
          .describe(
            "A model gets an outline, of every depth. Others get nodes: a flat list, breadth first, with bounds.",
          ),
        max_depth: z.int().min(0).max(MAX_DEPTH).default(12),
        root_selector: z
          .string()
          .min(1)
          .max(1000)
          .optional()
          .describe("frame, dialog, tool_window:ID, a component id or, in a web page, a CSS selector."),
        include_invisible: z.boolean().default(false),
        include_properties: z.boolean().default(false).describe("Add each component's attributes."),
        truncate_property_value_at: z.int().min(1).max(10_000).default(200),
        fold_wrappers: z
          .boolean()
          .default(true)
          .describe("Leave out a web page's elements that are only for layout."),
        max_nodes: z.int().min(1).max(MAX_NODES).default(MAX_NODES),
        page_id: pageId,
      }),
      output: z.object({
        outline: z
          .string()
          .optional()
          .describe("In place of the nodes: a line for each, which ends in its id."),
        nodes: z.array(componentInfo),
        total: z.int().describe("How many components were read."),
        root_ids: z.array(z.string()),
        truncated: z.boolean(),
        warnings,
      }),
      forModels: {
        defaults: ({ format }) =>
          format === "nodes" ? {} : { format: "outline" as const, max_depth: MAX_DEPTH },
      },
      async run({ page_id, root_selector: root, ...input }, context) {
        const target = await targets.get(page_id, context);
        const rootId = componentId.safeParse(root).data;
        const query = {
          rootId,
          rootSelector: rootId ? undefined : root,
          maxDepth: input.max_depth,
          maxNodes: input.max_nodes,
          maxLength: input.truncate_property_value_at,
          includeInvisible: input.include_invisible,
          includeProperties: input.include_properties,
          foldWrappers: input.fold_wrappers,
        };
        const tree = await target.tree(query);
        if (tree.root_ids.length === 0) tree.warnings.push("Nothing on the page matches root_selector.");
        if (tree.truncated) tree.warnings.push(THERE_IS_MORE);
        const total = tree.nodes.length;
        return input.format === "outline"
          ? { ...tree, outline: outlineOf(tree), nodes: [], total }
          : { ...tree, total };
      },
    }),

    ui_find_by_name: defineTool({
      ...UI_TOOL,
      name: "ui_find_by_name",
      description: "Find a page's components by their text, accessible name, tooltip or id.",
      effect: "read",
      input: z
        .strictObject({
          query: z.string().min(1).max(1000),
          match_mode: z.enum(["contains", "exact", "regex"]).default("contains"),
          case_sensitive: z.boolean().default(false),
          search_in: z
            .array(searchField)
            .min(1)
            .default(["name", "text", "accessible_name", "tool_tip_text"]),
          ...searching,
        })
        .superRefine(({ query, match_mode }, refinement) => {
          if (match_mode === "regex") refinePattern(query, "query", refinement);
        }),
      output: matches,
      async run(input, context) {
        const query = {
          query: input.query,
          matchMode: input.match_mode,
          caseSensitive: input.case_sensitive,
          searchIn: input.search_in.map((field) => SEARCH_FIELDS[field]),
          includeInvisible: input.include_invisible,
          limit: input.limit,
          offset: input.offset,
        };
        const found = await search(input, context, (target) => target.findByName(query));
        if (found.total === 0 && input.match_mode !== "regex" && looksLikePattern(input.query))
          found.warnings.push(
            'The query was taken as plain text. For a regular expression, set match_mode to "regex".',
          );
        return found;
      },
    }),

    ui_find_by_xpath: defineTool({
      ...UI_TOOL,
      name: "ui_find_by_xpath",
      description:
        "Find a page's components by XPath 1.0, in every frame. Besides the real attributes there are @text, " +
        "@accessibleName, @accessibleRole and @toolTipText, as in //button[@text='Run']. In a JVM a step is a class " +
        "or a superclass, and div is any component, as in //div[@class='ActionButton' and @text='Run'].",
      effect: "read",
      input: z.strictObject({ xpath: z.string().min(1).max(4000), ...searching }),
      output: matches,
      run(input, context) {
        const { xpath, include_invisible: includeInvisible, limit, offset } = input;
        return search(input, context, (target) =>
          target.findByXpath({ xpath, includeInvisible, limit, offset }),
        );
      },
    }),

    ui_find_by_coordinates: defineTool({
      ...UI_TOOL,
      name: "ui_find_by_coordinates",
      description: "Find the deepest component at a point of a page, then its ancestors.",
      effect: "read",
      input: z.strictObject({
        x: coordinate,
        y: coordinate,
        coordinate_space: coordinateSpace.default("screen"),
        return_ancestors: z.boolean().default(true),
        page_id: pageId,
      }),
      output: matches,
      async run({ page_id, x, y, coordinate_space, return_ancestors }, context) {
        const target = await targets.get(page_id, context);
        const { matches: lineage, warnings: noted } = await target.findAt({ x, y }, coordinate_space);
        const found = return_ancestors ? lineage : lineage.slice(0, 1);
        return { matches: found, total: found.length, warnings: noted };
      },
    }),

    ui_get_properties: defineTool({
      ...UI_TOOL,
      name: "ui_get_properties",
      description:
        "Get a component's state, accessibility, attributes and styles, and selectors that find it.",
      effect: "read",
      input: z.strictObject({
        component_id: componentId,
        include_client_properties: z
          .boolean()
          .default(true)
          .describe("Its attributes and computed styles, or Swing's client properties."),
        include_accessible_context: z.boolean().default(true),
        include_lineage: z.boolean().default(false).describe("Add the component itself, then its ancestors."),
        page_id: pageId,
      }),
      output: componentProperties,
      async run({ page_id, component_id, ...input }, context) {
        const target = await targets.get(page_id, context);
        return target.properties(component_id, {
          includeClientProperties: input.include_client_properties,
          includeAccessibleContext: input.include_accessible_context,
          includeLineage: input.include_lineage,
        });
      },
    }),
  };
}
