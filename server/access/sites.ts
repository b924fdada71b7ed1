/** The point by which a plugin serves origins of its own, beside the dashboard's, without knowing the gateway. */
import type { IncomingMessage, ServerResponse } from "node:http";
import type { Caller } from "../kernel/caller";
import type { PortholeError } from "../kernel/errors";
import type { ExtensionPoint, Release } from "../kernel/extensions";
import type { Arrival, Departure } from "./passages";

/** A request to a site. Nothing has been checked but the form of its Host and path. */
export interface Visit {
  request: IncomingMessage;
  url: URL;
  /** The site's origin, as the sender has it. */
  origin: string;
  /** The sender's IP address. */
  address: string;
  /** Counts it towards what a credential may have open, until the function that it returns is called. */
  count(caller: Caller): () => void;
  /** Logs or audits an error that the site answers itself, and gives what the sender may be told of it. */
  refusal(thrown: unknown): PortholeError;
}

/** It checks the credential and the Origin itself. What it throws is answered and audited as at any door. */
export interface Site {
  respond(visit: Visit, response: ServerResponse): Promise<void>;
  upgrade(visit: Visit, head: Buffer): Promise<void>;
}

/** Serves a site on a port of its own. With the port 0, any free one is taken. */
export type OpenPort = (port: number, site: Site) => Promise<{ port: number; close: Release }>;

export interface SiteHost {
  name: string;
  /** It is asked about each name that is not the dashboard's, and about all that comes through an entrance. */
  siteFor(request: IncomingMessage, url: URL, arrival: Arrival | undefined): Site | undefined;
  /** Answers a `GET /login` whose link is for one of its sites, and says whether it has. */
  followLink(link: Departure, response: ServerResponse): Promise<boolean>;
  /** Called once the gateway is ready to serve. */
  open(openPort: OpenPort): Promise<void>;
}

export const siteHostsPoint: ExtensionPoint<SiteHost> = {
  id: "porthole.siteHosts",
  description: "Servers of origins other than the dashboard's.",
  nameOf: (host) => host.name,
};
