/** What keeps a preview's app apart from the dashboard and from other previews, and their pages out of it. */
import type { Credentials } from "../../../access/credentials";
import type { Visit } from "../../../access/sites";
import { PREVIEW_HEADER } from "../boxes";
import { type Header, headersOf, rewritten } from "../headers";
import { wantsPage } from "../notice-page";
import type { Cookies } from "./cookies";

export const TOKEN_HEADER = "x-porthole-token";

const NOT_FOR_THE_APP = new Set([TOKEN_HEADER, PREVIEW_HEADER, "x-forwarded-for", "x-forwarded-proto"]);
/** A browser applies them to a whole host or domain, which the dashboard may share. */
const NOT_FROM_THE_APP = new Set(["clear-site-data", "strict-transport-security", "alt-svc"]);
const SET_HERE = /^(cross-origin-resource-policy|origin-agent-cluster|cdn-cache-control)$/;

/** Someone is opening a page, as opposed to a page loading or sending something. */
export function isNavigation({ request }: Visit): boolean {
  const destination = request.headers["sec-fetch-dest"];
  return request.method === "GET" && (destination ? destination === "document" : wantsPage(request));
}

/** Whether a page of another origin has made the browser send this. Following a link from one is allowed. */
export function isForeign(visit: Visit): boolean {
  const { origin, referer, "sec-fetch-site": site } = visit.request.headers;
  // A page that hides its address posts its own forms with the Origin "null".
  if (site === "same-origin") return false;
  if (origin !== undefined) return origin !== visit.origin;
  if (isNavigation(visit)) return false;
  // Over plain HTTP to another machine, a browser sends no Sec-Fetch headers.
  return site ? site !== "none" : referer !== undefined && !`${referer}/`.startsWith(`${visit.origin}/`);
}

/** People send one there by mistake, as they would to the API. */
export function isPortholeToken(name: string, value: string, credentials: Credentials): boolean {
  return (
    name === "authorization" && credentials.identify(value.replace(/^bearer +/i, ""), "bearer") !== undefined
  );
}

export function withoutCredentials(visit: Visit, cookies: Cookies, credentials: Credentials): Header[] {
  const headers = rewritten(headersOf(visit.request), (name, value) => {
    if (name === "cookie") return cookies.forApp(value);
    return isPortholeToken(name, value, credentials) || NOT_FOR_THE_APP.has(name) ? undefined : value;
  });
  const [scheme = ""] = visit.origin.split(":");
  return [...headers, ["X-Forwarded-For", visit.address], ["X-Forwarded-Proto", scheme]];
}

export function confined(headers: Header[], cookies: Cookies): Header[] {
  const added: Header[] = [
    ["Cross-Origin-Resource-Policy", "same-origin"],
    ["Content-Security-Policy", "frame-ancestors 'self'"],
    // Without it, pages on neighbouring names can agree on a document.domain, and then script each other.
    ["Origin-Agent-Cluster", "?1"],
    // A CDN in front would serve what it has kept to anyone.
    ["CDN-Cache-Control", "no-store"],
  ];
  const kept = rewritten(headers, (name, value) => {
    if (name !== "set-cookie") return NOT_FROM_THE_APP.has(name) || SET_HERE.test(name) ? undefined : value;
    const cleared = cookies.alsoCleared(value);
    if (cleared) added.push(["Set-Cookie", cleared]);
    return cookies.fromApp(value);
  });
  return [...kept, ...added];
}
