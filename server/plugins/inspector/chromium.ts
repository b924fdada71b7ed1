import type { Browser, BrowserContext, BrowserContextOptions } from "playwright-core";
import manifest from "../../../package.json" with { type: "json" };
import { PortholeError } from "../../kernel/errors";
import type { Logger } from "../../kernel/logger";
import type { ConfigFile } from "../../store/config-file";
import { findProgram } from "../../system/find-program";
import { reasonOf } from "./failures";
import { DEAD_END, proxyAllowing } from "./hosts";
import { inspectorSettings } from "./settings";

/** Each release looks for a build of its own. */
const PLAYWRIGHT_VERSION = manifest.dependencies["playwright-core"];
const PROGRAMS = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "microsoft-edge"];
const MAC_APPS = ["Chromium", "Google Chrome"].map((app) => `/Applications/${app}.app/Contents/MacOS/${app}`);
const LAUNCH_TIMEOUT_MS = 60_000;
/** How long it outlives its last page, since one page often follows another. */
const LINGER_MS = 30_000;

const FLAGS = [
  `--host-resolver-rules=MAP ${DEAD_END} ~NOTFOUND`,
  // UDP would go round the proxy. The headless shell and the full browser each know one of the two policies.
  "--disable-quic",
  "--webrtc-ip-handling-policy=disable_non_proxied_udp",
  "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
  // So that a click or a screenshot does not meet a page halfway through a scroll.
  "--disable-smooth-scrolling",
];

/** The box's Chromium, started at first use and closed when no context is left. */
export class Chromium {
  #browser?: Promise<Browser>;
  #users = 0;
  #linger?: NodeJS.Timeout;

  constructor(
    private readonly config: Pick<ConfigFile, "of">,
    private readonly log: Pick<Logger, "warn">,
  ) {}

  async newContext(options: BrowserContextOptions): Promise<BrowserContext> {
    clearTimeout(this.#linger);
    this.#users += 1;
    try {
      const browser = await (this.#browser ??= this.#start());
      const context = await browser.newContext(options);
      return context.once("close", () => this.#release());
    } catch (error) {
      this.#release();
      throw error;
    }
  }

  async close(): Promise<void> {
    clearTimeout(this.#linger);
    const closing = this.#browser;
    this.#browser = undefined;
    await closing?.then((browser) => browser.close()).catch(() => {});
  }

  #release(): void {
    this.#users -= 1;
    if (this.#users > 0) return;
    const lingerMs = Math.min(LINGER_MS, this.config.of(inspectorSettings).inspector.idle_minutes * 60_000);
    this.#linger = setTimeout(() => void this.close(), lingerMs).unref();
  }

  #start(): Promise<Browser> {
    const starting = this.#launch();
    const forget = (): void => {
      if (this.#browser === starting) this.#browser = undefined;
    };
    starting.then((browser) => browser.once("disconnected", forget), forget);
    return starting;
  }

  async #launch(): Promise<Browser> {
    const { chromium } = await import("playwright-core");
    const executablePath = this.#locate(chromium.executablePath());
    const launch = (chromiumSandbox: boolean): Promise<Browser> =>
      chromium.launch({
        executablePath,
        chromiumSandbox,
        args: FLAGS,
        // The browser's own requests, such as for updates, go nowhere either.
        proxy: proxyAllowing([]),
        timeout: LAUNCH_TIMEOUT_MS,
        handleSIGINT: false,
        handleSIGTERM: false,
        handleSIGHUP: false,
      });
    try {
      // Chromium has no sandbox for root, nor in a container that forbids user namespaces.
      return await launch(process.getuid?.() !== 0).catch((error: unknown) => {
        if (!/sandboxing failed|No usable sandbox/i.test(String(error))) throw error;
        this.log.warn({}, "Chromium's sandbox does not work on this box, so it runs without");
        return launch(false);
      });
    } catch (cause) {
      this.log.warn({ err: cause }, "Chromium did not start");
      const fix =
        "A server keeps its output in logs/server.log. To use another, set inspector.chromium in config.yaml.";
      throw new PortholeError("unavailable", `${executablePath} did not start: ${reasonOf(cause)}. ${fix}`);
    }
  }

  #locate(playwrightsOwn: string): string {
    const chosen =
      this.config.of(inspectorSettings).inspector.chromium ?? (process.env.PORTHOLE_CHROMIUM || undefined);
    const candidates = chosen ? [chosen] : [...PROGRAMS, ...MAC_APPS, playwrightsOwn];
    const found = candidates.map((candidate) => findProgram(candidate)).find(Boolean);
    if (found) return found;
    throw new PortholeError(
      "unavailable",
      `The Inspector needs Chromium, and ${chosen ? `${chosen} is not a program` : "this box has none"}. ` +
        `Install it with \`sudo apt-get install chromium\` or \`npx playwright-core@${PLAYWRIGHT_VERSION} install chromium\`, ` +
        "or set inspector.chromium in config.yaml to its path.",
    );
  }
}
