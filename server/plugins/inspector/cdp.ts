import { once } from "node:events";
import pTimeout from "p-timeout";
import type { Browser, ConnectOverCDPTransport, Page } from "playwright-core";
import { WebSocket } from "ws";
import { z } from "zod";
import { PortholeError } from "../../kernel/errors";
import { reasonOf } from "./failures";
import { parseAddress, requireAllowed } from "./hosts";

const CONNECT_MS = 20_000;
const TITLE_MS = 1000;
const MAX_MESSAGE_BYTES = 256 * 1024 * 1024;
const versionInfo = z.object({ webSocketDebuggerUrl: z.string() });

/** Playwright would follow redirects, and go wherever the endpoint points, so the socket is opened here. */
export async function connectOverCdp(address: string, allowedHosts: readonly string[]): Promise<Browser> {
  const url = parseAddress(address, ["http:", "https:", "ws:", "wss:"]);
  requireAllowed(url, allowedHosts);
  // Only browsers promise that these names are loopback.
  if (url.hostname.endsWith(".localhost")) url.hostname = "localhost";
  let socket: WebSocket | undefined;
  try {
    const endpoint = url.protocol.startsWith("ws") ? url : await socketAddressAt(url);
    socket = new WebSocket(endpoint, { handshakeTimeout: CONNECT_MS, maxPayload: MAX_MESSAGE_BYTES });
    await once(socket, "open");
    const transport = transportOver(socket);
    const { chromium } = await import("playwright-core");
    const browser = await chromium.connectOverCDP(transport, { noDefaults: true, timeout: CONNECT_MS });
    // Without a listener, Playwright would dismiss the dialogs of every tab.
    for (const context of browser.contexts()) context.on("dialog", () => {});
    return browser;
  } catch (error) {
    socket?.terminate();
    const reason = reasonOf((error as Error).cause ?? error);
    const fix = "Start Chromium or the Electron app with --remote-debugging-port, and give that port.";
    throw new PortholeError("unavailable", `No browser answers CDP at ${url.host} (${reason}). ${fix}`);
  }
}

/** The first tab or window whose title or address contains `wanted`, and a word on the others. */
export async function chooseTarget(
  browser: Browser,
  wanted = "",
): Promise<{ page: Page; warnings: string[] }> {
  const pages = browser.contexts().flatMap((context) => context.pages());
  const targets = await Promise.all(
    pages
      .filter((page) => !page.url().startsWith("devtools:"))
      .map(async (page) => {
        const title = await pTimeout(page.title(), { milliseconds: TITLE_MS }).catch(() => "");
        return { page, label: `${title} (${page.url().slice(0, 200)})`.trim() };
      }),
  );
  const chosen = targets.find(({ label }) => label.toLowerCase().includes(wanted.toLowerCase()));
  const others = targets.flatMap((target) => (target === chosen ? [] : target.label)).join(", ");
  if (!chosen) {
    const cause = others
      ? `No page matches that target. The browser has: ${others}.`
      : "The browser has no page.";
    throw new PortholeError("not_found", cause);
  }
  const warnings =
    others && !wanted ? [`The browser has other pages, which target can name: ${others}.`] : [];
  return { page: chosen.page, warnings };
}

/** Only the path is taken from the answer, so the socket goes to the host that was checked. */
async function socketAddressAt(url: URL): Promise<URL> {
  const version = `${url.origin}${url.pathname.replace(/\/(json(\/version)?\/?)?$/, "")}/json/version`;
  const response = await fetch(version, { redirect: "error", signal: AbortSignal.timeout(CONNECT_MS) });
  const info = versionInfo.safeParse(await response.json().catch(() => undefined));
  if (!info.success) throw new Error("it is another kind of server");
  const { pathname, search } = new URL(info.data.webSocketDebuggerUrl);
  return new URL(`${url.origin.replace(/^http/, "ws")}${pathname}${search}`);
}

function transportOver(socket: WebSocket): ConnectOverCDPTransport {
  const transport: ConnectOverCDPTransport = {
    send: (message) => socket.send(JSON.stringify(message)),
    close: () => socket.terminate(),
  };
  const deliver = (data: Buffer): void => {
    try {
      transport.onmessage?.(JSON.parse(data.toString()) as object);
    } catch {
      socket.terminate();
    }
  };
  // Playwright expects the promises of one message to settle before the next arrives.
  socket.on("message", (data: Buffer) => setImmediate(deliver, data));
  socket.on("close", () => setImmediate(() => transport.onclose?.()));
  socket.on("error", () => socket.terminate());
  return transport;
}
