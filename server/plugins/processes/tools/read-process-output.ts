import { z } from "zod";
import { PortholeError } from "../../../kernel/errors";
import { defineTool, type Fields, type More } from "../../../kernel/tool";
import type { StreamName } from "../../../output/format";
import { readPage, readTail } from "../../../output/pages";
import type { Processes } from "../processes";
import { byteOffset, latestProcessId, namedProcess, processId, processInfo, processStatus } from "../schemas";

export const MAX_PAGE_BYTES = 4 * 1024 * 1024;

export function fromTheStart(input: Fields, totalBytes: number): More {
  const note = `Not all of the ${totalBytes} bytes are here. This reads from the start, and any offset works.`;
  return { note, tool: "read_process_output", input };
}

export const readProcessOutput = (processes: Processes) =>
  defineTool({
    name: "read_process_output",
    description:
      "Read the output of a running or past process. Without offset or max_bytes, a model gets the end. Pass the last " +
      'next_offset as offset to get only what is new. Use format "screen" for full-screen programs.',
    toolset: "process",
    effect: "read",
    role: "viewer",
    compressible: true,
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
      process_id: z.string(),
      stdout: z.string(),
      stderr: z.string(),
      has_more: z.boolean(),
      next_offset: z.int(),
      total_bytes: z.int().describe("Of the run's output so far."),
      truncated: z.boolean().optional().describe("With tail_lines: max_bytes did not hold that many."),
      status: processStatus,
      ...processInfo.pick({
        exit_code: true,
        end_reason: true,
        signal: true,
        stopped_by: true,
        stop_cause: true,
      }).shape,
      latest_process_id: latestProcessId,
      dropped_bytes: z.int().optional().describe("Bytes of the range that are no longer kept."),
      recording_error: z.string().optional(),
    }),
    resources: namedProcess,
    forModels: {
      // Of more output than fits, the end is what a model is looking for.
      defaults: ({ offset, max_bytes }) =>
        offset === undefined && max_bytes === undefined ? { tail_lines: MAX_PAGE_BYTES } : {},
      more(
        { process_id, offset },
        { has_more, next_offset, truncated, total_bytes },
        { tail_lines: _lines, ...asked },
      ) {
        if (truncated) return fromTheStart({ ...asked, process_id, offset }, total_bytes);
        const note = `This ends at byte ${next_offset} of ${total_bytes}.`;
        const input = { ...asked, process_id, offset: next_offset };
        return has_more ? { note, tool: "read_process_output", input } : undefined;
      },
    },
    async run(
      { process_id, offset, format, max_bytes: maxBytes, tail_lines: lines, ...included },
      { caller },
    ) {
      const run = await processes.get(process_id);
      const latest_process_id = await processes.replacementOf(run, caller);
      const { status, exit_code, end_reason, signal, stopped_by, stop_cause, recording_error } =
        run.infoFor(caller);
      const ending = { exit_code, end_reason, signal, stopped_by, stop_cause, latest_process_id };
      const about = { process_id, total_bytes: run.state.outputEnd, status, ...ending, recording_error };
      if (format === "screen") {
        const screen = await processes.screen(run, "text");
        const page = { stdout: screen.data, stderr: "", has_more: false, next_offset: screen.offset };
        return { ...about, ...page };
      }

      const request = { offset, maxBytes, format, streams: chosenStreams(included) };
      const log = run.logFrom(offset);
      const page = lines === undefined ? readPage(log, request) : readTail(log, request, lines);
      return { ...about, ...page };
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
