import { z } from "zod";
import { defineTool } from "../../../kernel/tool";
import { STREAMS } from "../../../output/format";
import { HISTORY_PAGE_BYTES, readHistory } from "../../../output/history";
import type { Processes } from "../processes";
import { byteOffset, namedProcess, processId } from "../schemas";
import { MAX_PAGE_BYTES } from "./read-process-output";

export const readProcessHistory = (processes: Processes) =>
  defineTool({
    name: "read_process_history",
    description:
      "Page through a run's output as text, in either direction, with stdout and stderr in order of arrival.",
    toolset: "history",
    effect: "read",
    role: "viewer",
    compressible: true,
    input: z.strictObject({
      process_id: processId,
      direction: z.enum(["backward", "forward"]).default("backward"),
      offset: byteOffset
        .optional()
        .describe("Where a backward page ends (by default the end), or a forward page starts (the start)."),
      end_offset: byteOffset.optional().describe("Where a forward page ends at the latest."),
      max_bytes: z.int().min(1024).max(MAX_PAGE_BYTES).default(HISTORY_PAGE_BYTES),
      include_line_offsets: z
        .boolean()
        .default(false)
        .describe("Also give the offset of each line of a block."),
    }),
    output: z.object({
      blocks: z.array(
        z.object({ stream: z.enum(STREAMS), text: z.string(), line_offsets: z.array(z.int()).optional() }),
      ),
      from: z.int().describe("The offset of the page's first byte."),
      to: z.int().describe("The offset after the page's last byte."),
      kept_from: z.int().describe("The oldest byte that is still kept."),
      kept_to: z.int().describe("The end of the output so far."),
    }),
    resources: namedProcess,
    forModels: {
      more({ process_id, direction, end_offset = Infinity }, { from, to, kept_from, kept_to }, asked) {
        const isLast = direction === "backward" ? from <= kept_from : to >= Math.min(kept_to, end_offset);
        const note = `These are the bytes ${from} to ${to} of ${kept_to}.`;
        const input = { ...asked, process_id, offset: direction === "backward" ? from : to };
        return isLast ? undefined : { note, tool: "read_process_history", input };
      },
    },
    async run({ process_id, direction, offset, end_offset, max_bytes, include_line_offsets }) {
      const run = await processes.get(process_id);
      return readHistory(run.logFrom(offset ?? 0), {
        direction,
        offset,
        to: end_offset,
        maxBytes: max_bytes,
        withLineOffsets: include_line_offsets,
      });
    },
  });
