import { z } from "zod";
import { defineTool } from "../../../kernel/tool";
import type { RunTracker } from "../run-tracker";
import { namedProcess, processId, processInfo } from "../schemas";

const onHistory = { toolset: "history", effect: "write", role: "operator", resources: namedProcess } as const;

export const pinProcess = (tracker: RunTracker) =>
  defineTool({
    ...onHistory,
    name: "pin_process",
    description: "Keep a run and its output past the limits on age and total size, or let it go again.",
    input: z.strictObject({ process_id: processId, pinned: z.boolean().default(true) }),
    output: processInfo,
    run: async ({ process_id, pinned }, { caller }) =>
      (await tracker.setPinned(process_id, pinned)).infoFor(caller),
  });

export const removeProcess = (tracker: RunTracker) =>
  defineTool({
    ...onHistory,
    name: "remove_process",
    essential: true,
    description: "Delete a past run and its output for good.",
    input: z.strictObject({ process_id: processId }),
    output: z.object({}),
    async run({ process_id }) {
      await tracker.removeEnded(process_id);
      return {};
    },
  });
