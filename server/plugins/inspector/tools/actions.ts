import { z } from "zod";
import { PortholeError } from "../../../kernel/errors";
import { type CallContext, defineTool } from "../../../kernel/tool";
import { componentId, coordinate, dialogAnswer, interaction, pageId, UI_ACTION } from "../schemas";
import type { Aim, Outcome, UiTarget } from "../target";
import { notAWebPage, type Targets } from "../targets";

const offset = coordinate.min(-1).default(-1);
const aim = {
  component_id: componentId.optional(),
  x: offset.describe("From the component's corner, where -1 is its middle. Without one, as bounds are."),
  y: offset,
};

const inputOutcome = interaction.extend({
  dropdown_id: z.string().optional().describe("A select that is now open. Choose with ui_select_item."),
});

function aimOf({ component_id, x, y }: Aim): Aim {
  if (component_id || (x >= 0 && y >= 0)) return { component_id, x, y };
  throw new PortholeError("invalid_input", "Give a component_id, or both x and y.");
}

export function actionTools(targets: Targets) {
  const perform = async (
    action: string,
    { page_id, component_id }: { page_id: string; component_id?: string },
    context: CallContext,
    work: (target: UiTarget) => Promise<Outcome>,
  ): Promise<z.output<typeof inputOutcome>> => ({
    component_id,
    action,
    ...(await work(await targets.get(page_id, context))),
  });

  return {
    ui_click: defineTool({
      ...UI_ACTION,
      name: "ui_click",
      description: "Click a component, scrolling it into view first, or a point of the page.",
      input: z.strictObject({
        ...aim,
        click_count: z.int().min(1).max(3).default(1),
        earlier_clicks: z
          .int()
          .min(0)
          .max(2)
          .default(0)
          .describe("1 makes a double-click of this and the call before."),
        button: z.enum(["left", "middle", "right"]).default("left"),
        accept_dialog: z
          .boolean()
          .default(false)
          .describe("Say yes if the click opens a web page's confirm dialog."),
        page_id: pageId,
      }),
      output: inputOutcome,
      run: (input, context) =>
        perform("click", input, context, (target) => target.click({ ...input, ...aimOf(input) })),
    }),

    ui_type: defineTool({
      ...UI_ACTION,
      name: "ui_type",
      description: "Type into a component, or into whatever has the focus, and optionally press a key.",
      secretFields: ["text", "press"],
      input: z
        .strictObject({
          component_id: componentId.optional(),
          text: z.string().max(100_000).default(""),
          clear: z.boolean().default(false).describe("Replace what the field holds."),
          press: z.string().min(1).max(60).optional().describe("After the text, such as Enter or Control+P."),
          page_id: pageId,
        })
        .refine(({ text, clear, press }) => text || clear || press, "Give text, clear or press"),
      output: inputOutcome,
      run: (input, context) => perform("type", input, context, (target) => target.type(input)),
    }),

    ui_scroll: defineTool({
      ...UI_ACTION,
      name: "ui_scroll",
      description: "Turn the mouse wheel over a component or a point of the page.",
      input: z.strictObject({
        ...aim,
        delta_x: coordinate.default(0),
        delta_y: coordinate.default(0).describe("In pixels. Positive is down."),
        page_id: pageId,
      }),
      output: interaction,
      run: (input, context) =>
        perform("scroll", input, context, (target) =>
          target.scroll(aimOf(input), { x: input.delta_x, y: input.delta_y }),
        ),
    }),

    ui_answer_dialog: defineTool({
      ...UI_ACTION,
      name: "ui_answer_dialog",
      description: "Answer the alert, confirm or prompt that screenshot_watch has held open.",
      secretFields: ["text"],
      input: dialogAnswer.extend({ page_id: pageId }),
      output: interaction,
      run: (input, context) =>
        perform("answer", input, context, (target) => {
          if (target.answerDialog) return target.answerDialog(input);
          throw notAWebPage(input.page_id, "has windows for dialogs. Use ui_click.");
        }),
    }),
  };
}
