import { z } from "zod";
import { defineTool } from "../../kernel/tool";
import { CODE_TOOL, codeIn, type Exec, timeoutMs } from "../exec/plugin";
import { ideId } from "../ides/plugin";
import type { Jvms } from "../jvm/plugin";
import type { Compiler } from "./compiler";
import { runKotlin } from "./run";

const NAME = "exec_execute_kotlin_in_ide";

export const kotlinTools = (exec: Exec, jvms: Jvms, compiler: Compiler) => ({
  [NAME]: defineTool({
    ...CODE_TOOL,
    name: NAME,
    description:
      "Run a Kotlin script inside an attached IDE or JVM, against its classes. A person approves it first. " +
      "The last expression is the result, and what it prints is kept. It has project, read { } and write { } " +
      "for IntelliJ's locks, onEdt { }, and scope, a Disposable that is disposed afterwards, as is onDispose { }.",
    input: z.strictObject({
      ide_id: ideId.meta({ ...ideId.meta(), "x-choices": "attached-jvms" }),
      code: codeIn("text/x-kotlin"),
      timeout_ms: timeoutMs.describe("For the run. Compiling does not count."),
      run_on: z
        .enum(["edt", "background"])
        .default("edt")
        .describe("On the EDT, the IDE is frozen meanwhile."),
    }),
    run: (script, call) =>
      exec.run(
        {
          ...script,
          tool: NAME,
          language: "kotlin",
          // It names the IDE, so an agent needs no leave to attach besides.
          request() {
            const { name, pid } = jvms.get(script.ide_id);
            return {
              wish: `run Kotlin inside ${name} (pid ${pid})`,
              details: [
                { kind: "text", label: "Thread", text: script.run_on },
                { kind: "text", label: "It has no sandbox", text: "It can do whatever that program can." },
              ],
            };
          },
          run: (limitMs) =>
            runKotlin({ ...script, timeout_ms: limitMs }, jvms.get(script.ide_id), compiler, call.signal),
        },
        call,
      ),
  }),
});
