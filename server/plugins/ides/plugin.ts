import type { Plugin } from "../../kernel/plugin";
import { VERSION } from "../../store/installation";
import { approvalsPlugin } from "../approvals/plugin";
import { processesPlugin } from "../processes/plugin";
import type { Services } from "../services";
import { ideFamiliesPoint } from "./family";
import { RunningIdes } from "./running-ides";
import { ideTools } from "./tools";

export * from "./family";
export { notAttached } from "./running-ides";
export { IDE_TOOL, type IdeHealth, ideId, type IdeThread } from "./schemas";

export type Ides = Pick<RunningIdes, "admit">;
export type IdeTools = ReturnType<typeof ideTools>;

export const idesPlugin: Plugin<Services, Ides> = {
  id: "porthole.ides",
  name: "Running IDEs",
  version: VERSION,
  description: "Lists the IDEs that run on the box, attaches to them, and reports their health.",
  dependsOn: [processesPlugin.id, approvalsPlugin.id],
  points: [ideFamiliesPoint],
  toolsets: [{ name: "ide", on_request: "attach to a running IDE or JVM, and see what freezes it" }],
  activate(context) {
    const ides = new RunningIdes(context);
    context.contributeTools(ideTools(ides, context.dispatcher));
    return ides;
  },
};
