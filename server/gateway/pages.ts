import { existsSync, readFileSync } from "node:fs";
import type { IncomingMessage, ServerResponse } from "node:http";
import { join } from "node:path";
import type { Duplex } from "node:stream";
import sirv from "sirv";
import { compressAnswer } from "../kernel/compression";
import { PortholeError } from "../kernel/errors";
import { allowed } from "../kernel/plain-page";

/** The dashboard's files. They hold no data, but a stranger is shown only the sign-in page. */
export interface Pages {
  serve(
    request: IncomingMessage,
    url: URL,
    response: ServerResponse,
    signedIn: boolean,
  ): void | Promise<void>;
  /** Takes over a WebSocket of its own, and says whether it did. */
  upgrade?(request: IncomingMessage, socket: Duplex, head: Buffer): boolean;
}

export const SIGN_IN_PAGE = "/signin";
/** Each says by itself that its link or invite has ended, or asks for a sign-in. */
export const OPEN_PAGES = [SIGN_IN_PAGE, "/join", "/shared", "/preview"];

/** Serves Next's static export. */
export function exportedPages(root: string): Pages {
  if (!existsSync(root)) {
    throw new PortholeError("unavailable", "The dashboard has not been built. Run `npm run build`.");
  }
  // Read at each request: a page from before a rebuild would name files that are gone.
  const fileOf = (path: string): string => join(root, `${path}.html`);
  const isPage = (path: string): boolean => /^\/[\w-]+$/.test(path) && existsSync(fileOf(path));
  const assets = sirv(root, {
    // Looks at the disk for each request. With a list made at start, a file that a rebuild has removed ends the process.
    dev: true,
    etag: true,
    // The build leaves a compressed copy beside each file.
    brotli: true,
    gzip: true,
    extensions: [],
    setHeaders: (response, path) => {
      const named = path.startsWith("/_next/static/");
      response.setHeader("cache-control", named ? "public, max-age=31536000, immutable" : "no-cache");
    },
  });

  return {
    serve(request, url, response, signedIn) {
      const path = url.pathname.replace(/(\.html|\/)$/, "");
      const send = (status: number, name: string): void => sendPage(response, status, fileOf(name), url);
      const sendIfSignedIn = (status: number, name: string): void =>
        signedIn ? send(status, name) : send(401, SIGN_IN_PAGE);

      if (OPEN_PAGES.includes(path)) send(200, path);
      else if (isPage(path)) sendIfSignedIn(200, path);
      else assets(request, response, () => sendIfSignedIn(404, "/404"));
    },
  };
}

function sendPage(response: ServerResponse, status: number, file: string, url: URL): void {
  // A rebuild takes the whole folder away for a moment.
  const html = existsSync(file) ? readFileSync(file, "utf8") : "";
  const inlineScripts = html.matchAll(/<script(?![^>]*\ssrc=)[^>]*>([^]*?)<\/script>/g);
  const hashes = Array.from(inlineScripts, ([, code = ""]) => allowed(code));
  const policy = [
    "default-src 'self'",
    ["script-src 'self'", ...hashes].join(" "),
    // xterm.js writes its theme into style elements.
    "style-src 'self' 'unsafe-inline'",
    "img-src 'self' data: blob:",
    `connect-src 'self' ws://${url.host} wss://${url.host}`,
    "object-src 'none'",
    "base-uri 'none'",
    "form-action 'self'",
    "frame-ancestors 'none'",
  ];
  compressAnswer(response);
  response.writeHead(status, {
    "content-type": "text/html; charset=utf-8",
    "content-security-policy": policy.join("; "),
    "cache-control": "no-store",
  });
  response.end(html);
}
