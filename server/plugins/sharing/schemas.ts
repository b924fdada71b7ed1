import { z } from "zod";
import type { Resource } from "../../kernel/caller";
import type { BusEvent } from "../../kernel/events";

export const MAX_TILES = 24;
export const anId = z.string().min(1).max(64);

/** Tiles are stored, so fields may only be added. */
const tileFields = {
  kind: z.enum(["terminal", "chart"]).default("terminal"),
  process_id: anId.optional().describe("One run."),
  name: z.string().min(1).max(100).optional().describe("Or the latest run of this name."),
  project: z.string().max(4096).optional().describe("The name's project. By default the caller's."),
  stack_id: anId.optional().describe("Or the latest run of this stack's service."),
  service: z.string().min(1).max(200).optional(),
  wide: z.boolean().default(false).describe("It takes a whole row."),
};

export const tile = z
  .strictObject(tileFields)
  .refine(
    ({ process_id, name, service }) => [process_id, name, service].filter(Boolean).length === 1,
    "give one of process_id, name and service",
  )
  .refine(
    ({ stack_id, service }) => Boolean(stack_id) === Boolean(service),
    "give stack_id and service together",
  );

export const shownTile = z.object({
  ...tileFields,
  current_process_id: z.string().optional().describe("The run that it shows now, if there is one."),
});

export const viewInfo = z.object({
  view_id: z.string(),
  name: z.string(),
  shared: z.boolean(),
  owner: z.object({ user_id: z.string(), name: z.string() }),
  tiles: z.array(shownTile),
});

export const shareInfo = z.object({
  share_id: z.string(),
  label: z.string(),
  user: z.string(),
  process_ids: z.array(z.string()).optional(),
  view_id: z.string().optional(),
  preview_id: z.string().optional(),
  created_time: z.int(),
  expires_time: z.int(),
});

export type Tile = z.infer<typeof tile>;
export type ViewInfo = z.infer<typeof viewInfo>;

/** It carries nothing, since a view may be private. It also comes when a tile moves on to another run. */
export type ViewEvent = BusEvent<"view.changed", null>;

export const viewResource = (id: string): Resource => ({ type: "view", id });
