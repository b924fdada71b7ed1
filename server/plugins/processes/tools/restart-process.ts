import { z } from "zod";
import { defineTool } from "../../../kernel/tool";
import type { Processes } from "../processes";
import type { Restarter } from "../restarter";
import { namedProcess, processId } from "../schemas";

export const restartProcess = (processes: Processes, restarter: Restarter) =>
  defineTool({
    name: "restart_process",
    description:
      "Stop a run if it is still going, then launch it again with the same command, directory, " +
      "environment, name and limits. Returns the new run's id; the old run keeps its output.",
    toolset: "process",
    effect: "write",
    essential: true,
    role: "operator",
    openWorld: true,
    input: z.strictObject({ process_id: processId }),
    output: z.object({
      process_id: z.string(),
      reused: z.boolean().optional().describe("Nothing was started: this later run has the name."),
    }),
    resources: namedProcess,
    verb: "restart",
    async run({ process_id }, { caller }) {
      const { run, reused, ranAgain } = await restarter.restart(await processes.get(process_id), caller);
      return { process_id: run.id, reused: (reused && !ranAgain) || undefined };
    },
  });
