import pLimit from "p-limit";
import { z } from "zod";
import { PortholeError, toPortholeError } from "../../kernel/errors";
import type { PluginContext } from "../../kernel/plugin";
import type { CallContext } from "../../kernel/tool";
import { validate } from "../../kernel/validate";
import { inspectorPlugin } from "../inspector/plugin";
import type { Services } from "../services";
import { requireNoneDenied } from "./guards";
import { execSettings } from "./settings";

export const SCRIPT_TOOL = "exec_execute_script";
export const DASHBOARD_PAGE = "porthole";

const helperCall = z.union([
  z.object({ helper: z.enum(["read", "write"]), tool: z.string(), input: z.unknown().optional() }),
  z.object({ helper: z.literal("onUi"), source: z.string(), argument: z.unknown().optional() }),
]);

/** One script's `read`, `write` and `onUi`. They act as the script's caller. */
export class Helpers {
  readonly #attachedPages: string[] = [];
  readonly #hadDashboard: boolean;
  readonly #inOrder = pLimit(1);

  constructor(
    private readonly plugin: PluginContext<Services>,
    private readonly context: CallContext,
    private readonly pageId: string,
  ) {
    this.#hadDashboard = this.#hasDashboard();
  }

  /** `{value}` or `{error}`. */
  answer(json: string): Promise<string> {
    return this.#inOrder(() => this.#call(json)).then(
      (value) => JSON.stringify({ value }),
      (thrown: unknown) => {
        const { code, message } = toPortholeError(thrown);
        return JSON.stringify({ error: { code, message } });
      },
    );
  }

  /** Closes the pages that the script attached, even one that is still opening. */
  async release(): Promise<void> {
    await this.#inOrder(() => {});
    // Any tool that looks at the dashboard opens it.
    if (!this.#hadDashboard && this.#hasDashboard()) this.#attachedPages.push(DASHBOARD_PAGE);
    const context = { ...this.context, signal: new AbortController().signal };
    const detach = (page_id: string): Promise<unknown> =>
      this.plugin.dispatcher.call("ui_detach", { page_id }, context);
    await Promise.allSettled(this.#attachedPages.map(detach));
  }

  #hasDashboard(): boolean {
    return this.plugin.use(inspectorPlugin).isOpen(DASHBOARD_PAGE, this.context);
  }

  async #call(json: string): Promise<unknown> {
    const { dispatcher, services } = this.plugin;
    // Each text is checked as the tool will get it, since JSON escapes tabs, quotes and backslashes.
    const request: unknown = JSON.parse(json, (_key, value: unknown) => {
      if (typeof value === "string")
        requireNoneDenied(services.config.of(execSettings).exec, value, "The call");
      return value;
    });
    const call = validate(helperCall, request, "helper call, which takes a tool's name and input");
    if (call.helper === "onUi")
      return this.plugin.use(inspectorPlugin).evaluate(this.pageId, call.source, call.argument, this.context);

    const { name, effect } = dispatcher.find(call.tool);
    if (name === SCRIPT_TOOL) throw new PortholeError("invalid_input", "A script cannot run a script.");
    if (call.helper === "read" && effect !== "read")
      throw new PortholeError("invalid_input", `${name} may change things, so call it with write().`);
    const output = await dispatcher.call(name, call.input, this.context);
    if (name === "ui_attach") this.#attachedPages.push((output as { page_id: string }).page_id);
    return output;
  }
}
