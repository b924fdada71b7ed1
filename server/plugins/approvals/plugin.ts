import { z } from "zod";
import type { Plugin } from "../../kernel/plugin";
import { callPoliciesPoint } from "../../kernel/points";
import { defineTool } from "../../kernel/tool";
import { VERSION } from "../../store/installation";
import { processesPlugin } from "../processes/plugin";
import type { Services } from "../services";
import { Approvals, DECIDERS } from "./approvals";
import { ownershipPolicy } from "./ownership";
import { projectPolicy } from "./projects";
import { approvalInfo } from "./schemas";
import { approvalSettings } from "./settings";

export type { ApprovalRequest, Approvals, Decision } from "./approvals";
export { type ApprovalContent, type ApprovalEvent, approvalInfo } from "./schemas";
export { DECIDERS };

const approvalTools = (approvals: Approvals) => ({
  approval_list: defineTool({
    ...DECIDERS,
    name: "approval_list",
    description: "List the requests that wait for the caller's approval, oldest first.",
    toolset: "team",
    effect: "read",
    input: z.strictObject({}),
    output: z.object({ approvals: z.array(approvalInfo) }),
    run: (_input, { caller }) => ({ approvals: approvals.listFor(caller) }),
  }),

  approval_decide: defineTool({
    ...DECIDERS,
    name: "approval_decide",
    essential: true,
    description: "Answer a request with one of its options.",
    toolset: "team",
    effect: "write",
    input: z.strictObject({ approval_id: z.string().max(64), option_id: z.string().max(200) }),
    output: z.object({}),
    run({ approval_id, option_id }, { caller }) {
      approvals.decide(approval_id, option_id, caller);
      return {};
    },
  }),
});

export type ApprovalTools = ReturnType<typeof approvalTools>;

export const approvalsPlugin: Plugin<Services, Approvals> = {
  id: "porthole.approvals",
  name: "Approvals",
  version: VERSION,
  description: "Asks people for leave, and keeps agents to their own processes and projects.",
  dependsOn: [processesPlugin.id],
  settings: approvalSettings,
  activate(context) {
    const approvals = new Approvals(context);
    const processes = context.use(processesPlugin);
    context.contribute(callPoliciesPoint, ownershipPolicy(processes, approvals));
    context.contribute(callPoliciesPoint, projectPolicy(processes, approvals));
    context.contributeTools(approvalTools(approvals));
    return approvals;
  },
};
