import { existsSync } from "node:fs";
import type { CallPolicy } from "../../kernel/points";
import type { Interruption, Tool } from "../../kernel/tool";
import { realOrSame } from "../../system/paths";
import { areOfOneProject } from "../../system/project";
import type { Processes } from "../processes/plugin";
import type { Approvals } from "./approvals";
import { callContent } from "./call-content";
import type { ApprovalContent } from "./schemas";

/**
 * An agent needs a person's leave to interrupt a service outside the project that it works in. Who started the service
 * does not count: one person starts every worktree, and one token serves all the sessions of a client.
 */
export function projectPolicy(processes: Processes, approvals: Approvals): CallPolicy {
  const ofServiceRuns = async (tool: Tool, input: unknown): Promise<Interruption[]> => {
    const found: Interruption[] = [];
    for (const about of tool.resources?.(input) ?? []) {
      const run = about.type === "process" ? await processes.get(about.id) : undefined;
      // One that has ended counts too, since stopping it keeps its service from starting again.
      if (!run || !processes.isCommon(run)) continue;
      const { name = run.id, project: folder } = run.state.label;
      found.push({ folder, about, action: `${tool.verb ?? `use ${tool.name} on`} the service ${name}` });
    }
    return found;
  };

  return {
    name: "projects",
    async check(tool, input, context) {
      if (context.caller.kind !== "agent" || tool.effect !== "write") return;
      const own = await tool.interrupts?.(input, context);
      for (const { folder, about, action } of own ? [own] : await ofServiceRuns(tool, input)) {
        const project = await realOrSame(approvals.projectOf(context));
        // What a folder was part of cannot be told once it has gone.
        if (folder === project || (existsSync(folder) && areOfOneProject(folder, project))) continue;
        const title = `${context.caller.name} wants to ${action} in ${folder}, outside its own project`;
        const content: ApprovalContent[] = [
          { kind: "text", label: "Its own project", text: project },
          callContent(tool, input, context),
        ];
        await approvals.require({ tool: tool.name, title, content, about }, context);
      }
    },
  };
}
