/** Whom a client speaks as, and to. */
export interface Place {
  /** All that it does is done as this share link, whoever else the browser is signed in as. */
  shareId?: string;
  /** A box of the hub's fleet. */
  host?: string;
}

export type Urls = ReturnType<typeof createUrls>;
type Query = Record<string, string> | URLSearchParams;

/** An address that leads to the place. */
export function at({ shareId, host }: Place, address: string, query: Query = {}): string {
  const own = new URLSearchParams({ ...(shareId && { share: shareId }), ...(host && { host }) });
  const search = [new URLSearchParams(query).toString(), own.toString()].filter(Boolean).join("&");
  return search ? `${address}${address.includes("?") ? "&" : "?"}${search}` : address;
}

export function socketUrl(place: Place, path: string, query?: Query): string {
  return at(place, location.origin.replace(/^http/, "ws") + path, query);
}

export function createUrls(place: Place) {
  return {
    mcp: at(place, `${location.origin}/mcp`),
    /** A page of the dashboard, with nothing chosen in it. */
    view: (path: string) => at(place, path),
    settingsPath: (section: string) => at(place, "/settings", { section }),
    auditExport: (filter: Record<string, string>) => at(place, "/api/audit.jsonl", filter),
    /** Where the HTTP API serves a tool. */
    tool: (name: string) => at(place, `${location.origin}/api/tools/${encodeURIComponent(name)}`),
    toolsPath: (query: { tool: string } | { plugin: string }) => at(place, "/tools", query),
    /** Takes a query string, with its question mark. */
    explorerPath: (search: string) => at(place, `/explorer${search}`),
    idePath: (ideId: string, view?: string) => at(place, "/explorer", { ide: ideId, ...(view && { view }) }),
    savedViewPath: (viewId: string) => at(place, "/views", { id: viewId }),
    inspectorPath: (query: Record<string, string>) => at(place, "/inspector", query),
    /** The page that leads on to the app on a run's port, or by default on its main one. */
    openPath: (processId: string, port?: number) =>
      at(place, "/preview", { process: processId, ...(port && { port: String(port) }) }),
    hostsPath: (show: string) => at(place, "/hosts", { show }),
    chatPath: (chatId: string) => at(place, "/agents", { chat: chatId }),
    /** Where an engine is set up, with the run that is to be explained kept at hand. */
    explainPath: (processId: string) => at(place, "/agents", { chat: "new", explain: processId }),
    chatSocket: (chatId: string) => socketUrl(place, "/chat", { id: chatId }),
    stackPath: (query: { id: string; service?: string; show?: string; tab?: string; where?: string }) =>
      at(place, "/stacks", query),
    stackLog: (query: URLSearchParams) => socketUrl(place, "/stack-log", query),
    download: (processId: string) => at(place, `/api/processes/${encodeURIComponent(processId)}/output`),
    stream: (query: Record<string, string>) => socketUrl(place, "/stream", query),
    /** With `line`, the run's history at the line that starts at that offset. `bytes` are drawn by themselves there. */
    runPath(id: string, line?: number, bytes?: { from: number; to: number }): string {
      const path = place.shareId === undefined ? "/processes" : "/shared";
      return at(place, path, {
        id,
        ...(line !== undefined && { line: String(line) }),
        ...(bytes && { bytes: `${bytes.from}-${bytes.to}` }),
      });
    },
  };
}
