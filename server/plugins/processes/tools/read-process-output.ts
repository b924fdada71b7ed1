import { z } from "zod";
import { PortholeError } from "../../../kernel/errors";
import { defineTool } from "../../../kernel/tool";
import type { StreamName } from "../../../output/format";
import { readPage, readTail } from "../../../output/pages";
import type { Processes } from "../processes";
import { byteOffset, namedProcess, processId, processStatus } from "../schemas";

export const MAX_PAGE_BYTES = 4 * 1024 * 1024;

export const readProcessOutput = (processes: Processes) =>
  defineTool({
    name: "read_process_output",
    description:
      "Read the output of a running or past process. Use tail_lines for the latest lines, or pass the last " +
      'next_offset as offset to get only what is new. Use format "screen" for full-screen programs.',
    toolset: "process",
    effect: "read",
    role: "viewer",
    input: z.strictObject({
      process_id: processId,
      include_stdout: z.boolean().optional().describe("With neither include_* given, both streams come."),
      include_stderr: z.boolean().optional(),
      max_bytes: z.int().min(1).max(MAX_PAGE_BYTES).default(65536),
      offset: byteOffset.default(0).describe("The byte to start from. Both streams share one count."),
      tail_lines: z.int().min(1).optional().describe("Return only this many last lines of each stream."),
      format: z
        .enum(["text", "raw", "screen"])
        .default("text")
        .describe("text: no escape codes, redrawn lines collapsed. screen: what a terminal shows now."),
    }),
    output: z.object({
      stdout: z.string(),
      stderr: z.string(),
      has_more: z.boolean(),
      next_offset: z.int(),
      status: processStatus,
      exit_code: z.int().optional(),
      dropped_bytes: z.int().optional().describe("Bytes of the range that are no longer kept."),
      recording_error: z.string().optional(),
    }),
    resources: namedProcess,
    async run({ process_id, offset, format, max_bytes: maxBytes, tail_lines: lines, ...included }) {
      const run = await processes.get(process_id);
      const { status, exit_code, recording_error } = run.info;
      if (format === "screen") {
        const screen = await processes.screen(run, "text");
        const page = { stdout: screen.data, stderr: "", has_more: false, next_offset: screen.offset };
        return { ...page, status, exit_code, recording_error };
      }

      const request = { offset, maxBytes, format, streams: chosenStreams(included) };
      const log = run.logFrom(offset);
      const page = lines === undefined ? readPage(log, request) : readTail(log, request, lines);
      return { ...page, status, exit_code, recording_error };
    },
  });

/** Asking for one stream leaves the other out, and declining one leaves the other in. */
function chosenStreams(flags: { include_stdout?: boolean; include_stderr?: boolean }): StreamName[] {
  const streams: StreamName[] = [];
  if (flags.include_stdout ?? !flags.include_stderr) streams.push("stdout");
  if (flags.include_stderr ?? !flags.include_stdout) streams.push("stderr");
  if (streams.length > 0) return streams;
  throw new PortholeError("invalid_input", "Both streams are turned off. Leave both flags out to get both.");
}
