import type { IncomingMessage, ServerResponse } from "node:http";
import { parse, serialize } from "cookie";
import { KEY_HEADER, KEY_PROTOCOL_PREFIX } from "../../shared/browser-key";
import { type Credentials, type Identity, isCookie, newCookie } from "../access/credentials";
import { redirect } from "../kernel/replies";
import { isOverTls } from "./http";
import { Tickets } from "./tickets";

// The longest that browsers allow. A session really ends when its credential does.
const MAX_AGE_SECONDS = 400 * 24 * 3600;
const SHARED_PAGE = "/shared";

/**
 * How a browser proves who it is. It sends its cookies to every port of a host, so a cookie is only half of a
 * session's secret. The other half is a key, which the dashboard keeps in its own origin's storage. A share link's key
 * is its token, and needs no cookie.
 */
export class Browsers {
  readonly tickets = new Tickets();

  constructor(
    private readonly credentials: Credentials,
    private readonly publicUrl: URL | undefined,
  ) {}

  identify(request: IncomingMessage, url: URL): Identity | undefined {
    const key = this.keyOf(request, url);
    if (!key) return undefined;
    return (
      this.credentials.identify(key, "link") ?? this.credentials.identifySession(this.cookieOf(request), key)
    );
  }

  keyOf({ headers, method }: IncomingMessage, url: URL): string | undefined {
    const offered = headers["sec-websocket-protocol"]?.split(",").map((protocol) => protocol.trim());
    return (
      headers[KEY_HEADER]?.toString() ??
      offered?.find((name) => name.startsWith(KEY_PROTOCOL_PREFIX))?.slice(KEY_PROTOCOL_PREFIX.length) ??
      (method === "GET" ? this.tickets.keyIn(url) : undefined)
    );
  }

  cookieOf(request: IncomingMessage): string | undefined {
    const cookie = parse(request.headers.cookie ?? "")[this.credentials.cookieName];
    return cookie !== undefined && isCookie(cookie) ? cookie : undefined;
  }

  /** Hands a browser both halves. A guest's cookie only lets it load the dashboard's pages. */
  admit(
    request: IncomingMessage,
    response: ServerResponse,
    { key, cookie = this.cookieOf(request) ?? newCookie() }: { key: string; cookie?: string },
  ): void {
    this.#setCookie(request, response, this.credentials.cookieName, cookie);
    response.setHeader(KEY_HEADER, key);
  }

  clearCookie(request: IncomingMessage, response: ServerResponse): void {
    this.#setCookie(request, response, this.credentials.cookieName, "");
  }

  /** Release 0.1.0 kept each share link's token in a cookie, which would go on reaching other ports. */
  clearLinkCookies(request: IncomingMessage, response: ServerResponse): void {
    const linkCookie = new RegExp(`^${this.credentials.cookieName}_\\w+$`);
    for (const name of Object.keys(parse(request.headers.cookie ?? "")))
      if (linkCookie.test(name)) this.#setCookie(request, response, name, "");
  }

  #setCookie(request: IncomingMessage, response: ServerResponse, name: string, value: string): void {
    const isPublicTls = this.publicUrl?.protocol === "https:" && request.headers.host === this.publicUrl.host;
    const cookie = serialize(name, value, {
      httpOnly: true,
      path: "/",
      maxAge: value ? MAX_AGE_SECONDS : 0,
      // Lax, not Strict, so that a run's link in a chat message opens signed in.
      sameSite: "lax",
      secure: isOverTls(request) || isPublicTls,
    });
    response.appendHeader("set-cookie", cookie);
  }
}

/** A browser sends a fragment to no server. The page takes the key out of its address, and keeps it. */
export function redirectWithKey(response: ServerResponse, path: string, key: string): void {
  redirect(response, `${path.split("#")[0]}#key=${key}`);
}

/** Sends a guest to what a link shows. The link's other parameters go along. */
export function redirectToShare(link: URL, response: ServerResponse, shareId: string, key: string): void {
  const { token: _token, code: _code, next: _next, ...rest } = Object.fromEntries(link.searchParams);
  const query = new URLSearchParams({ ...rest, share: shareId });
  redirectWithKey(response, `${SHARED_PAGE}?${query.toString()}`, key);
}

export function redirectToEndedShare(response: ServerResponse): void {
  redirect(response, `${SHARED_PAGE}?share=ended`);
}
