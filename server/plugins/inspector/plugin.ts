import type { Plugin, PluginContext } from "../../kernel/plugin";
import { httpRoutesPoint } from "../../kernel/points";
import type { CallContext } from "../../kernel/tool";
import { VERSION } from "../../store/installation";
import { type Processes, processesPlugin } from "../processes/plugin";
import type { Services } from "../services";
import { Chromium } from "./chromium";
import { evaluate } from "./evaluate";
import { Opener } from "./opener";
import { Pages } from "./pages";
import { Screenshots } from "./screenshots";
import { inspectorSettings } from "./settings";
import { actionTools } from "./tools/actions";
import { componentTools } from "./tools/components";
import { pageTools } from "./tools/pages";
import { screenshotTools } from "./tools/screenshots";

export interface Inspector {
  /**
   * Calls a function, given as its text, in one of the caller's pages, and returns its result through JSON.
   * Only `context.signal` limits how long it takes. A function that is still spinning by then is ended.
   */
  evaluate(pageId: string, source: string, argument: unknown, context: CallContext): Promise<unknown>;
  isOpen(pageId: string, context: CallContext): boolean;
}

const inspectorTools = (
  pages: Pages,
  opener: Opener,
  screenshots: Screenshots,
  processes: Processes,
  services: Services,
) => ({
  ...pageTools(pages, opener, processes, services),
  ...componentTools(pages),
  ...actionTools(pages),
  ...screenshotTools(pages, screenshots),
});

export type InspectorTools = ReturnType<typeof inspectorTools>;

export const inspectorPlugin: Plugin<Services, Inspector> = {
  id: "porthole.inspector",
  name: "Inspector",
  version: VERSION,
  description: "Reads, pictures and drives live pages in the box's Chromium.",
  dependsOn: [processesPlugin.id],
  settings: inspectorSettings,
  toolsets: [{ name: "ui", on_request: "read, click and picture a web page" }],
  async activate(context) {
    const { services, dispatcher, log } = context;
    const chromium = new Chromium(services.config, log);
    const opener = new Opener(chromium, services);
    const pages = new Pages(context, opener);
    const screenshots = new Screenshots(services);

    // What a server that was killed has left behind.
    services.credentials.endWhere(({ type }) => type === "page");
    await screenshots.clear();
    context.onRelease(async () => {
      await pages.closeWhere(() => true, "was closed, since the server is stopping");
      await Promise.all([chromium.close(), screenshots.clear()]);
    });

    followAllowedHosts(context, pages);
    context.contributeTools(
      inspectorTools(pages, opener, screenshots, context.use(processesPlugin), services),
    );
    context.contribute(httpRoutesPoint, screenshots.route(dispatcher));
    return {
      evaluate: async (pageId, source, argument, call) =>
        evaluate(await pages.get(pageId, call), source, argument, call.signal),
      isOpen: (pageId, { caller }) => pages.find(pageId, caller) !== undefined,
    };
  },
};

/** A browser context keeps the rules that it was made with, so taking a host off the list closes the pages. */
function followAllowedHosts(context: PluginContext<Services>, pages: Pages): void {
  const { config } = context.services;
  let hosts = config.of(inspectorSettings).inspector.allowed_hosts;
  const onChange = (): void => {
    const before = hosts;
    hosts = config.of(inspectorSettings).inspector.allowed_hosts;
    if (before.every((host) => hosts.includes(host))) return;
    const what = "was closed, since a host was taken off inspector.allowed_hosts";
    void pages.closeWhere((_caller, page) => page?.origin.kind !== "dashboard", what);
  };
  context.onRelease(config.onChange(onChange));
}
