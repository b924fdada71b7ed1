import { z } from "zod";
import { LEVELS } from "../../../shared/log-records";
import { STREAMS } from "../../output/format";

export const level = z.enum(LEVELS);

export const logRecord = z.object({
  process_id: z.string(),
  service: z.string().optional(),
  offset: z.int(),
  time: z.int(),
  stream: z.enum(STREAMS),
  level: level.optional(),
  message: z.string(),
  summary: z.string().optional(),
  fields: z.record(z.string(), z.unknown()).optional(),
  cut: z
    .boolean()
    .optional()
    .describe("It is too long, or its JSON is broken, so this is only a part of it."),
  unfinished: z.boolean().optional().describe("Its last line has no line break yet."),
});

export const logError = z.object({
  message: z.string(),
  count: z.int(),
  first_time: z.int(),
  last_time: z.int(),
  process_id: z.string(),
  offset: z.int(),
  service: z.string().optional(),
  new: z.boolean().optional(),
});

export const likelyCause = z.object({ message: z.string(), process_id: z.string(), offset: z.int() });

/** By level. Records without one are under `none`. */
const counts = z.partialRecord(z.enum([...LEVELS, "none"]), z.int());

export const logCounts = z.object({
  total: z.int(),
  by_run: z.record(z.string(), z.int()),
  step_ms: z.int().describe("How long each bucket is."),
  buckets: z.array(z.object({ time: z.int(), counts })).describe("Oldest first, without the empty ones."),
  output_bytes: z
    .int()
    .describe("How much these runs have printed. While it stays the same, so do their records."),
});

export type LogRecord = z.infer<typeof logRecord>;
export type LogError = z.infer<typeof logError>;
export type LikelyCause = z.infer<typeof likelyCause>;
export type LogCounts = z.infer<typeof logCounts>;
