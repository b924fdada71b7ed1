import { once } from "node:events";
import { createServer, IncomingMessage, type RequestListener, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { isWildcard } from "../../shared/loopback";
import { messageOf, PortholeError } from "../kernel/errors";
import { asUrlHost } from "./guard";
import { sendError } from "./http";

/** A call fails if it is sent as its idle connection is closed. With Node's 5 s, a short stall on either side does that. */
const KEEP_ALIVE_MS = 75_000;

export interface Listener {
  server: Server;
  /** An address that works from this box. */
  url: string;
}

export interface TlsFiles {
  cert: Buffer;
  key: Buffer;
}

/**
 * Node gives every request that offers an upgrade to the WebSocket listener, and only newer releases let a
 * server choose. Java's HttpClient and `curl --http2` offer HTTP/2 on ordinary calls, which must be answered.
 */
class Request extends IncomingMessage {
  declare private offersUpgrade: boolean;

  get upgrade(): boolean {
    return this.offersUpgrade && this.headers.upgrade?.toLowerCase() === "websocket";
  }

  set upgrade(offered: boolean) {
    this.offersUpgrade = offered;
  }
}

/** Takes the port. Until the gateway attaches, every request is told that the server is starting. */
export async function listen(host: string, port: number, tls?: TlsFiles): Promise<Listener> {
  const refuse: RequestListener = (_request, response) =>
    sendError(response, new PortholeError("unavailable", "Porthole is starting. Try again in a moment."));
  const options = { IncomingMessage: Request, keepAliveTimeout: KEEP_ALIVE_MS, ...tls };
  const server = tls
    ? (await import("node:https")).createServer(options, refuse)
    : createServer(options, refuse);
  try {
    await once(server.listen(port, host), "listening");
  } catch (error) {
    const message =
      (error as NodeJS.ErrnoException).code === "EADDRINUSE"
        ? `Port ${port} on ${host} is taken. Choose another with --port, or any free one with --port 0.`
        : `Cannot listen on ${host}, port ${port} (${messageOf(error)}). Check --host and --port.`;
    throw new PortholeError("unavailable", message);
  }
  const bound = server.address() as AddressInfo;
  return {
    server,
    url: `${tls ? "https" : "http"}://${isWildcard(host) ? "127.0.0.1" : asUrlHost(host)}:${bound.port}`,
  };
}
