import type { Dispatcher } from "../../kernel/dispatcher";
import type { Plugin, PluginContext } from "../../kernel/plugin";
import { httpRoutesPoint } from "../../kernel/points";
import { subjectKindsPoint } from "../../kernel/subjects";
import type { CallContext } from "../../kernel/tool";
import { VERSION } from "../../store/installation";
import { approvalsPlugin } from "../approvals/plugin";
import { type Processes, processesPlugin } from "../processes/plugin";
import type { Services } from "../services";
import { Chromium } from "./chromium";
import { Opener } from "./opener";
import { pageSubjects } from "./page-subjects";
import { Pages } from "./pages";
import { Screenshots } from "./screenshots";
import { inspectorSettings } from "./settings";
import { uiTargetsPoint } from "./target";
import { notAWebPage, Targets } from "./targets";
import { actionTools } from "./tools/actions";
import { componentTools } from "./tools/components";
import { itemTools } from "./tools/items";
import { pageTools } from "./tools/pages";
import { screenshotTools } from "./tools/screenshots";

export { keepMatching } from "./matching";
export { overlap, requireSize } from "./picture-size";
export type * from "./schemas";
export { bounds, item, property, widgetType } from "./schemas";
export type * from "./target";
export { uiTargetsPoint };

export interface Inspector {
  /**
   * Calls a function, given as its text, in one of the caller's pages, and returns its result through JSON.
   * Only `context.signal` limits how long it takes. A function that is still spinning by then is ended.
   */
  evaluate(pageId: string, source: string, argument: unknown, context: CallContext): Promise<unknown>;
  isOpen(pageId: string, context: CallContext): boolean;
}

const inspectorTools = (
  targets: Targets,
  pages: Pages,
  opener: Opener,
  screenshots: Screenshots,
  processes: Processes,
  dispatcher: Dispatcher,
  services: Services,
) => ({
  ...pageTools(targets, pages, opener, processes, dispatcher, services),
  ...componentTools(targets),
  ...itemTools(targets),
  ...actionTools(targets),
  ...screenshotTools(targets, screenshots),
});

export type InspectorTools = ReturnType<typeof inspectorTools>;

export const inspectorPlugin: Plugin<Services, Inspector> = {
  id: "porthole.inspector",
  name: "Inspector",
  version: VERSION,
  description:
    "Reads, pictures and drives live pages in the box's Chromium, and the UIs that other plugins supply.",
  dependsOn: [processesPlugin.id, approvalsPlugin.id],
  points: [uiTargetsPoint],
  settings: inspectorSettings,
  toolsets: [{ name: "ui", on_request: "read, click and picture a web page or a Swing UI", in_chats: true }],
  async activate(context) {
    const { services, dispatcher, log } = context;
    const chromium = new Chromium(services.config, log);
    const opener = new Opener(chromium, services, context.use(approvalsPlugin));
    const pages = new Pages(context, opener);
    const targets = new Targets(context, pages);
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
      inspectorTools(targets, pages, opener, screenshots, context.use(processesPlugin), dispatcher, services),
    );
    context.contribute(subjectKindsPoint, pageSubjects(targets));
    context.contribute(httpRoutesPoint, screenshots.route(dispatcher));
    return {
      async evaluate(pageId, source, argument, call) {
        const target = await targets.get(pageId, call);
        if (!target.evaluate)
          throw notAWebPage(pageId, "runs no JavaScript.", "See exec_execute_kotlin_in_ide.");
        return target.evaluate(source, argument);
      },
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
