import { z } from "zod";
import type { Dispatcher } from "../../../kernel/dispatcher";
import { type CallContext, defineTool } from "../../../kernel/tool";
import { type Processes, processId } from "../../processes/plugin";
import type { Services } from "../../services";
import { parseAddress } from "../hosts";
import { allowedAddress } from "../navigation";
import { DEFAULT_VIEWPORT, type Opened, type Opener } from "../opener";
import type { Pages } from "../pages";
import { previewAt } from "../preview-address";
import { addressOfProcess } from "../process-address";
import {
  CONSOLE_LEVELS,
  consoleEntry,
  DASHBOARD_PAGE,
  pageId,
  pageInfo,
  UI_TOOL,
  viewportSide,
  warnings,
} from "../schemas";
import { notAWebPage, type Targets } from "../targets";

const address = z.string().trim().min(1).max(8192);
const pageResult = pageInfo.extend({ warnings });

const attachment = z
  .strictObject({
    url: address.optional().describe("http or https, on loopback or a host that an admin has listed."),
    process_id: processId.optional().describe("A running process, whose listening port is opened."),
    port: z.int().min(1).max(65_535).optional().describe("Which of its ports. By default the lowest."),
    cdp_url: address.optional().describe("The debugging address of a running Chromium or Electron app."),
    target: z.string().max(500).optional().describe("With cdp_url: part of the title or URL of a tab."),
    width: viewportSide.default(DEFAULT_VIEWPORT.width),
    height: viewportSide.default(DEFAULT_VIEWPORT.height),
  })
  .refine(
    ({ url, process_id, cdp_url }) => [url, process_id, cdp_url].filter(Boolean).length === 1,
    "Give exactly one of url, process_id and cdp_url",
  )
  .refine(({ port, process_id }) => !port || process_id, "port goes with process_id")
  .refine(({ target, cdp_url }) => !target || cdp_url, "target goes with cdp_url");

export function pageTools(
  targets: Targets,
  pages: Pages,
  opener: Opener,
  processes: Processes,
  dispatcher: Dispatcher,
  services: Services,
) {
  const allowed = (text: string): URL => allowedAddress(text, services);

  const open = async (input: z.output<typeof attachment>, call: CallContext): Promise<Opened> => {
    const { url, process_id, port, cdp_url, target, ...viewport } = input;
    if (cdp_url) return opener.cdp(cdp_url, target);
    const asked = url === undefined ? undefined : parseAddress(url);
    // The box's browser has no sign-in for a preview, so it goes straight to the run behind it.
    const run = asked ? await previewAt(asked, dispatcher, call) : { process_id, port };
    if (!run?.process_id) return opener.url({ url: allowed(url ?? ""), viewport }, call.signal);
    const found = await addressOfProcess(processes, run.process_id, run.port);
    const start = allowed(found.address + (asked ? asked.pathname + asked.search + asked.hash : ""));
    const opened = await opener.url({ url: start, viewport, processId: run.process_id }, call.signal);
    return { ...opened, warnings: [...found.warnings, ...opened.warnings] };
  };

  return {
    ui_attach: defineTool({
      ...UI_TOOL,
      name: "ui_attach",
      description:
        "Open a URL or a process's port in a browser on the box, or attach to a running one over CDP. " +
        "The page_id works in the other ui and screenshot tools, for the caller alone.",
      effect: "write",
      additive: true,
      openWorld: true,
      // Addresses often carry a token.
      secretFields: ["url", "cdp_url"],
      input: attachment,
      output: pageResult,
      async run(input, context) {
        const opened = await pages.attach(context, (signal) => open(input, { ...context, signal }));
        return { ...(await opened.page.info()), warnings: opened.warnings };
      },
    }),

    ui_list_pages: defineTool({
      ...UI_TOOL,
      name: "ui_list_pages",
      description:
        "List the caller's open pages, with any popups that they have opened, and the attached JVMs that have windows.",
      effect: "read",
      input: z.strictObject({}),
      output: z.object({ pages: z.array(pageInfo) }),
      run: async (_input, context) => ({ pages: await targets.list(context) }),
    }),

    ui_detach: defineTool({
      ...UI_TOOL,
      name: "ui_detach",
      description:
        "Close a page. A browser that was attached over CDP keeps running, with its tabs. For a JVM it is ide_detach.",
      effect: "write",
      input: z.strictObject({ page_id: pageId }),
      output: z.object({}),
      async run({ page_id }, context) {
        // Asking for the dashboard would open it.
        const isClosed = page_id === DASHBOARD_PAGE && !pages.find(page_id, context.caller);
        if (!isClosed) await (await targets.get(page_id, context)).detach();
        return {};
      },
    }),

    ui_navigate: defineTool({
      ...UI_TOOL,
      name: "ui_navigate",
      description: "Take a page to a URL or a path, back or forward, or reload it.",
      effect: "write",
      openWorld: true,
      secretFields: ["url"],
      input: z
        .strictObject({
          page_id: pageId,
          url: address.optional(),
          action: z.enum(["back", "forward", "reload"]).optional(),
        })
        .refine(({ url, action }) => !url !== !action, "Give either url or action"),
      output: pageResult,
      async run({ page_id, url = "", action }, context) {
        const target = await targets.get(page_id, context);
        if (!target.navigate) throw notAWebPage(page_id, "has no address.", "Use its menus, with ui_click.");
        const noted = await target.navigate(action ?? { url });
        return { ...(await target.info()), warnings: noted };
      },
    }),

    ui_resize: defineTool({
      ...UI_TOOL,
      name: "ui_resize",
      description:
        "Set the size of a page's viewport or of a JVM's active frame, and optionally a web page's colour scheme.",
      effect: "write",
      input: z.strictObject({
        page_id: pageId,
        width: viewportSide,
        height: viewportSide,
        color_scheme: z.enum(["light", "dark"]).optional(),
      }),
      output: z.object({}),
      async run({ page_id, color_scheme, ...size }, context) {
        const target = await targets.get(page_id, context);
        if (color_scheme) {
          if (!target.setColorScheme) throw notAWebPage(page_id, "has no colour scheme. Leave that out.");
          await target.setColorScheme(color_scheme);
        }
        await target.resize(size);
        return {};
      },
    }),

    ui_get_console: defineTool({
      ...UI_TOOL,
      name: "ui_get_console",
      description:
        "Read a page's latest console messages, uncaught errors and failed requests, oldest first.",
      effect: "read",
      input: z.strictObject({
        page_id: pageId,
        level: z.enum(CONSOLE_LEVELS).default("info").describe("The least severe level to give."),
        after: z.int().min(0).default(0).describe("The last_sequence of an earlier call."),
        before: z.int().min(1).optional().describe("Only entries with a lower sequence."),
        limit: z.int().min(1).max(1000).default(100),
      }),
      output: z.object({ entries: z.array(consoleEntry), total: z.int(), last_sequence: z.int() }),
      forModels: {
        more(_input, { entries, total }, asked) {
          const note = `These are the latest ${entries.length} of ${total}.`;
          const input = { ...asked, before: entries[0]?.sequence };
          return entries.length < total ? { note, tool: "ui_get_console", input } : undefined;
        },
      },
      async run({ page_id, level, after, before = Infinity, limit }, context) {
        const target = await targets.get(page_id, context);
        if (!target.console) throw notAWebPage(page_id, "has no console.", "See ide_get_health.");
        const levels = CONSOLE_LEVELS.slice(CONSOLE_LEVELS.indexOf(level));
        const { entries, latest } = await target.console();
        const all = entries.filter(
          (one) => one.sequence > after && one.sequence < before && levels.includes(one.level),
        );
        return { entries: all.slice(-limit), total: all.length, last_sequence: latest };
      },
    }),
  };
}
