import type { IncomingMessage, ServerResponse } from "node:http";
import { ERROR_STATUS, type ErrorCode, type PortholeError } from "../kernel/errors";
import { plainPage, STYLE_POLICY } from "../kernel/plain-page";
import { API_PATH } from "./routing";

const RETRY_SECONDS = 3;

const TITLES: Record<ErrorCode, string> = {
  invalid_input: "This address cannot be opened",
  unauthenticated: "This address cannot be opened directly",
  forbidden: "This is not allowed",
  not_found: "There is nothing at this address",
  conflict: "This cannot be opened now",
  too_large: "This is too large",
  rate_limited: "There have been too many tries",
  internal: "Something went wrong",
  unavailable: "This cannot be reached just now",
};

function isForPage({ method, url = "" }: IncomingMessage): boolean {
  return method === "GET" && !API_PATH.test(url);
}

/** Some programs, such as Java's, accept HTML by default. Only a browser that navigates also names XHTML. */
export function isOpeningPage(request: IncomingMessage): boolean {
  const { accept = "" } = request.headers;
  return accept.includes("text/html") && (accept.includes("application/xhtml+xml") || isForPage(request));
}

export function sendRefusalPage(response: ServerResponse, { code, forPeople }: PortholeError): void {
  const retries = code === "unavailable" && isForPage(response.req);
  response.writeHead(ERROR_STATUS[code], {
    "content-type": "text/html; charset=utf-8",
    "content-security-policy": `default-src 'none'; ${STYLE_POLICY}; frame-ancestors 'none'`,
    "cache-control": "no-store",
    ...(retries && { refresh: String(RETRY_SECONDS) }),
  });
  const below = retries
    ? "<p>This page opens by itself when it is back.</p>"
    : '<p><a href="/">Open Porthole</a></p>';
  response.end(plainPage({ source: "Porthole", title: TITLES[code], text: forPeople, below }));
}
