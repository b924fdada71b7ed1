import { PortholeError } from "../../kernel/errors";
import type { PluginContext } from "../../kernel/plugin";
import type { CallContext } from "../../kernel/tool";
import type { Services } from "../services";
import type { Pages } from "./pages";
import { type PageInfo, UI_TOOL } from "./schemas";
import { type UiTarget, uiTargetsPoint } from "./target";
import { WebTarget } from "./web-target";

/** Whatever has a page_id: the caller's web pages, and what other plugins supply. */
export class Targets {
  constructor(
    private readonly plugin: PluginContext<Services>,
    private readonly pages: Pages,
  ) {}

  async list(context: CallContext): Promise<PageInfo[]> {
    const own = Promise.all(this.pages.list(context.caller).map((page) => page.info()));
    const supplied = this.plugin.extensionsOf(uiTargetsPoint).map((source) => source.list(context));
    return (await Promise.all([own, ...supplied])).flat();
  }

  async get(pageId: string, context: CallContext): Promise<UiTarget> {
    this.plugin.dispatcher.authorise(context.caller, UI_TOOL);
    for (const source of this.plugin.extensionsOf(uiTargetsPoint)) {
      const target = await source.find(pageId, context);
      if (target) return target;
    }
    return new WebTarget(await this.pages.get(pageId, context), context.signal, this.plugin.services);
  }
}

/** The refusal of what a kind of target cannot do. `what` goes on from "so it". */
export function notAWebPage(pageId: string, what: string, hint?: string): PortholeError {
  return new PortholeError("invalid_input", `${pageId} is not a web page, so it ${what}`, { hint });
}
