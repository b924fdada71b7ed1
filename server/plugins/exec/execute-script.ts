import { z } from "zod";
import type { PluginContext } from "../../kernel/plugin";
import { type CallContext, defineTool } from "../../kernel/tool";
import { approvalsPlugin } from "../approvals/plugin";
import type { Services } from "../services";
import { requireEnabled, requireNoneDenied } from "./guards";
import { DASHBOARD_PAGE, Helpers, SCRIPT_TOOL } from "./helpers";
import { type Ending, MAX_STDOUT_LENGTH } from "./protocol";
import type { Sandboxes } from "./sandbox";
import { execSettings } from "./settings";

const input = z.strictObject({
  code: z.string().min(1).max(100_000).meta({ contentMediaType: "text/javascript" }),
  page_id: z.string().max(64).default(DASHBOARD_PAGE).describe("Where onUi runs."),
  timeout_ms: z.int().min(1).default(30_000),
});

const output = z.object({
  ok: z.boolean(),
  result: z.unknown().describe("The last expression, or null."),
  stdout: z.string(),
  error: z.string().optional(),
  duration_ms: z.int(),
  warnings: z.array(z.string()),
});

type Script = z.output<typeof input>;

export const executeScript = (plugin: PluginContext<Services>, sandboxes: Sandboxes) =>
  defineTool({
    name: SCRIPT_TOOL,
    description:
      "Run JavaScript or TypeScript in a sandbox, for what the other tools do not cover. A person approves it " +
      "first. The last expression is the result, and console output is kept. There is no process, require, " +
      "fetch or timer, only three helpers that return their result directly: read(tool, input) calls a " +
      "read-only tool, write(tool, input) any other, and onUi(fn, argument) runs a function in the page.",
    toolset: "exec",
    effect: "write",
    role: "operator",
    openWorld: true,
    wholeFields: ["code"],
    input,
    output,
    async run(script, context) {
      const { config } = plugin.services;
      requireEnabled(config.of(execSettings).exec);
      requireNoneDenied(config.of(execSettings).exec, script.code, "The script");
      await plugin.use(approvalsPlugin).require(
        {
          tool: SCRIPT_TOOL,
          title: `${context.caller.name} wants to run a script`,
          content: [
            { kind: "code", label: "Script", text: script.code },
            { kind: "text", label: "Page", text: script.page_id },
          ],
        },
        context,
      );
      // An admin may have answered the request by turning scripts off.
      requireEnabled(config.of(execSettings).exec);
      return runScript(script, context, plugin, sandboxes);
    },
  });

async function runScript(
  { code, page_id, timeout_ms }: Script,
  context: CallContext,
  plugin: PluginContext<Services>,
  sandboxes: Sandboxes,
): Promise<z.output<typeof output>> {
  const limitMs = Math.min(timeout_ms, plugin.services.config.of(execSettings).exec.max_timeout_ms);
  const startedAt = performance.now();
  const over = new AbortController();
  const timeout = AbortSignal.timeout(limitMs);
  const signal = AbortSignal.any([context.signal, over.signal, timeout]);
  const helpers = new Helpers(plugin, { ...context, door: "script", signal }, page_id);

  let stdout = "";
  let ending: Ending;
  try {
    const print = (text: string): void => void (stdout += text);
    ending = await sandboxes.run(code, { print, call: (json) => helpers.answer(json) }, signal);
  } catch (error) {
    if (!timeout.aborted) throw error;
    ending = { ok: false, error: `The script timed out after ${limitMs} ms, and was stopped.` };
  } finally {
    over.abort();
    const releasing = helpers.release();
    // A mounted tool may ignore its signal, and must not hold back the answer to a timeout.
    if (!timeout.aborted) await releasing;
  }

  const warnings = [
    limitMs < timeout_ms && `The timeout was lowered to exec.max_timeout_ms, which is ${limitMs}.`,
    stdout.length > MAX_STDOUT_LENGTH && `Only the first ${MAX_STDOUT_LENGTH} characters printed are kept.`,
  ];
  return {
    ok: ending.ok,
    result: ending.ok ? (JSON.parse(ending.json) as unknown) : null,
    stdout: stdout.slice(0, MAX_STDOUT_LENGTH),
    error: ending.ok ? undefined : ending.error,
    duration_ms: Math.round(performance.now() - startedAt),
    warnings: warnings.filter((warning) => warning !== false),
  };
}
