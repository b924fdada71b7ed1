import { once } from "node:events";
import {
  type ClientRequest,
  type IncomingHttpHeaders,
  type IncomingMessage,
  request as createRequest,
  type ServerResponse,
} from "node:http";
import type { Duplex } from "node:stream";
import { SOCKET_PROTOCOL } from "../../shared/browser-key";
import { hashOf } from "../access/credentials";
import { RateLimit } from "../access/rate-limit";
import type { Dialler, Switchboard, Traveller } from "../access/switchboard";
import { PortholeError } from "../kernel/errors";
import { type Browsers, redirectToShare } from "./browsers";
import { baseUrlOf } from "./call-context";
import { addressOf, bearerToken, bodyTooLarge, MAX_BODY_BYTES, watchForVanishing } from "./http";
import type { SignIn } from "./sign-in";
import { withoutTicket } from "./tickets";

/** Never a cookie, a key or a token: a box must not learn a credential of the hub. */
const SENT_HEADERS =
  /^(accept|content-(type|length)|transfer-encoding|x-request-id|x-porthole-(?!host).+|mcp-.+|trpc-.+|last-event-id|sec-websocket-(?!protocol).+)$/;
/** A box answers under the hub's origin, so it may set no cookie, policy or redirect there. */
const RETURNED_HEADERS =
  /^(content-(type|length|disposition)|www-authenticate|x-request-id|x-porthole-.+|mcp-.+|sec-websocket-.+)$/;

const MAX_RIGHT_LINKS = 10_000;

/** On a hub, passes any request on to the box that it names. It knows no route, so every route works. */
export class Relay {
  readonly #wrongLinks = new RateLimit(20, 5 * 60 * 1000);
  /** The hashes of links that a box has accepted. They work whatever else has failed at their address. */
  readonly #rightLinks = new Set<string>();

  constructor(
    private readonly switchboard: Switchboard,
    private readonly signIn: SignIn,
    private readonly browsers: Browsers,
    private readonly publicUrl: string | undefined,
  ) {}

  /** Undefined if the request is for this server itself. */
  otherHost(request: IncomingMessage, url: URL): string | undefined {
    const named = String(request.headers["x-porthole-host"] || url.searchParams.get("host") || "");
    const host = named.trim().toLowerCase();
    return host === "" || host === this.switchboard.ownName ? undefined : host;
  }

  /** Opens a link that a box made. Returns false if the box knows no such link. */
  async followShareLink(
    host: string,
    request: IncomingMessage,
    url: URL,
    response: ServerResponse,
  ): Promise<boolean> {
    const secret = url.searchParams.get("token");
    const { dialler } = this.switchboard;
    if (!dialler || !secret || this.signIn.knows(secret)) return false;
    const guest = this.#guest(request, secret);
    try {
      await dialler.call(host, guest, "share_get", {});
      this.#noteVerdict(request, guest, true);
      this.browsers.admit(request, response, { key: secret });
      redirectToShare(url, response, guest.shareHash.slice(0, 16), secret);
      return true;
    } catch (error) {
      if (!(error instanceof PortholeError && error.code === "unauthenticated")) throw error;
      this.#noteVerdict(request, guest, false);
      return false;
    }
  }

  async forward(host: string, request: IncomingMessage, url: URL, response: ServerResponse): Promise<void> {
    const { outgoing, traveller } = await this.#open(host, request, url, response, { connection: "close" });
    if (Number(request.headers["content-length"]) > MAX_BODY_BYTES) throw bodyTooLarge(MAX_BODY_BYTES);
    request.pipe(outgoing);
    const [answer] = (await once(outgoing, "response").catch(rethrowAsCut(host))) as [IncomingMessage];
    this.#noteVerdict(request, traveller, answer.statusCode !== 401);
    response.writeHead(answer.statusCode ?? 500, {
      ...matching(RETURNED_HEADERS, answer.headers),
      "cache-control": "no-store",
      "content-security-policy": "default-src 'none'; frame-ancestors 'none'; sandbox allow-downloads",
    });
    // What is left of a request that was refused early is thrown away, so that its sender reads the refusal.
    answer.once("end", () => request.unpipe(outgoing).resume());
    answer.once("error", () => response.destroy()).pipe(response);
  }

  async forwardUpgrade(host: string, request: IncomingMessage, url: URL, head: Buffer): Promise<void> {
    const { socket } = request;
    const upgrade = {
      connection: "upgrade",
      upgrade: "websocket",
      ...(request.headers["sec-websocket-protocol"] && { "sec-websocket-protocol": SOCKET_PROTOCOL }),
    };
    const { outgoing, traveller } = await this.#open(host, request, url, socket, upgrade);
    const [answer, box, boxHead] = await new Promise<[IncomingMessage, Duplex?, Buffer?]>(
      (resolve, reject) => {
        outgoing.once("upgrade", (...upgraded) => resolve(upgraded));
        outgoing.once("response", (refusal) => resolve([refusal]));
        outgoing.once("error", reject).end();
      },
    ).catch(rethrowAsCut(host));
    this.#noteVerdict(request, traveller, answer.statusCode !== 401);

    const headers = {
      ...matching(RETURNED_HEADERS, answer.headers),
      ...(box ? upgrade : { connection: "close" }),
    };
    const lines = Object.entries(headers).map(([name, value]) => `${name}: ${String(value)}\r\n`);
    socket.write(`HTTP/1.1 ${answer.statusCode} ${answer.statusMessage}\r\n${lines.join("")}\r\n`);
    socket.once("finish", () => socket.destroy());
    (box ?? answer).once("error", () => socket.destroy());
    if (!box) return void answer.pipe(socket);
    watchForVanishing(socket.setNoDelay());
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
    request: IncomingMessage,
    url: URL,
    client: ServerResponse | Duplex,
    ownHeaders: Record<string, string>,
  ): Promise<{ outgoing: ClientRequest; traveller: Traveller }> {
    const traveller = this.#travellerOf(request, url);
    const connection = await this.#dialler().dial(host, traveller, baseUrlOf(request, this.publicUrl));
    const revoked = "revoked" in traveller ? traveller.revoked : undefined;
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

    const query = withoutTicket(url).searchParams;
    query.delete("host");
    const outgoing = createRequest({
      method: request.method,
      path: `${url.pathname}?${query.toString()}`,
      headers: { ...matching(SENT_HEADERS, request.headers), ...ownHeaders, host: "localhost" },
      createConnection: () => connection,
    });
    // Whoever waits for the answer hears of an error. One that comes later shows in the answer's stream.
    outgoing.on("error", () => {});
    return { outgoing, traveller };
  }

  #travellerOf(request: IncomingMessage, url: URL): Traveller {
    const identity = this.signIn.identify(request, url);
    if (identity?.caller.scope)
      throw new PortholeError("forbidden", "This is outside what the link or token gives access to.");
    const linkKey = url.searchParams.has("share") ? this.browsers.keyOf(request, url) : undefined;
    const secret = bearerToken(request) ?? linkKey;
    if (identity || !secret || !this.switchboard.dialler) return this.signIn.require(request, url);
    return this.#guest(request, secret);
  }

  /** Each claim costs a box a request, so an address gets few that turn out wrong. */
  #guest(request: IncomingMessage, secret: string): { shareHash: string } {
    const [shareHash, address] = [hashOf(secret), addressOf(request)];
    if (this.#rightLinks.has(shareHash) || !this.#wrongLinks.isSpent(address)) return { shareHash };
    const wait = `Try again in ${this.#wrongLinks.secondsLeft(address)} s.`;
    throw new PortholeError("rate_limited", `Too many unknown tokens came from this address. ${wait}`);
  }

  #noteVerdict(request: IncomingMessage, traveller: Traveller, isAccepted: boolean): void {
    if (!("shareHash" in traveller)) return;
    if (!isAccepted) {
      this.#rightLinks.delete(traveller.shareHash);
      this.#wrongLinks.use(addressOf(request));
      return;
    }
    this.#rightLinks.add(traveller.shareHash);
    const [oldest = ""] = this.#rightLinks;
    if (this.#rightLinks.size > MAX_RIGHT_LINKS) this.#rightLinks.delete(oldest);
  }

  #dialler(): Dialler {
    if (this.switchboard.dialler) return this.switchboard.dialler;
    const fix = "Leave the host out, or call the server that was started with --hub.";
    throw new PortholeError("not_found", `This server is not a hub, so it reaches no other host. ${fix}`);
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
