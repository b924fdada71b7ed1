/** Real editors of the VS Code family, run by Porthole, with their windows in a real browser. */
import { delimiter, join } from "node:path";
import type { Browser, Page } from "@playwright/test";
import { CODE_SERVER, installCodeServer } from "./code-server";
import { installFromCondaForge } from "./conda";
import { writeFiles } from "./ides";
import { type Porthole, ROOT } from "./porthole";
import { setTimeout as delay } from "node:timers/promises";

const OPENVSCODE_SERVER = process.env.PORTHOLE_OPENVSCODE_SERVER ?? join(ROOT, ".cache", "openvscode-server");
export const WINDOW_WAIT_MS = 90_000;

export const installOpenVscodeServer = () =>
  installFromCondaForge("openvscode-server=1.96", join(OPENVSCODE_SERVER, "bin", "openvscode-server"));

const PRODUCTS = {
  "code-server": {
    prefix: CODE_SERVER,
    install: installCodeServer,
    flags: "--bind-addr 127.0.0.1:0 --auth none --disable-telemetry --disable-update-check",
    ready: "HTTP server listening on \\S+",
  },
  "openvscode-server": {
    prefix: OPENVSCODE_SERVER,
    install: installOpenVscodeServer,
    flags: "--host 127.0.0.1 --port 0 --without-connection-token --telemetry-level off",
    ready: "Web UI available at \\S+",
  },
};

export type Product = keyof typeof PRODUCTS;
export const PRODUCT_NAMES = Object.keys(PRODUCTS) as Product[];

/** Nothing may leave the box. A workbench takes these from the server's machine settings. */
const SETTINGS = {
  "telemetry.telemetryLevel": "off",
  "extensions.autoCheckUpdates": false,
  "extensions.autoUpdate": false,
  "typescript.disableAutomaticTypeAcquisition": true,
  "npm.fetchOnlinePackageInfo": false,
  "json.schemaDownload.enable": false,
  "workbench.startupEditor": "none",
  "workbench.quickOpen.closeOnFocusLost": false,
  "chat.disableAIFeatures": true,
  // So that a test can read a terminal's text.
  "terminal.integrated.gpuAcceleration": "off",
};

/** The files of an extension with the id `test.NAME`, for `extensions`. `body` is that of `activate`. */
export function extensionFiles(name: string, body: string, manifest: object = {}) {
  const folder = `test.${name}-1.0.0`;
  const basics = { name, publisher: "test", version: "1.0.0", engines: { vscode: "^1.85.0" } };
  return {
    [`${folder}/package.json`]: JSON.stringify({
      ...basics,
      main: "main.js",
      activationEvents: ["onStartupFinished"],
      ...manifest,
    }),
    [`${folder}/main.js`]: `const vscode = require("vscode");\nexports.activate = (context) => {\n${body}\n};\n`,
  };
}

interface EditorOptions {
  /** Files in its extensions folder. */
  extensions?: Record<string, string>;
  /** With this, it asks whether a workspace is trusted. */
  asksForTrust?: boolean;
  /** Of the folder that holds its data, to run several. */
  name?: string;
}

export async function startEditor(porthole: Porthole, product: Product, options: EditorOptions = {}) {
  const { prefix, install, flags, ready } = PRODUCTS[product];
  if (!install()) throw new Error(`Install micromamba, which fetches ${product} from conda-forge.`);
  const folder = join(porthole.directory, options.name ?? product);
  const settings = JSON.stringify(SETTINGS);
  writeFiles(folder, { "data/Machine/settings.json": settings, "data/User/settings.json": settings });
  const extensionsPath = writeFiles(join(folder, "extensions"), options.extensions ?? {});

  const trust = options.asksForTrust ? "" : "--disable-workspace-trust";
  const folders = "--user-data-dir data --extensions-dir extensions";
  const setting = {
    working_directory: folder,
    // It needs the Node that is installed beside it. An empty gallery keeps it from asking Open VSX.
    environment: { PATH: join(prefix, "bin") + delimiter + process.env.PATH, EXTENSIONS_GALLERY: "{}" },
  };
  const run = await porthole.call("launch_process", {
    ...setting,
    command: `${product} ${flags} ${trust} ${folders}`,
    wait_for_pattern: ready,
    max_wait_seconds: 60,
  });
  const processId: string = run.process_id;
  const port = /(?:listening on|available at) http:\/\/[\w.]+:(\d+)/.exec(
    String(await porthole.download(processId)),
  )?.[1];
  const row = async () =>
    (await porthole.call("ide_list_running")).ides.find(
      (ide: { process_id?: string }) => ide.process_id === processId,
    );
  const windows = async (): Promise<{ ide_id: string; pid: number }[]> => (await row()).windows;

  /** Opens a tab on a folder. Its browser reaches nothing but this editor. */
  async function openTab(browser: Browser, workspace: string): Promise<Page> {
    const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
    page.setDefaultTimeout(WINDOW_WAIT_MS);
    await page.context().route(/^https?:\/\/(?!127\.0\.0\.1:)/, (route) => route.abort());
    await page.goto(`http://127.0.0.1:${port}/?folder=${encodeURIComponent(workspace)}`);
    await page.locator(".monaco-workbench .statusbar").waitFor();
    return page;
  }

  /** The same, once the editor is attached, and with the `ide_id` that the window has got. */
  async function openWindow(browser: Browser, workspace: string) {
    const before = new Set((await windows()).map(({ ide_id }) => ide_id));
    const page = await openTab(browser, workspace);
    const deadline = performance.now() + WINDOW_WAIT_MS;
    while (performance.now() < deadline) {
      const window = (await windows()).find(({ ide_id }) => !before.has(ide_id));
      if (window) return { page, ide_id: window.ide_id, pid: window.pid };
      await delay(200);
    }
    throw new Error(`The window on ${workspace} did not connect.`);
  }

  const attach = () => porthole.call("ide_attach", { process_id: processId });
  const runCommand = (words: string) => porthole.run(`${product} ${folders} ${words}`, setting);
  return { runCommand, processId, folder, extensionsPath, row, attach, openTab, openWindow };
}
