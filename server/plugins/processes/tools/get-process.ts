import { z } from "zod";
import { defineTool } from "../../../kernel/tool";
import type { Processes } from "../processes";
import { namedProcess, processId, processInfo } from "../schemas";

export const getProcess = (processes: Processes) =>
  defineTool({
    name: "get_process",
    description: "Get one run's status, exit code, who started it and why it ended. Returns no output.",
    toolset: "process",
    effect: "read",
    role: "viewer",
    input: z.strictObject({ process_id: processId }),
    output: processInfo.extend({
      next_process_id: z.string().optional().describe("The run that its supervisor replaced it with."),
      latest_process_id: z.string().optional().describe("The newest of those that followed."),
    }),
    resources: namedProcess,
    async run({ process_id }, { caller }) {
      const run = await processes.get(process_id);
      // Read first, so that a run which is being replaced shows its supervision, its successor or both.
      const info = run.infoFor(caller);
      // A share link tells of no other run.
      if (caller.kind === "share") return info;
      const { next, latest } = await processes.successorsOf(run);
      return { ...info, next_process_id: next, latest_process_id: latest };
    },
  });
