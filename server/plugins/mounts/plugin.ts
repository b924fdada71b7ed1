import type { Plugin } from "../../kernel/plugin";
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
  toolsets: [{ name: "mounts" }],
  async activate(context) {
    const mounts = new Mounts(context);
    context.contributeTools(mountTools(mounts, context.services.config));
    await mounts.sync();
  },
};
