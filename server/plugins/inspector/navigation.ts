import type { Request, Response } from "playwright-core";
import { PortholeError } from "../../kernel/errors";
import type { Services } from "../services";
import { reasonOf } from "./failures";
import { HOW_TO_ALLOW, parseAddress, REFUSED, requireAllowed } from "./hosts";
import type { InspectedPage } from "./page";
import { inspectorSettings } from "./settings";

/** A dev server often compiles a page when it is first asked for. */
const RESPONSE_SECONDS = 30;
const LOAD_MS = 5000;

export type Destination = URL | "back" | "forward" | "reload";

export function allowedAddress(text: string, { config }: Services): URL {
  const url = parseAddress(text);
  requireAllowed(url, config.of(inspectorSettings).inspector.allowed_hosts);
  return url;
}

/** `text` is an address, or a path from the page's own. */
export async function destinationOf(page: InspectedPage, text: string, services: Services): Promise<URL> {
  const isDashboard = page.origin.kind === "dashboard";
  const base = isDashboard ? services.network.local_url : (await page.info()).url;
  const absolute = /^[/?#]/.test(text) && URL.canParse(text, base) ? new URL(text, base).href : text;
  if (!isDashboard) return allowedAddress(absolute, services);
  const url = parseAddress(absolute);
  if (url.origin === new URL(base).origin) return url;
  const message = "The dashboard page stays on the dashboard. Give a path such as /tools.";
  throw new PortholeError("forbidden", message, { hint: "ui_attach opens another page." });
}

/** Returns warnings. A page that is slow to finish loading is still worth looking at. */
export async function navigate(
  inspected: InspectedPage,
  to: Destination,
  signal: AbortSignal,
): Promise<string[]> {
  const { page } = inspected;
  const timeoutSeconds = Math.max(RESPONSE_SECONDS, inspected.origin.timeoutSeconds());
  let asked = to instanceof URL ? to.href : page.url();
  const follow = (request: Request): void => {
    if (request.isNavigationRequest() && !request.serviceWorker() && request.frame() === page.mainFrame())
      asked = request.url();
  };

  const go = async (): Promise<Response | null> => {
    const options = { waitUntil: "commit", timeout: timeoutSeconds * 1000 } as const;
    try {
      if (to instanceof URL) return await page.goto(to.href, options);
      return await page[({ back: "goBack", forward: "goForward", reload: "reload" } as const)[to]](options);
    } catch (error) {
      throw loadFailure(error, new URL(asked), inspected);
    }
  };

  const load = async (): Promise<string[]> => {
    const status = (await go())?.status() ?? 200;
    const hasLoaded = await page.waitForLoadState("load", { timeout: LOAD_MS }).then(
      () => true,
      () => false,
    );
    return [
      ...(status >= 400 ? [`The server answered with the status ${status}.`] : []),
      ...(hasLoaded ? [] : ["The page is still loading."]),
    ];
  };

  page.on("request", follow);
  try {
    const warnings = await inspected.run(signal, load, { timeoutSeconds: Infinity });
    await inspected.run(signal, () => inspected.settle(150, 1500));
    return warnings;
  } finally {
    page.off("request", follow);
  }
}

function loadFailure(error: unknown, { host }: URL, { origin }: InspectedPage): unknown {
  const reason = reasonOf(error);
  const code = /net::\w+/.exec(reason)?.[0];
  if (code === REFUSED) {
    const rule = origin.kind === "dashboard" ? "The dashboard page reaches only Porthole." : HOW_TO_ALLOW;
    const since = origin.kind === "dashboard" ? "" : " A page keeps the list that it was attached with.";
    return new PortholeError("forbidden", `The page led to ${host}, which is not allowed. ${rule}${since}`);
  }
  if (reason.includes("Download is starting"))
    return new PortholeError("invalid_input", "That address is a download, not a page.");
  // By its name, since importing the class would load Playwright with the server.
  if (error instanceof Error && error.name === "TimeoutError")
    return new PortholeError(
      "unavailable",
      `${host} did not answer in time. Check that its server is not stuck.`,
    );
  if (!code) return error;
  const fix = "Check that a web server listens there, and whether it speaks http or https.";
  return new PortholeError("unavailable", `${host} could not be loaded (${code}). ${fix}`);
}
