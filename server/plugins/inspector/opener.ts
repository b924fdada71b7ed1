import type { BrowserContext, Page } from "playwright-core";
import { newCookie } from "../../access/credentials";
import type { Caller } from "../../kernel/caller";
import { PortholeError } from "../../kernel/errors";
import { newId } from "../../kernel/ids";
import type { Approvals } from "../approvals/plugin";
import type { Services } from "../services";
import type { Chromium } from "./chromium";
import { isLoopback, LOOPBACK_RULES, proxyAllowing } from "./hosts";
import { navigate } from "./navigation";
import { InspectedPage, type PageOrigin } from "./page";
import { DASHBOARD_PAGE, type Size } from "./schemas";
import { inspectorSettings } from "./settings";

export const DEFAULT_VIEWPORT: Size = { width: 1280, height: 800 };
const CREDENTIAL_MS = 30 * 60_000;
const DASHBOARD_READY_SECONDS = 30;

export interface Opened {
  page: InspectedPage;
  warnings: string[];
}

export interface UrlRequest {
  url: URL;
  viewport: Size;
  processId?: string;
}

/** The ways to come by a page. Each undoes what it did if it fails. */
export class Opener {
  constructor(
    private readonly chromium: Chromium,
    private readonly services: Services,
    private readonly approvals: Approvals,
  ) {}

  async url({ url, viewport, processId }: UrlRequest, signal: AbortSignal): Promise<Opened> {
    const rules = [...LOOPBACK_RULES, ...this.services.config.of(inspectorSettings).inspector.allowed_hosts];
    // A dev server's certificate is nearly always self-signed.
    const context = await this.#newContext(rules, isLoopback(url));
    const release = (): Promise<void> => context.close();
    return undoing(release, async () => {
      const origin = { kind: processId ? "process" : "url", process_id: processId, release } as const;
      const page = await this.#inspect(await context.newPage(), origin, viewport);
      return { page, warnings: await navigate(page, url, signal) };
    });
  }

  popup(popup: Page, opener: InspectedPage): Promise<Opened> {
    const release = (): Promise<void> => popup.close();
    return undoing(release, async () => {
      const origin = { kind: "popup", opener_id: opener.id, release } as const;
      return { page: await this.#inspect(popup, origin, DEFAULT_VIEWPORT), warnings: [] };
    });
  }

  async cdp(address: string, target: string | undefined): Promise<Opened> {
    const { chooseTarget, connectOverCdp } = await import("./cdp");
    const browser = await connectOverCdp(
      address,
      this.services.config.of(inspectorSettings).inspector.allowed_hosts,
    );
    // For a browser that Playwright did not launch, this only disconnects.
    const release = (): Promise<void> => browser.close();
    return undoing(release, async () => {
      const { page, warnings } = await chooseTarget(browser, target);
      return { page: await this.#inspect(page, { kind: "cdp", release }), warnings };
    });
  }

  /** The context that holds the sign-in can reach Porthole's own port and nothing else. */
  async dashboard(caller: Caller, signal: AbortSignal): Promise<Opened> {
    const { credentials, network } = this.services;
    const home = new URL(network.local_url);
    const context = await this.#newContext([`${home.hostname}:${home.port || 80}`], false);
    const id = newId();
    // The page's calls name no project, and would otherwise count as made in the server's own.
    const forgetProject = this.approvals.shareProject(caller.credential_id, id);
    const release = async (): Promise<void> => {
      credentials.endWhere((row) => row.id === id);
      forgetProject();
      await context.close();
    };

    return undoing(release, async () => {
      const cookie = { name: credentials.cookieName, value: newCookie(), url: home.href };
      const { key, revoked } = await this.#credentialLike(caller, id, cookie.value);
      await context.addCookies([{ ...cookie, httpOnly: true, sameSite: "Strict" }]);
      const origin = { page_id: DASHBOARD_PAGE, kind: "dashboard", release } as const;
      const page = await this.#inspect(await context.newPage(), origin, DEFAULT_VIEWPORT);
      context.on("page", (popup) => void popup.close().catch(() => {}));
      revoked.addEventListener(
        "abort",
        () => void page.close("has come to the end of its sign-in", "conflict"),
      );

      await navigate(page, new URL(`#key=${key}`, home), signal);
      const drawn = async (): Promise<void> => {
        await page.page.waitForSelector("main h1", { timeout: 0 });
        await page.settle(150, 1500);
      };
      await page.run(signal, drawn, { timeoutSeconds: DASHBOARD_READY_SECONDS });
      return { page, warnings: [] };
    });
  }

  /** It has no parent, since a caller who comes through a hub has no stored credential on this box. */
  async #credentialLike(
    caller: Caller,
    id: string,
    cookie: string,
  ): Promise<{ key: string; revoked: AbortSignal }> {
    const { credentials } = this.services;
    const { secret: key } = await credentials.create(
      {
        id,
        type: "page",
        kind: caller.kind,
        label: caller.name,
        userId: caller.user_id,
        expiresAt: new Date(Date.now() + CREDENTIAL_MS),
      },
      cookie,
    );
    const identity = credentials.find(id);
    if (identity?.caller.role === caller.role) return { key, revoked: identity.revoked };
    const cause = `${caller.name} has another role on this box than in this call`;
    throw new PortholeError("conflict", `The dashboard was not opened, since ${cause}. Call again.`);
  }

  #newContext(reachable: string[], ignoreHTTPSErrors: boolean): Promise<BrowserContext> {
    const proxy = proxyAllowing(reachable);
    return this.chromium.newContext({ proxy, viewport: null, acceptDownloads: false, ignoreHTTPSErrors });
  }

  async #inspect(
    page: Page,
    origin: Omit<PageOrigin, "page_id" | "timeoutSeconds"> & { page_id?: string },
    viewport?: Size,
  ): Promise<InspectedPage> {
    const timeoutSeconds = (): number => this.services.config.of(inspectorSettings).inspector.timeout_seconds;
    const session = await page.context().newCDPSession(page);
    const inspected = new InspectedPage(page, session, { page_id: newId(), timeoutSeconds, ...origin });
    if (viewport) await inspected.resize(viewport);
    return inspected;
  }
}

async function undoing(undo: () => Promise<void>, work: () => Promise<Opened>): Promise<Opened> {
  try {
    return await work();
  } catch (error) {
    await undo().catch(() => {});
    throw error;
  }
}
