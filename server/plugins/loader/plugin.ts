import pTimeout from "p-timeout";
import type { Plugin } from "../../kernel/plugin";
import { VERSION } from "../../store/installation";
import type { Services } from "../services";
import { Loader } from "./loader";
import { loaderSettings } from "./settings";
import { loaderTools } from "./tools";

// Long enough that plugins' tools are there when the server is ready, and a hanging one delays it little.
const START_WAIT_MS = 1000;

export type LoaderTools = ReturnType<typeof loaderTools>;

export const loaderPlugin: Plugin<Services> = {
  id: "porthole.loader",
  name: "Plugin loader",
  version: VERSION,
  description: "Runs the third-party plugins in the home's plugins folder.",
  settings: loaderSettings,
  toolsets: [{ name: "plugins" }, { name: "registry", on_request: "every tool's full schema" }],
  async activate(context) {
    const loader = new Loader(context);
    context.contributeTools(loaderTools(loader, context));
    await pTimeout(loader.sync(), { milliseconds: START_WAIT_MS, message: false });
  },
};
