import { z } from "zod";
import { defineTool } from "../../../kernel/tool";
import { DEFAULT_GRACE_MS } from "../../../runner/protocol";
import type { RunManager } from "../managers";
import type { RunTracker } from "../run-tracker";

export const shutdownServer = (tracker: RunTracker, managers: () => RunManager[], stopServer: () => void) =>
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
      const alive = tracker.alive();
      await Promise.allSettled(managers().map((manager) => manager.stopAll(caller)));
      const request = { force: false, graceMs: DEFAULT_GRACE_MS, by: caller.name };
      const { stopped, survivors } = await tracker.runner.shutDown(request);
      await tracker.stored();
      stopServer();
      return { stopped: Math.max(stopped, alive.length), survivors };
    },
  });
