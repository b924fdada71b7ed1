import { z } from "zod";
import type { Dispatcher } from "../../../kernel/dispatcher";
import { defineTool } from "../../../kernel/tool";
import { AwaitedPort } from "../awaited-port";
import type { Processes } from "../processes";
import {
  byteOffset,
  latestProcessId,
  maxWaitSeconds,
  namedProcess,
  outputMatch,
  outputPattern,
  port,
  portHolder,
  processId,
  processInfo,
  waitOutcome,
} from "../schemas";
import { waitFor } from "../waiting";

export const waitForProcess = (processes: Processes, dispatcher: Dispatcher) =>
  defineTool({
    name: "wait_for_process",
    description:
      "Wait until a process exits, prints a pattern or opens a port, whichever comes first. " +
      "Use this instead of polling. On still_running, call it again to wait longer.",
    toolset: "process",
    effect: "read",
    role: "viewer",
    input: z.strictObject({
      process_id: processId,
      pattern: outputPattern.optional().describe("A regular expression, tried on the output as text."),
      port: port.optional().describe("A local TCP port."),
      max_wait_seconds: maxWaitSeconds,
      offset: byteOffset.default(0).describe("Skip earlier output: pass a next_offset."),
    }),
    output: z.object({
      outcome: waitOutcome,
      match: outputMatch.optional(),
      warning: z
        .string()
        .optional()
        .describe("If the match is older than the wait, or the offset is past the output."),
      next_offset: z
        .int()
        .describe("The end of the output so far. A wait from here matches only what is new."),
      process: processInfo,
      latest_process_id: latestProcessId,
      port_holder: portHolder.optional(),
    }),
    resources: namedProcess,
    async run({ process_id, max_wait_seconds, pattern, offset, port: portNumber }, { caller, signal }) {
      // Probing a port tells about the box, not just about this run.
      if (portNumber !== undefined) dispatcher.authorise(caller, { role: "operator" });
      // A slow pattern holds the server up for a moment, which a share link's holder must not be able to do.
      if (pattern !== undefined) dispatcher.authorise(caller, { role: "viewer" });
      const run = await processes.get(process_id);
      const awaitedPort =
        portNumber === undefined
          ? undefined
          : new AwaitedPort(portNumber, processes.census, pattern !== undefined);
      const conditions = { pattern, offset, port: awaitedPort, maxWaitSeconds: max_wait_seconds };
      const printedBefore = run.state.outputEnd;
      const { outcome, match } = await waitFor(run, conditions, signal);
      const next_offset = run.state.outputEnd;
      const isOld = match && !run.state.end && offset === 0 && match.offset < printedBefore;
      const pastTheEnd =
        pattern !== undefined && offset > printedBefore ? offsetWarning(offset, printedBefore) : undefined;
      return {
        outcome,
        match,
        warning: isOld ? oldMatchWarning(match.time, next_offset) : pastTheEnd,
        next_offset,
        process: run.infoFor(caller),
        port_holder: awaitedPort?.holder(run),
        latest_process_id: await processes.replacementOf(run, caller),
      };
    },
  });

function oldMatchWarning(time: number, end: number): string {
  const seconds = Math.max(0, Math.round((Date.now() - time) / 1000));
  return (
    `That line was printed ${seconds} s ago, before this wait began, and later ones may match too. ` +
    `To wait for a new one, pass offset ${end}.`
  );
}

/** After a restart a name means the new run, whose output starts at 0 again. */
function offsetWarning(offset: number, end: number): string {
  return (
    `The offset ${offset} was past this run's output, which ended at ${end}, so all before it was skipped. ` +
    "If it is from before a restart, leave it out."
  );
}
