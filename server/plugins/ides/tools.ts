import { z } from "zod";
import type { Dispatcher } from "../../kernel/dispatcher";
import { defineTool } from "../../kernel/tool";
import { processId } from "../processes/plugin";
import type { RunningIdes } from "./running-ides";
import { IDE_TOOL, ideHealth, ideId, runningIde } from "./schemas";

const count = z.int().min(0);
const warnings = z.array(z.string());

export const ideTools = (ides: RunningIdes, dispatcher: Dispatcher) => ({
  ide_list_running: defineTool({
    ...IDE_TOOL,
    name: "ide_list_running",
    description: "List the IDEs and other JVMs that run on this box under the server's account, IDEs first.",
    effect: "read",
    role: "viewer",
    input: z.strictObject({ limit: count.default(100), offset: count.default(0) }),
    output: z.object({ ides: z.array(runningIde), total: z.int() }),
    async run({ limit, offset }) {
      const all = await ides.list();
      return { ides: all.slice(offset, offset + limit), total: all.length };
    },
  }),

  ide_attach: defineTool({
    ...IDE_TOOL,
    name: "ide_attach",
    description:
      "Attach to a running IDE or JVM, by loading a small agent into it. The ide_id works in the ide, " +
      "editor, arch, services and events tools, and the page_id in the ui and screenshot tools.",
    effect: "write",
    additive: true,
    role: "operator",
    input: z
      .strictObject({
        pid: z.int().min(1).optional().describe("From ide_list_running."),
        process_id: processId.optional().describe("A run that is, or has started, a JVM."),
      })
      .refine(({ pid, process_id }) => !pid !== !process_id, "Give exactly one of pid and process_id"),
    output: z.object({
      ide_id: z.string().optional(),
      page_id: z.string().optional().describe("Present if it has a window."),
      name: z.string(),
      warnings,
    }),
    async run({ pid, process_id = "" }, context) {
      const { ide, pageId, ...attachment } = await ides.attach(pid ?? process_id, context);
      return { ide_id: ide.id, page_id: pageId, name: ide.name, ...attachment };
    },
  }),

  ide_detach: defineTool({
    ...IDE_TOOL,
    name: "ide_detach",
    description: "Take Porthole out of an IDE, for everyone. The IDE keeps running.",
    effect: "write",
    role: "operator",
    input: z.strictObject({ ide_id: ideId }),
    output: z.object({ warnings }),
    subject: ({ ide_id }) => ({ name: ides.find(ide_id)?.name }),
    async run({ ide_id }, context) {
      await ides.admit(ide_id, context);
      return { warnings: await ides.get(ide_id).detach() };
    },
  }),

  ide_get_health: defineTool({
    ...IDE_TOOL,
    name: "ide_get_health",
    description:
      "Get an attached IDE's memory, CPU and threads, each freeze of its UI with the stack and the plugin " +
      "that caused it, and any deadlock. It answers while the IDE is frozen.",
    effect: "read",
    role: "viewer",
    input: z.strictObject({
      ide_id: ideId,
      samples: count.max(900).default(10).describe("How many of the latest to give."),
      limit: count.max(100).default(10).describe("How many freezes, and how many errors."),
      offset: count.default(0),
      stack_depth: z.int().min(1).max(200).default(30),
    }),
    output: ideHealth,
    run({ ide_id, stack_depth, ...query }, call) {
      const ide = ides.get(ide_id);
      const withMessages = dispatcher.can(call.caller, { role: "operator" }) && ides.isAdmitted(ide, call);
      return ide.health({ ...query, stackDepth: stack_depth, withMessages }, call.signal);
    },
  }),
});
