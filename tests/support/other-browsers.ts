/** Starts Debian's Firefox and WebKitGTK, each on a display of its own, with an empty home and no traffic of its own. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { Capabilities, WebDriver } from "selenium-webdriver";
import { Executor, HttpClient } from "selenium-webdriver/http/index.js";
import { installFromCondaForge } from "./conda";
import { freePort } from "./free-port";
import { Program, startXvfb } from "./java";
import { ROOT } from "./porthole";
import { ensurePrograms, findProgram } from "./programs";

const PACKAGES = { "firefox-esr": "firefox-esr", WebKitWebDriver: "webkit2gtk-driver", Xvfb: "xvfb" };
/** Debian has no geckodriver. */
const GECKODRIVER = findProgram("geckodriver") ?? join(ROOT, ".cache", "geckodriver", "bin", "geckodriver");

const QUIET_FIREFOX = {
  "app.normandy.enabled": false,
  "app.update.disabledForTesting": true,
  "browser.region.network.url": "",
  "datareporting.healthreport.uploadEnabled": false,
  "datareporting.policy.dataSubmissionEnabled": false,
  "dom.push.connection.enabled": false,
  "extensions.update.enabled": false,
  "media.gmp-manager.updateEnabled": false,
  "network.captive-portal-service.enabled": false,
  "network.connectivity-service.enabled": false,
  "network.dns.disablePrefetch": true,
  "network.proxy.allow_bypass": false,
  "network.proxy.failover_direct": false,
  "network.trr.mode": 5,
  "services.settings.server": "data:,#remote-settings-dummy/v1",
  "toolkit.telemetry.enabled": false,
};

export const OTHER_BROWSERS = {
  Firefox: {
    driver: async () => [GECKODRIVER, "--websocket-port", String(await freePort())],
    options: (nowhere: string) => ({
      // Firefox uses no proxy for loopback, and anything else that it still asks for ends there.
      proxy: { proxyType: "manual", httpProxy: nowhere, sslProxy: nowhere },
      "moz:firefoxOptions": { binary: findProgram("firefox-esr"), prefs: QUIET_FIREFOX },
    }),
  },
  // Its driver starts the MiniBrowser that comes with it, which keeps nothing and asks for nothing by itself.
  // It gets no proxy, since the list of hosts to leave out makes it crash at one start in ten.
  WebKit: { driver: async () => ["WebKitWebDriver"], options: () => ({}) },
};

export function ensureOtherBrowsers() {
  ensurePrograms(PACKAGES);
  if (!installFromCondaForge("geckodriver=0.37", GECKODRIVER))
    console.warn("The tests in Firefox need geckodriver on PATH, or micromamba to fetch it.");
}

/** The driver is started here and not by Selenium, so its Manager, which downloads and reports, never runs. */
export async function startOtherBrowser(name: keyof typeof OTHER_BROWSERS) {
  const { driver: command, options } = OTHER_BROWSERS[name];
  const endings: (() => unknown)[] = [];
  const end = async () => {
    for (const ending of endings.toReversed()) await ending();
  };
  try {
    const home = mkdtempSync(join(tmpdir(), "porthole-browser-"));
    endings.push(() => rmSync(home, { recursive: true, force: true, maxRetries: 5 }));
    const xvfb = await startXvfb();
    endings.push(xvfb[Symbol.asyncDispose]);
    const deadEnd = createServer((socket) => socket.destroy());
    await once(deadEnd.listen(0, "127.0.0.1"), "listening");
    endings.push(() => deadEnd.close());

    const [[program, ...flags], port] = [await command(), await freePort()];
    const env = {
      PATH: process.env.PATH,
      LANG: "C.UTF-8",
      HOME: home,
      TMPDIR: home,
      DISPLAY: xvfb.display,
      // Without these, GTK would start a session bus that outlives the test.
      DBUS_SESSION_BUS_ADDRESS: "disabled:",
      NO_AT_BRIDGE: "1",
      // A release of Firefox heeds services.settings.server only with this.
      MOZ_REMOTE_SETTINGS_DEVTOOLS: "1",
    };
    const server = new Program(spawn(program, [...flags, `--port=${port}`], { env }));
    await once(server.child, "spawn");
    endings.push(() => server.end("SIGTERM"));
    const url = `http://127.0.0.1:${port}`;
    while (!(await fetch(`${url}/status`).catch(() => undefined))) {
      if (!server.isAlive) throw new Error(`${program} has ended:\n${server.printed}`);
      await setTimeout(20);
    }

    const nowhere = `127.0.0.1:${(deadEnd.address() as AddressInfo).port}`;
    const driver = WebDriver.createSession(
      new Executor(new HttpClient(url)),
      new Capabilities(options(nowhere)),
    );
    await driver.getSession();
    endings.push(() => driver.quit().catch(() => {}));
    await driver.manage().window().setRect({ x: 0, y: 0, width: 1280, height: 900 });
    return { driver, [Symbol.asyncDispose]: end };
  } catch (error) {
    await end();
    throw error;
  }
}
