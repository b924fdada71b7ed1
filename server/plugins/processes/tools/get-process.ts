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
    output: processInfo,
    resources: namedProcess,
    run: async ({ process_id }, { caller }) => (await processes.get(process_id)).infoFor(caller),
  });
