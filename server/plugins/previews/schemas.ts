import { z } from "zod";
import type { Resource } from "../../kernel/caller";
import type { BusEvent } from "../../kernel/events";

export const previewId = z.string().min(1).max(64);

export const previewInfo = z.object({
  preview_id: z.string(),
  url: z.string().describe("It holds no secret. Outside a browser, send a token as x-porthole-token."),
  name: z.string(),
  process_id: z.string().optional().describe("The latest run. A port that an admin added has none."),
  port: z.int().optional().describe("The one that it last led to."),
  warning: z.string().optional(),
});

export const requestInfo = z.object({
  time: z.int(),
  method: z.string(),
  path: z.string().describe("Without its query."),
  status: z.int(),
  duration_ms: z.number().describe("Until the answer began."),
  port: z.int().optional(),
});

export type PreviewInfo = z.infer<typeof previewInfo>;
export type RequestInfo = z.infer<typeof requestInfo>;
export type PreviewEvent = BusEvent<"preview.changed" | "preview.requested", null>;

export function previewResource(id: string): Resource {
  return { type: "preview", id };
}
