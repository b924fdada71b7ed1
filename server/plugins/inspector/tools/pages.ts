import { z } from "zod";
import { PortholeError } from "../../../kernel/errors";
import { defineTool } from "../../../kernel/tool";
import { type Processes, processId } from "../../processes/plugin";
import type { Services } from "../../services";
import { parseAddress, requireAllowed } from "../hosts";
import { navigate } from "../navigation";
import { DEFAULT_VIEWPORT, type Opened, type Opener } from "../opener";
import type { InspectedPage } from "../page";
import type { Pages } from "../pages";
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
import { inspectorSettings } from "../settings";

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

export function pageTools(pages: Pages, opener: Opener, processes: Processes, { config, network }: Services) {
  const allowed = (text: string): URL => {
    const url = parseAddress(text);
    requireAllowed(url, config.of(inspectorSettings).inspector.allowed_hosts);
    return url;
  };

  const open = async (input: z.output<typeof attachment>, signal: AbortSignal): Promise<Opened> => {
    const { url = "", process_id, port, cdp_url, target, ...viewport } = input;
    if (cdp_url) return opener.cdp(cdp_url, target);
    if (!process_id) return opener.url({ url: allowed(url), viewport }, signal);
    const found = await addressOfProcess(processes, process_id, port);
    const opened = await opener.url({ url: allowed(found.address), viewport, processId: process_id }, signal);
    return { ...opened, warnings: [...found.warnings, ...opened.warnings] };
  };

  const destinationOf = async (page: InspectedPage, text: string): Promise<URL> => {
    const isDashboard = page.origin.kind === "dashboard";
    const base = isDashboard ? network.local_url : (await page.info()).url;
    const absolute = /^[/?#]/.test(text) && URL.canParse(text, base) ? new URL(text, base).href : text;
    if (!isDashboard) return allowed(absolute);
    const url = parseAddress(absolute);
    if (url.origin === new URL(base).origin) return url;
    const fix = "Give a path such as /tools, or open the other page with ui_attach.";
    throw new PortholeError("forbidden", `The dashboard page stays on the dashboard. ${fix}`);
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
        const opened = await pages.attach(context, (signal) => open(input, signal));
        return { ...(await opened.page.info()), warnings: opened.warnings };
      },
    }),

    ui_list_pages: defineTool({
      ...UI_TOOL,
      name: "ui_list_pages",
      description: "List the caller's open pages, with any popups that they have opened.",
      effect: "read",
      input: z.strictObject({}),
      output: z.object({ pages: z.array(pageInfo) }),
      run: async (_input, { caller }) => ({
        pages: await Promise.all(pages.list(caller).map((page) => page.info())),
      }),
    }),

    ui_detach: defineTool({
      ...UI_TOOL,
      name: "ui_detach",
      description: "Close a page. A browser that was attached over CDP keeps running, with its tabs.",
      effect: "write",
      input: z.strictObject({ page_id: pageId }),
      output: z.object({}),
      async run({ page_id }, context) {
        const page =
          page_id === DASHBOARD_PAGE
            ? pages.find(page_id, context.caller)
            : await pages.get(page_id, context);
        await page?.close("was detached");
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
        const page = await pages.get(page_id, context);
        const noted = await navigate(page, action ?? (await destinationOf(page, url)), context.signal);
        return { ...(await page.info()), warnings: noted };
      },
    }),

    ui_resize: defineTool({
      ...UI_TOOL,
      name: "ui_resize",
      description: "Set the size of a page's viewport, and optionally its colour scheme.",
      effect: "write",
      input: z.strictObject({
        page_id: pageId,
        width: viewportSide,
        height: viewportSide,
        color_scheme: z.enum(["light", "dark"]).optional(),
      }),
      output: z.object({}),
      async run({ page_id, color_scheme, ...size }, context) {
        const page = await pages.get(page_id, context);
        await page.run(context.signal, async () => {
          await page.resize(size);
          if (color_scheme) await page.page.emulateMedia({ colorScheme: color_scheme });
          await page.settle(50, 500);
        });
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
        limit: z.int().min(1).max(1000).default(100),
      }),
      output: z.object({ entries: z.array(consoleEntry), total: z.int(), last_sequence: z.int() }),
      async run({ page_id, level, after, limit }, context) {
        const page = await pages.get(page_id, context);
        const levels = CONSOLE_LEVELS.slice(CONSOLE_LEVELS.indexOf(level));
        return page.run(context.signal, async () => {
          const all = page.console.entries.filter(
            (one) => one.sequence > after && levels.includes(one.level),
          );
          const entries = all.slice(-limit).map(({ text, source, ...rest }) => ({
            ...rest,
            text: page.secrets.conceal(text),
            source: source && page.secrets.conceal(source),
          }));
          return { entries, total: all.length, last_sequence: page.console.latest };
        });
      },
    }),
  };
}
