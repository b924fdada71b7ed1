import { z } from "zod";
import { type CallContext, defineTool } from "../../../kernel/tool";
import {
  componentId,
  coordinate,
  coordinateSpace,
  pageDialog,
  pageId,
  pageInfo,
  UI_TOOL,
  warnings,
} from "../schemas";
import type { Screenshots } from "../screenshots";
import type { Subject } from "../target";
import type { Targets } from "../targets";

const image = z.object({ type: z.literal("image"), data: z.string(), mimeType: z.string() });

const rendering = {
  format: z.enum(["png"]).default("png"),
  scale: z.number().min(0.05).max(4).default(1),
  page_id: pageId,
};

const screenshot = z.object({
  mime_type: z.string(),
  width: z.int(),
  height: z.int(),
  size_bytes: z.int(),
  url: z.string().describe("It needs the caller's credential, and expires."),
  expires_time: z.int(),
  path: z.string().describe("The file on the box, until then."),
  file_uri: z.string(),
  warnings,
  content: z.array(image).describe("The picture in base64. Over MCP it is an image block."),
});

export function screenshotTools(targets: Targets, screenshots: Screenshots) {
  const take = async (
    subject: Subject,
    { page_id, scale }: { page_id: string; scale: number },
    context: CallContext,
  ): Promise<z.output<typeof screenshot>> => {
    const target = await targets.get(page_id, context);
    const { png, ...picture } = await target.capture(subject, scale);
    return {
      mime_type: "image/png",
      ...picture,
      size_bytes: png.length,
      ...(await screenshots.save(png, context)),
      content: [{ type: "image", data: png.toString("base64"), mimeType: "image/png" }],
    };
  };

  return {
    screenshot_capture: defineTool({
      ...UI_TOOL,
      name: "screenshot_capture",
      description:
        "Take a picture of a page's viewport, of its whole length, of a JVM's windows, or of one component.",
      effect: "read",
      input: z
        .strictObject({
          target: z
            .enum(["component", "active_frame", "all_frames", "screen", "full_page"])
            .optional()
            .describe(
              "Without a component_id the default is active_frame. In a web page the middle three are the viewport.",
            ),
          component_id: componentId.optional(),
          ...rendering,
        })
        .refine(
          (input) => input.target !== "component" || input.component_id,
          "That target needs a component_id",
        ),
      output: screenshot,
      run({ target = "component", component_id, ...input }, context) {
        if (target !== "component") return take(target, input, context);
        return take(component_id ? { componentId: component_id } : "active_frame", input, context);
      },
    }),

    screenshot_crop: defineTool({
      ...UI_TOOL,
      name: "screenshot_crop",
      description: "Take a picture of a rectangle of a page, in view or not, or of a JVM's windows.",
      effect: "read",
      input: z.strictObject({
        x: coordinate,
        y: coordinate,
        width: coordinate.min(1),
        height: coordinate.min(1),
        coordinate_space: coordinateSpace.default("frame"),
        ...rendering,
      }),
      output: screenshot,
      run: ({ x, y, width, height, coordinate_space: space, ...input }, context) =>
        take({ area: { x, y, width, height }, space }, input, context),
    }),

    screenshot_watch: defineTool({
      ...UI_TOOL,
      name: "screenshot_watch",
      description:
        "Wait until a page's picture, address or console changes, and get the picture. Nothing is kept.",
      effect: "read",
      input: z.strictObject({
        after: z.string().max(64).optional().describe("The version last seen. Without it, there is no wait."),
        max_wait_seconds: z.number().min(0).max(50).default(10),
        hold_dialogs: z
          .boolean()
          .default(false)
          .describe("Leave a web page's dialogs open, for ui_answer_dialog."),
        page_id: pageId,
      }),
      output: z.object({
        version: z.string(),
        page: pageInfo,
        x: z.number().describe("With y, width and height: what the picture covers, measured as bounds are."),
        y: z.number(),
        width: z.number(),
        height: z.number(),
        console_sequence: z.int(),
        dialog: pageDialog.optional().describe("One that waits for an answer."),
        content: z
          .array(image)
          .describe("A JPEG of a web page, or a PNG of a JVM. Empty if the picture is the same."),
      }),
      async run({ page_id, after = "", max_wait_seconds, hold_dialogs }, context) {
        const target = await targets.get(page_id, context);
        const { picture, ...view } = await target.watch(after, max_wait_seconds * 1000, {
          holdsDialogs: hold_dialogs,
        });
        const content = picture ? [{ type: "image", ...picture } as const] : [];
        return { ...view, page: await target.info(), content };
      },
    }),
  };
}
