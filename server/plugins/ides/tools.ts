import { z } from "zod";
import type { Dispatcher } from "../../kernel/dispatcher";
import { defineTool } from "../../kernel/tool";
import { processId } from "../processes/plugin";
import { idsOf, type RunningIdes } from "./running-ides";
import { IDE_TOOL, ideHealth, ideId, ONE_PROGRAM, runningIde } from "./schemas";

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
      "Attach to a running IDE or JVM, by loading a small agent into it. For VS Code and its relatives it installs " +
      "an extension, and each window is then an IDE. The ide_id works in the ide, editor, code, " +
      "arch, services and events tools, and the page_id in the ui and screenshot tools.",
    effect: "write",
    additive: true,
    role: "operator",
    input: z
      .strictObject({
        pid: z.int().min(1).optional().describe("From ide_list_running."),
        process_id: processId.optional().describe("A run that is, or has started, an IDE or JVM."),
      })
      .refine(({ pid, process_id }) => !pid !== !process_id, "Give exactly one of pid and process_id"),
    output: z.object({
      ide_id: z.string().optional().describe("A VS Code has one only if it has one window."),
      windows: runningIde.shape.windows,
      page_id: z.string().optional().describe("Present for a JVM with a window."),
      name: z.string(),
      warnings,
    }),
    async run({ pid, process_id = "" }, context) {
      const { program, ides: all, ...attachment } = await ides.attach(pid ?? process_id, context);
      const { ide_id, windows } = idsOf(program, all);
      return {
        ide_id: ide_id ?? all.find((ide) => ide.pid === pid)?.id,
        windows,
        page_id: attachment.pageId,
        name: program.name,
        warnings: attachment.warnings,
      };
    },
  }),

  ide_detach: defineTool({
    ...IDE_TOOL,
    name: "ide_detach",
    description:
      "Take Porthole out of an IDE, for everyone. The IDE keeps running. For a VS Code, it removes the extension.",
    effect: "write",
    role: "operator",
    input: z
      .strictObject({
        ide_id: ideId.optional(),
        pid: z.int().min(1).optional().describe("From ide_list_running, for a VS Code with no window open."),
      })
      .refine(...ONE_PROGRAM),
    output: z.object({ warnings }),
    subject: ({ ide_id = "" }) => ({ name: ides.find(ide_id)?.name }),
    run: async ({ pid, ide_id = "" }, context) => ({ warnings: await ides.detach(pid ?? ide_id, context) }),
  }),

  ide_get_health: defineTool({
    ...IDE_TOOL,
    name: "ide_get_health",
    description:
      "Get an attached IDE's memory, CPU and threads, each freeze of its UI with the stack and the plugin " +
      "that caused it, and any deadlock. For a VS Code window, these are of its extension host, and a freeze " +
      "is a stall of that. It answers while the IDE is frozen.",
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
      const withMessages =
        dispatcher.can(call.caller, { role: "operator" }) && ides.isAdmitted(ide.program, call);
      return ide.health({ ...query, stackDepth: stack_depth, withMessages }, call.signal);
    },
  }),
});
