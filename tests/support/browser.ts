import {
  type Browser,
  type BrowserContext,
  expect as baseExpect,
  type Locator,
  type Page,
} from "@playwright/test";
import { test as baseTest, expect as vitestExpect } from "vitest";
import { launchChromium } from "./chromium";
import { type Porthole, startPorthole } from "./porthole";

const TIMEOUT_MS = 15_000;
/** The browser itself logs these, whenever a test has the server refuse a request, die during one or be down. */
const NETWORK_NOTICE =
  /^(Failed to load resource: (the server responded|net::ERR_(CONN|EMPTY|SOCKET_NOT_CONNECTED))|WebSocket connection to)/;

export const expect = baseExpect.configure({ timeout: TIMEOUT_MS });

interface Fixtures {
  browser: Browser;
  porthole: Porthole;
  /** Signed in as the owner. Any script error or CSP violation in it fails the test. */
  context: BrowserContext;
  page: Page;
}

type Use<Value> = (value: Value) => Promise<void>;

// oxlint-disable no-empty-pattern -- Vitest reads a fixture's needs from the pattern of its first parameter.
async function provideBrowser({}, use: Use<Browser>): Promise<void> {
  // Without WebGL the terminal draws its text into the DOM, where a test can read it.
  await using browser = await launchChromium(["--disable-3d-apis"]);
  await use(browser);
}

async function providePorthole({}, use: Use<Porthole>): Promise<void> {
  await using porthole = await startPorthole({ env: { SHELL: "/bin/sh" } });
  await use(porthole);
}
// oxlint-enable no-empty-pattern

/** Signs a browser in with a token, or opens a share link in it, and leaves no tab open. */
export async function signIn(context: BrowserContext, token: string): Promise<void> {
  await using page = await context.newPage();
  // Only the page's first script is needed, and the others would cost each test half a second.
  await page.route("**/_next/**", (route) =>
    route.fulfill({ body: "", contentType: contentTypeOf(route.request().url()) }),
  );
  await page.goto(`/login?token=${token}`);
}

const contentTypeOf = (url: string) => (url.endsWith(".css") ? "text/css" : "text/javascript");

async function provideContext(
  { browser, porthole }: Pick<Fixtures, "browser" | "porthole">,
  use: Use<BrowserContext>,
): Promise<void> {
  await using context = await browser.newContext({
    baseURL: porthole.url,
    viewport: { width: 1280, height: 720 },
    locale: "en-US",
    permissions: ["clipboard-read", "clipboard-write"],
  });
  context.setDefaultTimeout(TIMEOUT_MS);
  const errors: string[] = [];
  context.on("weberror", (error) => errors.push(String(error.error().stack)));
  context.on("console", (message) => {
    if (message.type() === "error" && !NETWORK_NOTICE.test(message.text())) errors.push(message.text());
  });
  await signIn(context, porthole.token);
  await use(context);
  // This fails the test without throwing, which would keep Vitest from shutting the server down.
  vitestExpect.soft(errors).toEqual([]);
}

// Each worker has its own browser, since all the contexts of one share a clipboard.
const withBrowser = baseTest.extend<Pick<Fixtures, "browser">>({
  browser: [provideBrowser, { scope: "worker" }],
});

/** Each test has a server of its own, with no runs. */
export const test = withBrowser.extend<Omit<Fixtures, "browser">>({
  porthole: providePorthole,
  context: provideContext,
  page: async ({ context }, use) => use(await context.newPage()),
});

/** Quicker, for tests that do not mind the runs of others: a file has one server. */
export const testOnSharedServer = withBrowser.extend<Omit<Fixtures, "browser">>({
  porthole: [providePorthole, { scope: "file" }],
  context: provideContext,
  page: async ({ context }, use) => use(await context.newPage()),
});

export const ON_TERMINAL = { show_in_terminal: true };

export async function openRun(page: Page, processId: string): Promise<void> {
  await page.goto(`/processes?id=${processId}`);
  await expect(screen(page)).toBeVisible();
}

export function selectedId(page: Page): string | null {
  return new URL(page.url()).searchParams.get("id");
}

/** The addresses of the WebSockets that the page opens from now on. */
export function socketsOpenedBy(page: Page): string[] {
  const addresses: string[] = [];
  page.on("websocket", (socket) => addresses.push(socket.url()));
  return addresses;
}

/** What a page sends on its streams, other than acknowledgements. */
export function framesSentBy(page: Page): string[] {
  const frames: string[] = [];
  page.on("websocket", (socket) => {
    if (!socket.url().includes("/stream")) return;
    socket.on(
      "framesent",
      ({ payload }) => String(payload).includes('"ack"') || frames.push(String(payload)),
    );
  });
  return frames;
}

export function screen(page: Page): Locator {
  return page.locator(".xterm-rows");
}

/** The rows of the terminal that are in view and not blank. */
export async function screenLines(page: Page): Promise<string[]> {
  const rows = await screen(page).locator("> div").allTextContents();
  return rows.map((row) => row.replaceAll("\u00a0", " ").trimEnd()).filter(Boolean);
}

export async function expectLines(page: Page, lines: string[]): Promise<void> {
  await expect.poll(() => screenLines(page)).toEqual(lines);
}

export function rail(page: Page, name: string): Locator {
  return page.getByRole("navigation").getByRole("link", { name });
}

export function runHeader(page: Page): Locator {
  return page.getByRole("region", { name: "Run", exact: true }).locator("header");
}

export function runRows(page: Page): Locator {
  return page.getByRole("listbox", { name: "Runs" }).getByRole("option");
}

export function button(within: Page | Locator, name: string): Locator {
  return within.getByRole("button", { name, exact: true });
}

/** Runs a command of the palette by keyboard alone. `label` is what must be on top for the search. */
export async function chooseCommand(page: Page, search: string, label: RegExp): Promise<void> {
  const palette = page.getByRole("dialog", { name: "Command palette" });
  await page.keyboard.press("Control+k");
  await palette.getByRole("combobox").fill(search);
  await expect(palette.getByRole("option", { selected: true })).toHaveText(label);
  await page.keyboard.press("Enter");
}

export async function expectClipboard(page: Page, text: string): Promise<void> {
  await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toBe(text);
}

/** Moves the mouse to the first characters of a row. xterm takes the mouse on a layer above its text. */
export async function pointAtRow(page: Page, text: string): Promise<{ x: number; y: number }> {
  const row = screen(page).locator("> div", { hasText: text });
  await expect(row).toBeVisible();
  const box = await row.boundingBox();
  if (!box) throw new Error(`The row with "${text}" is not drawn.`);
  const point = { x: box.x + 12, y: box.y + box.height / 2 };
  await page.mouse.move(point.x, point.y, { steps: 2 });
  return point;
}
