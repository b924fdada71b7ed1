import type { Network } from "../services";
import type { Notes } from "./notes";
import type { Message } from "./schemas";

/** Where people reach a box that has no public address of its own. */
export interface HubAddress {
  url: string;
  /** The box's name there. */
  host: string;
}

export function pagePath(page: string, query: Record<string, string>): string {
  return `${page}?${new URLSearchParams(query).toString()}`;
}

export function aboutRun(processId: string): Pick<Message, "path" | "processId"> {
  return { processId, path: pagePath("/processes", { id: processId }) };
}

/** The path on this server's dashboard, which on a hub may lead on to a box. */
export function pathOf({ path, host }: Pick<Message, "path" | "host">): string {
  if (!host) return path;
  const [page = "", query] = path.split("?");
  return pagePath(page, { ...Object.fromEntries(new URLSearchParams(query)), host });
}

/** Makes the addresses that are opened from outside the dashboard. */
export class Links {
  constructor(
    private readonly network: Network,
    private readonly isBox: boolean,
    /** Stored, since a crash that a box finds at its start is sent before the hub is heard from. */
    private readonly notes: Notes<HubAddress>,
  ) {}

  setHub(hub: HubAddress): void {
    this.notes.set("hub", hub);
  }

  urlOf(message: Message): string {
    const { public_url: publicUrl, url } = this.network;
    const hub = this.isBox && !publicUrl ? this.notes.get("hub") : undefined;
    const path = pathOf({ path: message.path, host: hub?.host ?? message.host });
    return new URL(path, publicUrl ?? hub?.url ?? url).href;
  }
}
