import type { Plugin } from "../../kernel/plugin";
import { toolsetsPoint } from "../../kernel/toolsets";
import { VERSION } from "../../store/installation";
import type { Services } from "../services";
import { Mounts } from "./mounts";
import { mountSettings } from "./settings";
import { mountTools } from "./tools";

export { mountSettings };
export type { MountEvent } from "./mounts";
export type MountTools = ReturnType<typeof mountTools>;

export const mountsPlugin: Plugin<Services> = {
  id: "porthole.mounts",
  name: "MCP mounts",
  version: VERSION,
  description: "Serves the tools of other MCP servers as Porthole's own.",
  settings: mountSettings,
  async activate(context) {
    const mounts = new Mounts(context);
    context.contribute(toolsetsPoint, {
      name: "mounts",
      stillConnectingAt: (deadline) => mounts.stillConnectingAt(deadline),
    });
    context.contributeTools(mountTools(mounts, context.services.config));
    await mounts.sync();
  },
};
