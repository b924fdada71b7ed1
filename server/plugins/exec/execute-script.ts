import { z } from "zod";
import type { PluginContext } from "../../kernel/plugin";
import { type CallContext, defineTool } from "../../kernel/tool";
import type { Services } from "../services";
import { CODE_TOOL, codeIn, type Guards, type Outcome, timeoutMs } from "./guarded";
import { DASHBOARD_PAGE, Helpers, SCRIPT_TOOL } from "./helpers";
import type { Sandboxes } from "./sandbox";

const input = z.strictObject({
  code: codeIn("text/javascript"),
  page_id: z.string().max(64).default(DASHBOARD_PAGE).describe("Where onUi runs."),
  timeout_ms: timeoutMs,
});

type Script = z.output<typeof input>;

export const executeScript = (plugin: PluginContext<Services>, guards: Guards, sandboxes: Sandboxes) =>
  defineTool({
    ...CODE_TOOL,
    name: SCRIPT_TOOL,
    description:
      "Run JavaScript or TypeScript in a sandbox, for what the other tools do not cover. A person approves it " +
      "first. The last expression is the result, and console output is kept. There is no process, require, " +
      "fetch or timer, only three helpers that return their result directly: read(tool, input) calls a " +
      "read-only tool, write(tool, input) any other, and onUi(fn, argument) runs a function in the page.",
    input,
    run: (script, context) =>
      guards.run(
        {
          ...script,
          tool: SCRIPT_TOOL,
          language: "javascript",
          request: () => ({
            wish: "run a script",
            details: [{ kind: "text", label: "Page", text: script.page_id }],
          }),
          run: (limitMs) => runScript({ ...script, timeout_ms: limitMs }, context, plugin, sandboxes),
        },
        context,
      ),
  });

async function runScript(
  { code, page_id, timeout_ms }: Script,
  context: CallContext,
  plugin: PluginContext<Services>,
  sandboxes: Sandboxes,
): Promise<Outcome> {
  const over = new AbortController();
  const timeout = AbortSignal.timeout(timeout_ms);
  const signal = AbortSignal.any([context.signal, over.signal, timeout]);
  const helpers = new Helpers(plugin, { ...context, door: "script", signal }, page_id);

  let stdout = "";
  try {
    const print = (text: string): void => void (stdout += text);
    const ending = await sandboxes.run(code, { print, call: (json) => helpers.answer(json) }, signal);
    return ending.ok
      ? { result: JSON.parse(ending.json) as unknown, stdout }
      : { error: ending.error, stdout };
  } catch (error) {
    if (!timeout.aborted) throw error;
    return { error: `The script timed out after ${timeout_ms} ms, and was stopped.`, stdout };
  } finally {
    over.abort();
    const releasing = helpers.release();
    // A mounted tool may ignore its signal, and must not hold back the answer to a timeout.
    if (!timeout.aborted) await releasing;
  }
}
