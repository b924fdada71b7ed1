import type { Plugin } from "../../kernel/plugin";
import { bundlePath, VERSION } from "../../store/installation";
import { explorerPlugin, ideSourcesPoint } from "../explorer/plugin";
import type { Services } from "../services";
import { discover, installAt, recognise } from "./locate";
import { runningInstalls } from "./running";

export { CommandLine } from "./command-line";
export { idOf, parseJson } from "./json";
export { pluginFrom, pointsUsedBy } from "./manifest";
export { type Instance, recogniseInstance } from "./running";

export const vscodePlugin: Plugin<Services> = {
  id: "porthole.vscode",
  name: "VS Code source",
  version: VERSION,
  description:
    "Finds VS Code, its remote server, Cursor and code-server, and reads their extensions from disk.",
  dependsOn: [explorerPlugin.id],
  activate(context) {
    const readerPath = bundlePath("vscode-reader");
    context.contribute(ideSourcesPoint, {
      kind: "vscode",
      discover,
      installAt,
      recognise,
      running: runningInstalls,
      readerPath,
    });
  },
};
