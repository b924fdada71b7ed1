import { SOCKETS } from "../../../companion/protocol/places";
import { entrancesPoint } from "../../access/passages";
import { messageOf } from "../../kernel/errors";
import type { Plugin } from "../../kernel/plugin";
import { VERSION } from "../../store/installation";
import { editorsPlugin } from "../editors/plugin";
import { explorerPlugin } from "../explorer/plugin";
import { ideFamiliesPoint, idesPlugin } from "../ides/plugin";
import type { Services } from "../services";
import { offerEditors } from "./editors";
import { EditorEntrance } from "./entrance";
import { VscodeFamily } from "./family";
import { Installer } from "./installer";
import { listen } from "./listen";
import { offerToExplorer } from "./source";
import { Windows } from "./windows";

export const vscodeLivePlugin: Plugin<Services> = {
  id: "porthole.vscode-live",
  name: "Running VS Code",
  version: VERSION,
  description: "Installs the companion in VS Code and its relatives, and serves the windows that connect.",
  dependsOn: [idesPlugin.id, editorsPlugin.id, explorerPlugin.id],
  async activate(context) {
    const { home } = context.services;
    const warn = (error: unknown): void =>
      context.log.warn({ err: error }, "A VS Code window was not served");
    const windows = new Windows();
    const family = new VscodeFamily(windows, new Installer(home.root), home.root);
    windows.onConnect = (host) => void family.update(host).catch(warn);
    context.contribute(ideFamiliesPoint, family);
    offerEditors(context, windows);
    offerToExplorer(context, windows);
    const entrance = new EditorEntrance(context.services);
    context.contribute(entrancesPoint, entrance);

    try {
      context.onRelease(
        await listen(home.path(SOCKETS.windows), (socket) => void windows.accept(socket).catch(warn)),
      );
      context.onRelease(await listen(home.path(SOCKETS.api), (socket) => entrance.accept(socket)));
    } catch (error) {
      context.setProblem(`No window can connect until Porthole is restarted: ${messageOf(error)}.`);
    }
  },
};
