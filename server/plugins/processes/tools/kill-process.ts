import { z } from "zod";
import { defineTool } from "../../../kernel/tool";
import { supervisorAmong } from "../managers";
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
      const { label } = run.state;
      const manner = { force, graceSeconds: grace_seconds };
      const supervisor = label.policy && supervisorAmong(processes.managers());
      const forGood = label.managedBy && (await supervisor?.stop(label.managedBy, manner, caller));
      if (forGood) return forGood;

      const stopped = processes.stop(run, manner, caller);
      // Its manager hears at once, since a change, a time or the run's own end may be about to replace it.
      const [outcome, wasDue] = await Promise.all([
        stopped,
        label.managedBy &&
          processes.managerOf(run)?.cancelRestart?.(
            label.managedBy,
            run.id,
            caller,
            stopped.catch(() => {}),
          ),
      ]);
      return wasDue && run.state.end && run.state.leftoverPids.length === 0 ? { success: true } : outcome;
    },
  });
