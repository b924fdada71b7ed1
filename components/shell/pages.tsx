import type { ComponentType } from "react";
import { ChatPane } from "../agents/deferred-chat-pane";
import type { Client, ToolOutputs } from "../api/client";
import { CALLER } from "../api/events";
import { HOST_HISTORY } from "../api/metrics-cache";
import { Overview } from "../overview/deferred-overview";
import { OutputPane } from "../terminal/deferred-output-pane";
import { deferred } from "../ui/deferred";
import { Graph } from "../ui/graph/graph";
import { LoadingState } from "../ui/states";

interface Reading {
  tools: Client["tools"];
  read: Client["cache"]["prefetchQuery"];
  query: URLSearchParams;
  /** False for all until the caller is known. */
  may: (tool: keyof ToolOutputs) => boolean;
  /** No box of a fleet is chosen. Accounts, tokens and the list of hosts are not a box's to give. */
  isAtFront: boolean;
}

interface Page {
  title: string;
  View: ComponentType & { preload: () => Promise<unknown> };
  /** Starts what the view shows first, so that it travels beside the view's code and not after it. */
  readAhead?: (reading: Reading) => unknown[];
}

const page = (title: string, load: () => Promise<ComponentType>, readAhead?: Page["readAhead"]): Page => ({
  title,
  View: deferred(load, <LoadingState label={`Loading ${title}…`} />),
  readAhead,
});

/** Each also has a file under app/(dashboard), with which a visit that starts there gets its code at once. */
export const PAGES: Record<string, Page | undefined> = {
  "/processes": page(
    "Processes",
    async () => (await import("../processes/processes-view")).ProcessesView,
    ({ tools, read, query }) => {
      const process_id = query.get("id");
      return process_id
        ? [read(tools.get_process.queryOptions({ process_id })), OutputPane.preload()]
        : [read(tools.stack_list.queryOptions({})), Overview.preload()];
    },
  ),
  "/search": page("Search", async () => (await import("../search/search-view")).SearchView),
  "/stacks": page(
    "Stacks",
    async () => (await import("../stacks/stacks-view")).StacksView,
    ({ tools, read, may }) => [
      read(tools.stack_list.queryOptions({})),
      Graph.preload(),
      may("stack_discover") && read(tools.stack_discover.queryOptions({})),
    ],
  ),
  "/views": page(
    "Views",
    async () => (await import("../views/views-view")).ViewsView,
    ({ tools, read }) => [read(tools.view_list.queryOptions({}))],
  ),
  "/explorer": page(
    "Explorer",
    async () => (await import("../explorer/explorer-view")).ExplorerView,
    ({ tools, read, query }) => [
      read(tools.arch_list_ides.queryOptions({})),
      read(tools.arch_get_outline.queryOptions({ ide_id: query.get("ide") ?? "porthole" })),
    ],
  ),
  "/tools": page(
    "Tools",
    async () => (await import("../tools/tools-view")).ToolsView,
    ({ tools, read }) => [read(tools.tool_list.queryOptions({}))],
  ),
  "/inspector": page(
    "Inspector",
    async () => (await import("../inspector/inspector-view")).InspectorView,
    ({ tools, read, may }) =>
      may("ui_list_pages")
        ? [read(tools.ui_list_pages.queryOptions({})), read(tools.host_list_ports.queryOptions({}))]
        : [],
  ),
  "/agents": page(
    "Agents",
    async () => (await import("../agents/agents-view")).AgentsView,
    ({ tools, read, query }) => [
      query.has("chat") && ChatPane.preload(),
      read(tools.agent_list_chats.queryOptions({ query: "" })),
      read(tools.agent_list_engines.queryOptions({})),
    ],
  ),
  "/hosts": page(
    "Hosts",
    async () => (await import("../hosts/hosts-view")).HostsView,
    ({ tools, read, isAtFront }) => [
      isAtFront && read(tools.host_list.queryOptions({ include_reports: true })),
      read(tools.host_get_metrics.queryOptions(HOST_HISTORY)),
      read(tools.host_get_metrics.queryOptions({ sort_by: "cpu" })),
      read(tools.host_list_ports.queryOptions({})),
    ],
  ),
  "/connect": page(
    "Connect",
    async () => (await import("../connect/connect-view")).ConnectView,
    ({ tools, read, isAtFront }) => [isAtFront && read(tools.token_list.queryOptions({ all: false }))],
  ),
  "/settings": page(
    "Settings",
    async () => (await import("../settings/settings-view")).SettingsView,
    ({ tools, read, isAtFront }) => [isAtFront && read(tools.account_get.queryOptions({}))],
  ),
};

/** Fetches the code and the data of the view at an address. A failure shows when the view is opened. */
export function preloadPage({ tools, cache, host }: Client, href: string): void {
  const { pathname, searchParams: query } = new URL(href, location.href);
  const target = PAGES[pathname];
  if (!target) return;
  const allowed = cache.getQueryData(tools.whoami.queryKey(CALLER))?.tools;
  const may: Reading["may"] = (tool) => allowed?.includes(tool) ?? false;
  const read: Reading["read"] = (options) => cache.prefetchQuery(options);
  const isOnThisBox = (query.get("host") ?? undefined) === host;
  void Promise.allSettled([
    pathname !== location.pathname && target.View.preload(),
    ...((isOnThisBox && target.readAhead?.({ tools, read, query, may, isAtFront: !host })) || []),
  ]);
}
