import { once } from "node:events";
import {
  type ClientRequest,
  type IncomingHttpHeaders,
  type IncomingMessage,
  request as createRequest,
  type ServerResponse,
} from "node:http";
import type { Duplex } from "node:stream";
import { LRUCache } from "lru-cache";
import { SOCKET_PROTOCOL } from "../../../../shared/browser-key";
import { hashOf } from "../../../access/credentials";
import type { Departure, Destination, Forwarder } from "../../../access/passages";
import { RateLimit } from "../../../access/rate-limit";
import { PortholeError } from "../../../kernel/errors";
import { STYLE_POLICY } from "../../../kernel/plain-page";
import type { Boxes, Visitor } from "../../previews/plugin";
import type { Hub } from "./hub";

/** Never a cookie, a key or a token: a box must not learn a credential of the hub. */
const SENT_HEADERS =
  /^(accept(-encoding)?|content-(type|length)|transfer-encoding|x-request-id|x-porthole-(?!host).+|mcp-.+|trpc-.+|last-event-id|sec-websocket-(?!protocol).+)$/;
/** A box answers under the hub's origin, so it may set no cookie, policy or redirect there. */
const RETURNED_HEADERS =
  /^(content-(type|length|encoding|disposition)|www-authenticate|x-request-id|x-porthole-.+|mcp-.+|sec-websocket-.+)$/;

const MAX_RIGHT_LINKS = 10_000;

/** On a hub, passes any request on to the box that it names. It knows no route, so every route works. */
export class Relay implements Forwarder {
  readonly name = "fleet";
  readonly #wrongLinks = new RateLimit(20, 5 * 60 * 1000);
  /** The hashes of links that a box has accepted. They work whatever else has failed at their address. */
  readonly #rightLinks = new LRUCache<string, true>({ max: MAX_RIGHT_LINKS });

  /** `hub` is absent on any other server, which refuses a request for another host. */
  constructor(
    private readonly ownName: string,
    private readonly hub: Hub | undefined,
  ) {}

  destinationOf(request: IncomingMessage, url: URL): Destination | undefined {
    const named = String(request.headers["x-porthole-host"] || url.searchParams.get("host") || "");
    const host = named.trim().toLowerCase();
    if (host === "" || host === this.ownName) return undefined;
    return {
      findShare: (departure) => this.#findShare(host, departure),
      forward: (departure, response) => this.#forward(host, departure, response),
      forwardUpgrade: (departure, head) => this.#forwardUpgrade(host, departure, head),
    };
  }

  async #findShare(host: string, { secret, address }: Departure): Promise<string | undefined> {
    const link = this.hub && secret ? await this.findLink(host, secret, address) : undefined;
    return link?.shareHash.slice(0, 16);
  }

  async findLink(host: string, secret: string, address: string): ReturnType<Boxes["findLink"]> {
    const guest = this.#guest(address, secret);
    try {
      const share = await this.#requireHub().call(host, guest, "share_get", {});
      this.#noteVerdict(address, guest, true);
      return { ...guest, share };
    } catch (error) {
      if (!(error instanceof PortholeError && error.code === "unauthenticated")) throw error;
      this.#noteVerdict(address, guest, false);
      return undefined;
    }
  }

  async #forward(host: string, departure: Departure, response: ServerResponse): Promise<void> {
    const { request, address } = departure;
    const { outgoing, visitor } = await this.#open(host, departure, response, { connection: "close" });
    departure.checkSize();
    request.pipe(outgoing);
    const [answer] = (await once(outgoing, "response").catch(rethrowAsCut(host))) as [IncomingMessage];
    this.#noteVerdict(address, visitor, answer.statusCode !== 401);
    response.writeHead(answer.statusCode ?? 500, {
      ...matching(RETURNED_HEADERS, answer.headers),
      "cache-control": "no-store",
      "content-security-policy": `default-src 'none'; ${STYLE_POLICY}; frame-ancestors 'none'; sandbox allow-downloads`,
    });
    // What is left of a request that was refused early is thrown away, so that its sender reads the refusal.
    answer.once("end", () => request.unpipe(outgoing).resume());
    answer.once("error", () => response.destroy()).pipe(response);
  }

  async #forwardUpgrade(host: string, departure: Departure, head: Buffer): Promise<void> {
    const { request, address } = departure;
    const { socket } = request;
    const upgrade = {
      connection: "upgrade",
      upgrade: "websocket",
      ...(request.headers["sec-websocket-protocol"] && { "sec-websocket-protocol": SOCKET_PROTOCOL }),
    };
    const { outgoing, visitor } = await this.#open(host, departure, socket, upgrade);
    const [answer, box, boxHead] = await new Promise<[IncomingMessage, Duplex?, Buffer?]>(
      (resolve, reject) => {
        outgoing.once("upgrade", (...upgraded) => resolve(upgraded));
        outgoing.once("response", (refusal) => resolve([refusal]));
        outgoing.once("error", reject).end();
      },
    ).catch(rethrowAsCut(host));
    this.#noteVerdict(address, visitor, answer.statusCode !== 401);

    const headers = {
      ...matching(RETURNED_HEADERS, answer.headers),
      ...(box ? upgrade : { connection: "close" }),
    };
    const lines = Object.entries(headers).map(([name, value]) => `${name}: ${String(value)}\r\n`);
    socket.write(`HTTP/1.1 ${answer.statusCode} ${answer.statusMessage}\r\n${lines.join("")}\r\n`);
    socket.once("finish", () => socket.destroy());
    (box ?? answer).once("error", () => socket.destroy());
    if (!box) return void answer.pipe(socket);
    socket.setNoDelay();
    socket.unshift(head);
    box.unshift(boxHead);
    socket
      .once("end", () => socket.destroy())
      .pipe(box)
      .pipe(socket);
  }

  /** The request to the box ends with the client's connection, and the connection with its credential. */
  async #open(
    host: string,
    departure: Departure,
    client: ServerResponse | Duplex,
    ownHeaders: Record<string, string>,
  ): Promise<{ outgoing: ClientRequest; visitor: Visitor }> {
    const { request, url, baseUrl } = departure;
    const visitor = this.#visitorOf(departure);
    const connection = await this.#requireHub().dial(host, visitor, baseUrl);
    const revoked = "revoked" in visitor ? visitor.revoked : undefined;
    const cut = (): void => void client.destroy();
    revoked?.addEventListener("abort", cut);
    client.once("close", () => {
      revoked?.removeEventListener("abort", cut);
      connection.destroy();
    });
    if (client.destroyed || revoked?.aborted) {
      connection.destroy();
      throw new PortholeError("unavailable", "The call was cancelled before it was sent.");
    }

    const query = new URLSearchParams(url.search);
    query.delete("host");
    const outgoing = createRequest({
      method: request.method,
      path: `${url.pathname}?${query.toString()}`,
      headers: { ...matching(SENT_HEADERS, request.headers), ...ownHeaders, host: "localhost" },
      createConnection: () => connection,
    });
    // Whoever waits for the answer hears of an error. One that comes later shows in the answer's stream.
    outgoing.on("error", () => {});
    return { outgoing, visitor };
  }

  #visitorOf(departure: Departure): Visitor {
    const { identity, secret, address } = departure;
    if (identity?.caller.scope)
      throw new PortholeError("forbidden", "This is outside what the link or token gives access to.");
    return identity || !secret || !this.hub ? departure.requireIdentity() : this.#guest(address, secret);
  }

  /** Each claim costs a box a request, so an address gets few that turn out wrong. */
  #guest(address: string, secret: string): { shareHash: string } {
    const shareHash = hashOf(secret);
    if (this.#rightLinks.has(shareHash) || !this.#wrongLinks.isSpent(address)) return { shareHash };
    const wait = `Try again in ${this.#wrongLinks.secondsLeft(address)} s.`;
    throw new PortholeError("rate_limited", `Too many unknown tokens came from this address. ${wait}`);
  }

  #noteVerdict(address: string, visitor: Visitor, isAccepted: boolean): void {
    if (!("shareHash" in visitor)) return;
    if (isAccepted) return void this.#rightLinks.set(visitor.shareHash, true);
    this.#rightLinks.delete(visitor.shareHash);
    this.#wrongLinks.use(address);
  }

  #requireHub(): Hub {
    if (this.hub) return this.hub;
    const hint = "Leave the host out, or call the server that was started with --hub.";
    throw new PortholeError("not_found", "This server is not a hub, so it reaches no other host.", { hint });
  }
}

function matching(names: RegExp, headers: IncomingHttpHeaders): IncomingHttpHeaders {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => names.test(name)));
}

function rethrowAsCut(host: string): (error: unknown) => never {
  return (error) => {
    if (error instanceof PortholeError) throw error;
    throw new PortholeError("unavailable", `The box ${host} ended the call without an answer.`, {
      cause: error,
    });
  };
}
