import type { Plugin } from "../../kernel/plugin";
import { VERSION } from "../../store/installation";
import { ideFamiliesPoint, idesPlugin } from "../ides/plugin";
import type { Services } from "../services";
import { Jars } from "./jars";
import { Jvms as AttachedJvms } from "./jvms";

export { COMPILER_VARIABLES } from "./jars";
export type { Jvm } from "./jvm";

export type Jvms = Pick<AttachedJvms, "list" | "find" | "get" | "onAttached">;

export const jvmPlugin: Plugin<Services, Jvms> = {
  id: "porthole.jvm",
  name: "JVMs",
  version: VERSION,
  description: "Finds running JVMs, and loads Porthole's agent into them.",
  dependsOn: [idesPlugin.id],
  async activate(context) {
    const jvms = new AttachedJvms(new Jars(context.services.home), context.log);
    context.onRelease(() => jvms.close());
    await jvms.resume();
    context.contribute(ideFamiliesPoint, jvms);
    return jvms;
  },
};
