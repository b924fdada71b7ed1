/** `npm run dev`: the server from source, with Next's hot reload in place of the built dashboard. */
import { createServer } from "node:http";
import { createRequire } from "node:module";
import type createNext from "next";
import { serveCommand } from "../server/cli/serve";
import { OPEN_PAGES, type Pages, SIGN_IN_PAGE } from "../server/gateway/pages";
import { messageOf } from "../server/kernel/errors";
import { PACKAGE_ROOT } from "../server/store/installation";

process.env.NEXT_TELEMETRY_DISABLED = "1";

async function developmentPages(): Promise<Pages> {
  const next = createRequire(import.meta.url)("next") as typeof createNext;
  // Next closes WebSockets that are not its own, so it gets a server that never listens, and only its own.
  const standIn = createServer();
  const app = next({ dev: true, dir: PACKAGE_ROOT, httpServer: standIn, hostname: "127.0.0.1" });
  await app.prepare();
  const handle = app.getRequestHandler();

  return {
    serve(request, url, response, signedIn) {
      // Hot reload needs eval and inline scripts.
      response.removeHeader("content-security-policy");
      if (!signedIn && !OPEN_PAGES.includes(url.pathname) && !url.pathname.startsWith("/_next/"))
        request.url = SIGN_IN_PAGE + url.search;
      return handle(request, response);
    },
    upgrade: (request, socket, head) =>
      request.url?.startsWith("/_next/") === true && standIn.emit("upgrade", request, socket, head),
  };
}

try {
  await serveCommand(developmentPages).parseAsync();
} catch (error) {
  console.error(messageOf(error));
  // Next's own handlers would keep the process alive.
  process.exit(1);
}
