import type { Plugin } from "../../kernel/plugin";
import { VERSION } from "../../store/installation";
import { approvalsPlugin } from "../approvals/plugin";
import { processesPlugin } from "../processes/plugin";
import type { Services } from "../services";
import { ideFamiliesPoint } from "./family";
import { IdeProcesses } from "./ide-processes";
import { RunningIdes } from "./running-ides";
import { ideTools } from "./tools";
import { usageTools } from "./usage-tools";

export * from "./family";
export type { Member } from "./process-tree";
export { notAttached } from "./running-ides";
export { IDE_TOOL, type IdeHealth, ideId, type IdeThread } from "./schemas";

export type Ides = Pick<RunningIdes, "admit" | "isAdmitted" | "attached">;
export type IdeTools = ReturnType<typeof ideTools> & ReturnType<typeof usageTools>;

export const idesPlugin: Plugin<Services, Ides> = {
  id: "porthole.ides",
  name: "Running IDEs",
  version: VERSION,
  description: "Lists the IDEs that run on the box, attaches to them, and reports their health.",
  dependsOn: [processesPlugin.id, approvalsPlugin.id],
  points: [ideFamiliesPoint],
  toolsets: [
    {
      name: "ide",
      on_request: "a running IDE's problems, symbols, usages, open files, commands and health",
      in_chats: true,
    },
  ],
  activate(context) {
    const ides = new RunningIdes(context);
    context.contributeTools(ideTools(ides, context.dispatcher));
    context.contributeTools(usageTools(ides, new IdeProcesses(context)));
    return ides;
  },
};
