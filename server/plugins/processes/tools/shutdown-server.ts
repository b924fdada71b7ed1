import { z } from "zod";
import { defineTool } from "../../../kernel/tool";
import type { Processes } from "../processes";

export const shutdownServer = (processes: Processes, stopServer: () => void) =>
  defineTool({
    name: "shutdown_server",
    description: "Stop every process, then the runner and the server.",
    toolset: "admin",
    effect: "write",
    essential: true,
    role: "admin",
    peopleOnly: true,
    input: z.strictObject({}),
    output: z.object({
      stopped: z.int().describe("How many runs were stopped."),
      survivors: z.array(z.int()).describe("Pids that could not be ended, such as another user's."),
    }),
    async run(_input, { caller }) {
      const result = await processes.shutDown(caller);
      stopServer();
      return result;
    },
  });
