import { z } from "zod";
import { PortholeError } from "../../../kernel/errors";
import { type CallContext, defineTool } from "../../../kernel/tool";
import { ItemSearch } from "../item-search";
import {
  componentId,
  interaction,
  item,
  pageId,
  refinePattern,
  UI_ACTION,
  UI_TOOL,
  warnings,
  widgetType,
} from "../schemas";
import type { Targets } from "../targets";

const NO_ITEMS =
  "The component is not a tree, list, table, row of tabs or combo box. Try its parent or a child.";
const ONLY_THE_SELECTION = { offset: 0, limit: 0 };

const choice = z
  .strictObject({
    component_id: componentId,
    index: z.int().min(-1).max(1e9).default(-1).describe("From ui_list_items, which counts from 0."),
    text: z.string().max(2000).optional().describe("The first item that matches. Case matters."),
    path: z
      .array(z.string().max(2000))
      .max(100)
      .default([])
      .describe("In a tree: the texts from a top row down. Rows on the way are expanded."),
    match_mode: z.enum(["exact", "contains", "regex"]).default("exact"),
    page_id: pageId,
  })
  .refine(
    ({ index, text, path }) => [index >= 0, text !== undefined, path.length > 0].filter(Boolean).length === 1,
    "Give exactly one of index, text and path",
  )
  .superRefine(({ text, path, match_mode }, refinement) => {
    if (match_mode !== "regex") return;
    if (text !== undefined) refinePattern(text, "text", refinement);
    for (const step of path) refinePattern(step, "path", refinement);
  });

const itemInteraction = interaction.extend({
  widget_type: widgetType,
  matched_item: item.optional(),
  selection_after: z.array(item).describe("At most 100."),
});

export function itemTools(targets: Targets) {
  const perform = async (
    action: "select" | "activate",
    { page_id, component_id, ...wanted }: z.output<typeof choice>,
    context: CallContext,
  ): Promise<z.output<typeof itemInteraction>> => {
    const target = await targets.get(page_id, context);
    const before = await target.items(component_id, ONLY_THE_SELECTION);
    const about = { component_id, action, widget_type: before.widget_type };
    const refused = (why: string) => ({
      ...about,
      success: false,
      selection_after: before.selection,
      warnings: [why],
    });
    if (before.widget_type === "unsupported") return refused(NO_ITEMS);
    const found = await new ItemSearch(target, component_id, wanted, context.signal).find(before);
    if (typeof found === "string") return refused(found);

    const outcome = await target.actOnItem(component_id, found, action);
    const after = await target.items(component_id, ONLY_THE_SELECTION).catch((error: unknown) => {
      // Choosing an item often closes its dialog or leaves the page, and the choice has still been made.
      if (!(error instanceof PortholeError)) throw error;
      outcome.warnings.push(`The selection could not be read afterwards. ${error.message}`);
    });
    const selection_after = after?.selection ?? [];
    const now = selection_after.find(({ index, text }) => index === found.index && text === found.text);
    return { ...about, ...outcome, matched_item: now ?? found, selection_after };
  };

  return {
    ui_list_items: defineTool({
      ...UI_TOOL,
      name: "ui_list_items",
      description:
        "List the items of a tree, list, table, row of tabs or combo box. A collapsed row's children are left out.",
      effect: "read",
      input: z.strictObject({
        component_id: componentId,
        limit: z.int().min(1).max(1000).default(200),
        offset: z.int().min(0).max(1e9).default(0),
        page_id: pageId,
      }),
      output: z.object({
        component_id: z.string(),
        widget_type: widgetType,
        items: z.array(item),
        total: z.int(),
        warnings,
      }),
      async run({ page_id, component_id, ...paging }, context) {
        const target = await targets.get(page_id, context);
        const { widget_type, items, total, warnings: noted } = await target.items(component_id, paging);
        if (widget_type === "unsupported") noted.push(NO_ITEMS);
        return { component_id, widget_type, items, total, warnings: noted };
      },
    }),

    ui_select_item: defineTool({
      ...UI_ACTION,
      name: "ui_select_item",
      description: "Select an item of a tree, list, table, row of tabs or combo box, by index, text or path.",
      input: choice,
      output: itemInteraction,
      run: (input, context) => perform("select", input, context),
    }),

    ui_activate: defineTool({
      ...UI_ACTION,
      name: "ui_activate",
      description: "Select an item as ui_select_item does, and double-click it, which usually opens it.",
      input: choice,
      output: itemInteraction,
      run: (input, context) => perform("activate", input, context),
    }),
  };
}
