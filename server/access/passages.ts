/** The points by which a plugin carries requests between this server and another, without knowing the gateway. */
import type { IncomingMessage, ServerResponse } from "node:http";
import type { Duplex } from "node:stream";
import type { ExtensionPoint } from "../kernel/extensions";
import type { CallContext } from "../kernel/tool";
import type { Identity } from "./credentials";

/** A request that is meant for another server. Its Host and Origin have passed, and its credential is yet to. */
export interface Departure {
  request: IncomingMessage;
  url: URL;
  /** Where people reach this server. */
  baseUrl: string;
  /** The sender's IP address. */
  address: string;
  /** Absent if this server knows no such credential. */
  identity?: Identity;
  /** What the sender showed, which the other server may know as one of its share links. */
  secret?: string;
  /** Throws unless this server knows the sender. */
  requireIdentity(): Identity;
  /** Throws if the body is over the limit. */
  checkSize(): void;
}

/** The way to one other server. */
export interface Destination {
  /** The id under which the dashboard opens that server's share link, if the departure's secret is one. */
  findShare(departure: Departure): Promise<string | undefined>;
  forward(departure: Departure, response: ServerResponse): Promise<void>;
  forwardUpgrade(departure: Departure, head: Buffer): Promise<void>;
}

export interface Forwarder {
  name: string;
  /** Undefined for a request that it does not pass on. */
  destinationOf(request: IncomingMessage, url: URL): Destination | undefined;
}

export const forwardersPoint: ExtensionPoint<Forwarder> = {
  id: "porthole.forwarders",
  description: "Ways to pass a request on to another server.",
  nameOf: (forwarder) => forwarder.name,
};

/** What is known of a connection that another server has made for one of its callers. */
export interface Arrival extends Pick<CallContext, "baseUrl" | "relayQuery"> {
  /** Absent if this server does not accept the caller. */
  identity: Identity | undefined;
  /** Makes a call that has a request id, which its sender may repeat. Undefined leaves it to the gateway. */
  callOnce(tool: string, input: unknown, context: CallContext): Promise<unknown> | undefined;
}

export type Admit = (connection: Duplex, arrival: Arrival) => void;

export interface Entrance {
  name: string;
  /** Called once the gateway is ready to serve connections. */
  open(admit: Admit): void;
}

export const entrancesPoint: ExtensionPoint<Entrance> = {
  id: "porthole.entrances",
  description: "Sources of connections whose callers another server vouches for.",
  nameOf: (entrance) => entrance.name,
};
