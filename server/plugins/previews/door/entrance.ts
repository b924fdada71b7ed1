import type { ServerResponse } from "node:http";
import { allowed, escaped } from "../../../kernel/plain-page";
import { redirect } from "../../../kernel/replies";
import { OWN_PATHS } from "../notice-page";

export const ENTER_PATH = `${OWN_PATHS}enter`;

const SCRIPT = "document.forms[0].submit()";

/**
 * Sends a browser to trade a code for a preview's cookie. An app's service worker would answer a plain navigation with the
 * app's own page, code and all, so the browser posts a form. One that sends no Sec-Fetch headers runs no service worker.
 */
export function sendToEntrance(response: ServerResponse, origin: string, code: string): void {
  const entrance = `${origin}${ENTER_PATH}?code=${code}`;
  if (response.req.headers["sec-fetch-dest"] !== "document") return redirect(response, entrance);
  response.writeHead(200, {
    "content-type": "text/html; charset=utf-8",
    "content-security-policy": `default-src 'none'; script-src ${allowed(SCRIPT)}; frame-ancestors 'none'`,
    "cache-control": "no-store",
  });
  response.end(
    '<!doctype html><meta name="color-scheme" content="light dark"><title>Opening the preview</title>' +
      `<form method="post" action="${escaped(entrance)}"></form><script>${SCRIPT}</script>`,
  );
}
