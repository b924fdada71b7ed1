import { z } from "zod";
import { defineTool } from "../../../kernel/tool";
import { DEFAULT_GRACE_SECONDS, type Processes } from "../processes";
import { actionOutcome, namedProcess, processId } from "../schemas";

export const killProcess = (processes: Processes) =>
  defineTool({
    name: "kill_process",
    description:
      "Stop a process and everything it started: SIGTERM, then SIGKILL after the grace. " +
      "Returns once they are all gone. Its output stays readable.",
    toolset: "process",
    effect: "write",
    essential: true,
    role: "operator",
    input: z.strictObject({
      process_id: processId,
      force: z.boolean().default(false).describe("Send SIGKILL at once."),
      grace_seconds: z.number().min(0).max(3600).default(DEFAULT_GRACE_SECONDS),
    }),
    output: actionOutcome,
    resources: namedProcess,
    verb: "stop",
    onlyWhileAlive: true,
    async run({ process_id, force, grace_seconds }, { caller }) {
      const run = await processes.get(process_id);
      const { end, label } = run.state;
      const outcome = await processes.stop(run, { force, graceSeconds: grace_seconds }, caller);
      if (!label.managedBy || !run.state.end || (outcome.success && !end)) return outcome;
      // A supervised run that has ended by itself must not be replaced either.
      const wasDue = await processes.managerOf(run)?.cancelRestart(label.managedBy, run.id, caller);
      return wasDue && run.state.leftoverPids.length === 0 ? { success: true } : outcome;
    },
  });
