import type { Plugin } from "../../kernel/plugin";
import { VERSION } from "../../store/installation";
import { execPlugin } from "../exec/plugin";
import { jvmPlugin } from "../jvm/plugin";
import type { Services } from "../services";
import { Compiler } from "./compiler";
import { kotlinTools } from "./tools";

export { findKotlinCompiler } from "./find-compiler";

export type KotlinTools = ReturnType<typeof kotlinTools>;

export const kotlinPlugin: Plugin<Services> = {
  id: "porthole.kotlin",
  name: "Kotlin",
  version: VERSION,
  description: "Compiles approved Kotlin, and runs it inside an attached IDE or JVM.",
  dependsOn: [execPlugin.id, jvmPlugin.id],
  activate(context) {
    const compiler = new Compiler(context.services.home.path("kotlin"));
    context.onRelease(() => compiler.close());
    context.contributeTools(kotlinTools(context.use(execPlugin), context.use(jvmPlugin), compiler));
  },
};
