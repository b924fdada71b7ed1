import { type IncomingMessage, type Server, type ServerResponse, STATUS_CODES } from "node:http";
import type { Duplex } from "node:stream";
import { type WebSocket, WebSocketServer } from "ws";
import type { Departure, Destination, Forwarder } from "../access/passages";
import type { Site, SiteHost, Visit } from "../access/sites";
import { ERROR_STATUS, PortholeError, toPortholeError } from "../kernel/errors";
import type { Logger } from "../kernel/logger";
import type { SocketHandler, SocketRoute } from "../kernel/points";
import { redirect, sendJson } from "../kernel/replies";
import type { CallContext } from "../kernel/tool";
import type { Arrivals } from "./arrivals";
import { baseUrlOf, contextFor } from "./call-context";
import type { Calls } from "./calls";
import { type Guard, urlOf } from "./guard";
import {
  addressOf,
  checkDeclaredSize,
  errorBody,
  limitBodyTime,
  sendError,
  turnOf,
  watchForVanishing,
} from "./http";
import type { Pages } from "./pages";
import type { Routes } from "./routing";
import { HOME_PAGE, type SignIn } from "./sign-in";
import { withoutTicket } from "./tickets";

const MAX_FRAME_BYTES = 1024 * 1024;
const CLOSE_GRACE_MS = 500;
const CLOSE_CODE = { goingAway: 1001, policy: 1008, internal: 1011 };

const SECURITY_HEADERS = new Map([
  ["content-security-policy", "default-src 'none'; frame-ancestors 'none'"],
  ["cross-origin-opener-policy", "same-origin"],
  ["cross-origin-resource-policy", "same-origin"],
  ["referrer-policy", "same-origin"],
  ["x-content-type-options", "nosniff"],
]);

export interface GatewayParts {
  guard: Guard;
  signIn: SignIn;
  arrivals: Arrivals;
  forwarders: () => Forwarder[];
  siteHosts: SiteHost[];
  pages: Pages;
  project: string;
  /** Where people are sent, if that is not simply where they came. */
  baseUrl: string | undefined;
  calls: Calls;
  routes: Routes;
  socketRoutes: () => SocketRoute[];
  log: Logger;
}

/** The one way in. A route is reached only after the Host, the Origin and the credential have passed. */
export class Gateway {
  readonly #sockets = new WebSocketServer({ noServer: true, maxPayload: MAX_FRAME_BYTES });
  readonly #compressedSockets = new WebSocketServer({
    ...this.#sockets.options,
    // With a context that outlived its message, the length of a later one would tell what an earlier one held.
    perMessageDeflate: { serverNoContextTakeover: true, clientNoContextTakeover: true },
  });

  constructor(private readonly parts: GatewayParts) {}

  /** With `only`, the server shows that site under any name, and nothing else. */
  attach(server: Server, only?: Site): void {
    server.requestTimeout = 0;
    server.removeAllListeners("request");
    server.on("request", (request: IncomingMessage, response: ServerResponse) => {
      this.#respond(request, response, only).catch((thrown: unknown) => {
        if (response.headersSent) response.destroy();
        else sendError(response.setHeaders(SECURITY_HEADERS), this.#refusal(thrown, request, "http"));
      });
    });
    server.on("upgrade", (request: IncomingMessage, socket: Duplex, head: Buffer) => {
      socket.on("error", () => socket.destroy());
      this.#upgrade(request, socket, head, only).catch((thrown: unknown) =>
        refuseUpgrade(socket, this.#refusal(thrown, request, "stream")),
      );
    });
  }

  closeSockets(): void {
    for (const socket of [...this.#sockets.clients, ...this.#compressedSockets.clients])
      closeSoon(socket, CLOSE_CODE.goingAway, "The server is stopping.");
  }

  async #respond(request: IncomingMessage, response: ServerResponse, only?: Site): Promise<void> {
    const { guard, signIn, routes, pages } = this.parts;
    if (!response.socket) await turnOf(response);
    const url = urlOf(request);
    const site = only ?? this.#siteFor(request, url);
    if (site) {
      response.once("finish", () => request.complete || limitBodyTime(request));
      return site.respond(this.#visit(request, url), response);
    }

    response.setHeaders(SECURITY_HEADERS);
    limitBodyTime(request);
    guard.check(request, url);
    const method = request.method ?? "GET";
    const reads = method === "GET" || method === "HEAD";

    if (reads && url.pathname === "/healthz") return sendJson(response, 200, { status: "ok" });
    if (reads && url.pathname === "/") return redirect(response, HOME_PAGE);
    const destination = this.#destinationOf(request, url);
    if (method === "GET" && url.pathname === "/login") {
      for (const host of this.parts.siteHosts)
        if (await host.followLink(this.#departure(request, url), response)) return;
      return signIn.followLink(request, url, response, async (secret) =>
        destination?.findShare({ ...this.#departure(request, url), secret }),
      );
    }
    if (method === "POST" && url.pathname === "/login") return signIn.submit(request, response);
    if (method === "POST" && url.pathname === "/join") return signIn.join(request, response);
    if (method === "POST" && url.pathname === "/logout") return signIn.signOut(request, url, response);
    if (method === "POST" && url.pathname === "/ticket") return signIn.issueTicket(request, url, response);

    if (reads && !routes.isApiPath(url.pathname)) {
      return pages.serve(request, url, response, signIn.mayShowPages(request, url, response));
    }

    if (destination) return destination.forward(this.#departure(request, url), response);
    const context = this.#contextFor(request, url, response);
    const { route, params } = routes.find(method, url.pathname);
    response.setHeader("x-request-id", encodeURI(context.request_id));
    await route.handle({ request, url: withoutTicket(url), params, context }, response);
  }

  async #upgrade(request: IncomingMessage, socket: Duplex, head: Buffer, only?: Site): Promise<void> {
    const { guard, pages } = this.parts;
    const url = urlOf(request);
    watchForVanishing(socket);
    const site = only ?? this.#siteFor(request, url);
    if (site) return site.upgrade(this.#visit(request, url), head);

    guard.check(request, url);
    if (pages.upgrade?.(request, socket, head)) return;
    const destination = this.#destinationOf(request, url);
    if (destination) return destination.forwardUpgrade(this.#departure(request, url), head);
    const context = this.#contextFor(request, url, socket);
    const route = this.parts.socketRoutes().find(({ path }) => path === url.pathname);
    if (!route)
      throw new PortholeError("not_found", `There is no WebSocket at ${url.pathname.slice(0, 200)}.`);
    const handler = await route.accept({ request, url, params: {}, context: { ...context, door: "stream" } });
    if (context.signal.aborted) return void socket.destroy();

    const sockets = route.compressible ? this.#compressedSockets : this.#sockets;
    sockets.handleUpgrade(request, socket, head, (webSocket) => {
      void this.#converse(webSocket, handler, context.signal);
    });
  }

  #siteFor(request: IncomingMessage, url: URL): Site | undefined {
    const { guard, siteHosts, arrivals } = this.parts;
    const arrival = arrivals.of(request);
    if (!arrival && guard.isOwn(url)) return undefined;
    return siteHosts.flatMap((host) => host.siteFor(request, url, arrival) ?? [])[0];
  }

  #visit(request: IncomingMessage, url: URL): Visit {
    return {
      request,
      url,
      origin: baseUrlOf(request, undefined).toLowerCase(),
      address: addressOf(request),
      count: (caller) => this.parts.calls.workloadOf(caller).open(),
      refusal: (thrown) => this.#refusal(thrown, request, "http"),
    };
  }

  #destinationOf(request: IncomingMessage, url: URL): Destination | undefined {
    return this.parts.forwarders().flatMap((forwarder) => forwarder.destinationOf(request, url) ?? [])[0];
  }

  #departure(request: IncomingMessage, url: URL): Departure {
    const { signIn, baseUrl } = this.parts;
    return {
      request,
      url: withoutTicket(url),
      baseUrl: baseUrlOf(request, baseUrl),
      address: addressOf(request),
      identity: signIn.identify(request, url),
      secret: signIn.linkSecretOf(request, url),
      requireIdentity: () => signIn.require(request, url),
      checkSize: () => checkDeclaredSize(request),
    };
  }

  #contextFor(request: IncomingMessage, url: URL, connection: ServerResponse | Duplex): CallContext {
    const { signIn, arrivals, project, calls } = this.parts;
    const { baseUrl = this.parts.baseUrl, relayQuery } = arrivals.of(request) ?? {};
    const context = contextFor(request, connection, signIn.require(request, url), {
      project,
      baseUrl,
      relayQuery,
    });
    checkDeclaredSize(request);
    calls.workloadOf(context.caller).admit(request, context.signal);
    return context;
  }

  async #converse(socket: WebSocket, handler: SocketHandler, ended: AbortSignal): Promise<void> {
    // ws has already closed the socket with the code that names the fault.
    socket.on("error", (error) => this.parts.log.debug({ error: error.message }, "A WebSocket failed"));
    ended.addEventListener("abort", () => {
      // Nothing that the peer still sends may be acted on.
      socket.removeAllListeners("message");
      const close = (): void => closeSoon(socket, CLOSE_CODE.policy, "The credential has ended.");
      // The call that ended it may be this socket's own, whose answer follows the sync.
      this.parts.calls.dispatcher.sync().then(() => setImmediate(close), close);
    });
    try {
      await handler(socket);
    } catch (thrown) {
      if (socket.readyState === socket.OPEN && !ended.aborted)
        closeSoon(socket, CLOSE_CODE.internal, this.#report(thrown).code);
    }
  }

  #refusal(thrown: unknown, request: IncomingMessage, door: "http" | "stream"): PortholeError {
    const error = this.#report(thrown);
    // The query is left out, since it may hold a token.
    const [path = "", query] = (request.url ?? "").split("?");
    const url = new URL(`http://any/?${query}`);
    const { caller } = this.parts.signIn.identify(request, url) ?? {};
    const details = { address: addressOf(request), process_id: url.searchParams.get("process") ?? undefined };
    this.parts.calls.dispatcher.reportRefusal(error, {
      action: `${request.method} ${path.slice(0, 200)}`,
      door,
      caller,
      details,
    });
    return error;
  }

  #report(thrown: unknown): PortholeError {
    const error = toPortholeError(thrown);
    if (error !== thrown) this.parts.log.error({ err: thrown }, "A request failed");
    return error;
  }
}

/** A peer that is not reading would never finish the closing handshake. */
function closeSoon(socket: WebSocket, code: number, reason: string): void {
  socket.close(code, reason);
  setTimeout(() => socket.terminate(), CLOSE_GRACE_MS).unref();
}

function refuseUpgrade(socket: Duplex, error: PortholeError): void {
  const status = ERROR_STATUS[error.code];
  const body = JSON.stringify(errorBody(error));
  const head = [
    `HTTP/1.1 ${status} ${STATUS_CODES[status]}`,
    "Connection: close",
    "Content-Type: application/json; charset=utf-8",
    `Content-Length: ${Buffer.byteLength(body)}`,
  ];
  socket.end(`${head.join("\r\n")}\r\n\r\n${body}`, () => socket.destroy());
}
