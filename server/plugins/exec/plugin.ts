import { z } from "zod";
import type { BusEvent } from "../../kernel/events";
import type { Plugin, PluginContext } from "../../kernel/plugin";
import { defineTool } from "../../kernel/tool";
import { changedKeys } from "../../store/config-file";
import { VERSION } from "../../store/installation";
import { approvalsPlugin } from "../approvals/plugin";
import { inspectorPlugin } from "../inspector/plugin";
import type { Services } from "../services";
import { executeScript } from "./execute-script";
import { Guards } from "./guarded";
import { Sandboxes } from "./sandbox";
import { deniedText, execSettings, scriptTimeout } from "./settings";

export { callInSandbox } from "./blocking-sandbox";
export { CODE_TOOL, codeIn, type Outcome, timeoutMs } from "./guarded";
export { MAX_JSON_LENGTH, MAX_STDOUT_LENGTH } from "./protocol";

const ADMINS = { role: "admin", peopleOnly: true } as const;

const settings = z.strictObject({
  enabled: z.boolean(),
  max_timeout_ms: scriptTimeout,
  deny: z.array(deniedText).describe("Text that no script, and no call from one, may have."),
  deny_kotlin: z.array(deniedText).describe("More text that no Kotlin may have."),
});

function execTools(context: PluginContext<Services>, guards: Guards, sandboxes: Sandboxes) {
  const { config } = context.services;
  return {
    exec_execute_script: executeScript(context, guards, sandboxes),

    exec_get_settings: defineTool({
      ...ADMINS,
      name: "exec_get_settings",
      description: "Say whether scripts may run, and within which limits.",
      toolset: "admin",
      effect: "read",
      input: z.strictObject({}),
      output: settings,
      run: () => config.of(execSettings).exec,
    }),

    exec_save_settings: defineTool({
      ...ADMINS,
      name: "exec_save_settings",
      description: "Turn scripts on or off, or change their limits. What is not given stays.",
      toolset: "admin",
      effect: "write",
      input: settings.partial(),
      output: settings,
      run(changes) {
        config.edit(
          changedKeys(["exec"], config.of(execSettings).exec, {
            ...config.of(execSettings).exec,
            ...changes,
          }),
        );
        return config.of(execSettings).exec;
      },
    }),
  };
}

export type Exec = Pick<Guards, "run">;
export type ExecTools = ReturnType<typeof execTools>;
export type ExecEvent = BusEvent<"exec.changed", null>;

export const execPlugin: Plugin<Services, Exec> = {
  id: "porthole.exec",
  name: "Scripts",
  version: VERSION,
  description: "Runs approved scripts in a sandbox.",
  dependsOn: [approvalsPlugin.id, inspectorPlugin.id],
  settings: execSettings,
  toolsets: [{ name: "exec", on_request: "run a script" }],
  activate(context) {
    const { config } = context.services;
    const guards = new Guards(context);
    const sandboxes = new Sandboxes();
    context.onRelease(() => sandboxes.close());
    context.contributeTools(execTools(context, guards, sandboxes));
    context.onRelease(
      config.onChange(() => {
        guards.onSettingsChanged();
        context.publish({
          type: "exec.changed",
          resource: { type: "settings", id: "exec" },
          audience: ADMINS,
          data: null,
        } satisfies ExecEvent);
      }),
    );
    return guards;
  },
};
