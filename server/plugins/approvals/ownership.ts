import type { Caller } from "../../kernel/caller";
import type { CallPolicy } from "../../kernel/points";
import type { Tool } from "../../kernel/tool";
import type { Processes, TrackedRun } from "../processes/plugin";
import type { Approvals } from "./approvals";
import { callContent } from "./call-content";
import type { ApprovalContent } from "./schemas";

/** An agent needs a person's leave to change a run that is not its own or its user's. A stack's are left to `projectPolicy`. */
export function ownershipPolicy(processes: Processes, approvals: Approvals): CallPolicy {
  return {
    name: "ownership",
    async check(tool, input, context) {
      if (context.caller.kind !== "agent" || tool.effect !== "write") return;
      for (const about of tool.resources?.(input) ?? []) {
        if (about.type !== "process") continue;
        const run = await runReached(processes, tool, about.id, context.caller);
        if (!run || isAgents(run, context.caller) || processes.isCommon(run)) continue;

        const { name, command, started_by } = run.info;
        const verb = tool.verb ?? `use ${tool.name} on`;
        const title = `${context.caller.name} wants to ${verb} ${name ?? `process ${run.id}`}, started by ${started_by.name}`;
        const content: ApprovalContent[] = [
          { kind: "command", label: "Process", text: command },
          callContent(tool, input, context),
        ];
        await approvals.require({ tool: tool.name, title, content, about }, context);
      }
    },
  };
}

/** The run that decides whether an agent must ask. Undefined for a plain run to which the tool can do nothing more. */
export async function runReached(
  processes: Processes,
  tool: Tool,
  id: string,
  agent: Caller,
): Promise<TrackedRun | undefined> {
  const named = await processes.get(id);
  // Any run of a supervised one reaches its latest, which may be someone else's and may yet run again.
  const latest = await processes.standInFor(named);
  const run = latest && !isAgents(latest, agent) ? latest : named;
  // Stopping a service's ended run keeps the service from starting again.
  const isOver =
    run.info.status !== "RUNNING" && !run.info.leftover_pids && !latest && !processes.isCommon(run);
  return isOver && tool.onlyWhileAlive ? undefined : run;
}

export function isAgents({ state: { label } }: TrackedRun, agent: Caller): boolean {
  const isItsUsers = label.startedBy.kind === "person" && label.startedBy.user_id === agent.user_id;
  return label.credentialId === agent.credential_id || isItsUsers;
}
