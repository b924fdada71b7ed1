import type { Plugin } from "../../kernel/plugin";
import { VERSION } from "../../store/installation";
import { editorProvidersPoint, editorsPlugin } from "../editors/plugin";
import { explorerPlugin, ideSourcesPoint } from "../explorer/plugin";
import { jvmPlugin } from "../jvm/plugin";
import type { Services } from "../services";
import { editorOf } from "./editors";
import { liveSourceOf } from "./source";

export const intellijLivePlugin: Plugin<Services> = {
  id: "porthole.intellij-live",
  name: "Running IntelliJ",
  version: VERSION,
  description: "Shows what an attached JVM has loaded in the Explorer, and reaches IntelliJ's editors.",
  dependsOn: [jvmPlugin.id, explorerPlugin.id, editorsPlugin.id],
  activate(context) {
    const jvms = context.use(jvmPlugin);
    context.onRelease(
      jvms.onAttached((jvm) => {
        const release = context.contribute(ideSourcesPoint, liveSourceOf(jvm));
        jvm.ended.addEventListener("abort", () => void release(), { once: true });
      }),
    );
    context.contribute(editorProvidersPoint, {
      name: "intellij",
      list: () => jvms.list().map(editorOf),
    });
  },
};
