import type { Plugin } from "../../kernel/plugin";
import { VERSION } from "../../store/installation";
import { processesPlugin } from "../processes/plugin";
import type { Services } from "../services";
import { stacksPlugin } from "../stacks/plugin";
import { BlockReader } from "./block-reader";
import { findCause } from "./cause";
import { logFormatsPoint } from "./formats/format";
import { KEYS_FORMATS } from "./formats/keys";
import { LINE_FORMATS, PREFIX_FORMATS } from "./formats/lines";
import { TRACE_FORMATS } from "./formats/traces";
import { Runs } from "./runs";
import type { LikelyCause } from "./schemas";
import { logTools } from "./tools";

export type LogTools = ReturnType<typeof logTools>;

interface LogsApi {
  /** Undefined unless the run has failed, and its output says why. */
  causeOf(processId: string, signal: AbortSignal): Promise<LikelyCause | undefined>;
}

export const logsPlugin: Plugin<Services, LogsApi> = {
  id: "porthole.logs",
  name: "Logs",
  version: VERSION,
  description: "Reads output as log records, and groups the errors among them.",
  dependsOn: [processesPlugin.id, stacksPlugin.id],
  points: [logFormatsPoint],
  activate(context) {
    for (const format of [...KEYS_FORMATS, ...LINE_FORMATS, ...TRACE_FORMATS, ...PREFIX_FORMATS])
      context.contribute(logFormatsPoint, format);
    const runs = new Runs(context.use(processesPlugin), context.use(stacksPlugin));
    const reader = new BlockReader(() => context.extensionsOf(logFormatsPoint));
    context.contributeTools(logTools(runs, reader));
    return { causeOf: async (id, signal) => findCause(await runs.sourceOf(id), reader.asker(signal)) };
  },
};
