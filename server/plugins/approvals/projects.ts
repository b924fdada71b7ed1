import { existsSync } from "node:fs";
import type { Caller } from "../../kernel/caller";
import type { CallPolicy } from "../../kernel/points";
import type { Interruption, Tool } from "../../kernel/tool";
import { realOrSame } from "../../system/paths";
import { areOfOneProject } from "../../system/project";
import { authorOf, type Processes, type TrackedRun } from "../processes/plugin";
import type { Approvals } from "./approvals";
import { callContent } from "./call-content";
import { isAgents, runReached } from "./ownership";
import type { ApprovalContent } from "./schemas";

/**
 * An agent needs a person's leave to interrupt a service outside the project that it works in. Who started the service
 * does not count: one person starts every worktree, and one token serves all the sessions of a client. The same goes
 * for a dev server that its user started as a plain run.
 */
export function projectPolicy(processes: Processes, approvals: Approvals): CallPolicy {
  const ofRuns = async (tool: Tool, input: unknown, agent: Caller): Promise<Interruption[]> => {
    const found: Interruption[] = [];
    for (const about of tool.resources?.(input) ?? []) {
      const run = about.type === "process" ? await runReached(processes, tool, about.id, agent) : undefined;
      if (!run) continue;
      const isService = processes.isCommon(run);
      if (!isService && !isUsersServer(run, agent)) continue;
      const { label, directory } = run.state;
      const what = `the ${isService ? "service" : "process"} ${label.name ?? run.id}`;
      const folder = isService ? label.project : await realOrSame(directory);
      found.push({ folder, about, action: `${tool.verb ?? `use ${tool.name} on`} ${what}` });
    }
    return found;
  };

  return {
    name: "projects",
    async check(tool, input, context) {
      if (context.caller.kind !== "agent" || tool.effect !== "write") return;
      const own = await tool.interrupts?.(input, context);
      for (const { folder, about, action } of own ? [own] : await ofRuns(tool, input, context.caller)) {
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

/** A named or supervised plain run that the agent did not launch. `ownershipPolicy` has asked about other people's. */
function isUsersServer(run: TrackedRun, agent: Caller): boolean {
  const { label } = run.state;
  const isLasting = label.name !== undefined || label.policy !== undefined;
  // A restart, even an approved one, does not make it the agent's.
  return isLasting && isAgents(run, agent) && authorOf(label) !== agent.credential_id;
}
