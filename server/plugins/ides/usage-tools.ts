/** The tools that tell what an IDE spends the box on, and end a part of it. */
import { z } from "zod";
import { PortholeError } from "../../kernel/errors";
import { defineTool } from "../../kernel/tool";
import type { IdeProcesses } from "./ide-processes";
import { profileOf } from "./profile";
import type { RunningIdes } from "./running-ides";
import { IDE_TOOL, ideId, ideProcess, ideProfile, ONE_PROGRAM } from "./schemas";

const count = z.int().min(0);
const program = {
  ide_id: ideId.optional(),
  pid: z.int().min(1).optional().describe("From ide_list_running. It need not be attached."),
};

export const usageTools = (ides: RunningIdes, processes: IdeProcesses) => ({
  ide_profile: defineTool({
    ...IDE_TOOL,
    name: "ide_profile",
    description:
      "Find which extension of a VS Code window uses the CPU. It samples the extension host for a few seconds, " +
      "and sums the time by extension, with that of its child processes. It works while the host is stalled.",
    effect: "read",
    role: "operator",
    input: z.strictObject({
      ide_id: ideId.optional().describe("It may be left out if only one window is attached."),
      duration_ms: z.int().min(500).max(30_000).default(3000),
      functions: count.max(50).default(5).describe("How many of each extension's hottest to give."),
      limit: count.default(20),
      offset: count.default(0),
    }),
    output: ideProfile,
    async run({ ide_id, duration_ms, functions, limit, offset }, call) {
      const ide = profiled(ides, ide_id);
      await ides.admit(ide.id, call);
      const query = { durationMs: duration_ms, functions };
      const { plugins, ...rest } = await profileOf(
        ide,
        await ides.programOf(ide.id),
        processes,
        query,
        call.signal,
      );
      return { ...rest, plugins: plugins.slice(offset, offset + limit), total: plugins.length };
    },
  }),

  ide_list_processes: defineTool({
    ...IDE_TOOL,
    name: "ide_list_processes",
    description:
      "List the process tree of a running IDE, such as its extension hosts, language servers and terminals, " +
      "with each one's memory and CPU. It marks an extension host whose window has gone as abandoned.",
    effect: "read",
    role: "viewer",
    input: z
      .strictObject({ ...program, limit: count.default(200), offset: count.default(0) })
      .refine(...ONE_PROGRAM),
    output: z.object({
      name: z.string().describe("The program's."),
      processes: z.array(ideProcess).describe("Each comes directly before its descendants."),
      total: z.int(),
    }),
    async run({ pid, ide_id = "", limit, offset }, { signal }) {
      const target = await ides.programOf(pid ?? ide_id);
      const all = await processes.list(target, signal);
      return { name: target.program.name, processes: all.slice(offset, offset + limit), total: all.length };
    },
  }),

  ide_stop_process: defineTool({
    ...IDE_TOOL,
    name: "ide_stop_process",
    description:
      "Stop one process of a running IDE, such as an abandoned extension host, and all that it started. " +
      "Returns once they are gone.",
    effect: "write",
    role: "operator",
    input: z
      .strictObject({
        ...program,
        member_id: z.string().min(1).max(100).describe("From ide_list_processes."),
        force: z.boolean().default(false).describe("Send SIGKILL at once, and not after three seconds."),
      })
      .refine(...ONE_PROGRAM),
    output: z.object({
      stopped_pids: z.array(z.int()),
      surviving_pids: z.array(z.int()).describe("Those that no signal could end, as under sudo."),
      forced: z.boolean().describe("SIGKILL was used."),
    }),
    subject: ({ ide_id = "" }) => ({ name: ides.find(ide_id)?.name }),
    run: async ({ pid, ide_id = "", member_id, force }, call) =>
      processes.stop(await ides.programOf(pid ?? ide_id), member_id, force, call),
  }),
});

function profiled(ides: RunningIdes, id: string | undefined) {
  const able = ides.attached().filter((ide) => ide.profile);
  const ide = id ? ides.get(id) : able.length === 1 ? able[0] : undefined;
  if (ide?.profile) return ide;
  const cause = ide ? `${ide.name} cannot be profiled.` : "Give the ide_id of a VS Code window.";
  const choices = able.map((one) => `${one.name} (${one.id})`).join(", ");
  const hint = choices
    ? `These can be profiled: ${choices}.`
    : "No VS Code window is attached: see ide_attach.";
  throw new PortholeError("invalid_input", cause, { hint });
}
