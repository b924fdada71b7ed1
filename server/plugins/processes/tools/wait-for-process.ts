import { z } from "zod";
import type { Dispatcher } from "../../../kernel/dispatcher";
import { defineTool } from "../../../kernel/tool";
import { AwaitedPort } from "../awaited-port";
import type { Processes } from "../processes";
import {
  byteOffset,
  maxWaitSeconds,
  namedProcess,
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
      offset: byteOffset.default(0).describe("Try the pattern only on output from this byte on."),
    }),
    output: z.object({ outcome: waitOutcome, process: processInfo, port_holder: portHolder.optional() }),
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
      const outcome = await waitFor(run, conditions, signal);
      return { outcome, process: run.infoFor(caller), port_holder: awaitedPort?.holder(run) };
    },
  });
