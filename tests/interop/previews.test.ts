/** Real Vite and Next dev servers through previews, by each way to a box. */
import { createHash, randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, readFileSync } from "node:fs";
import { request } from "node:https";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { type Browser, expect as expectInBrowser, type Page } from "@playwright/test";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { signIn } from "../support/browser";
import { writeCertificate } from "../support/certificate";
import { launchChromium } from "../support/chromium";
import { type DevServer, startNext, startVite } from "../support/dev-servers";
import { Fleet, on } from "../support/fleet";
import { startDocumentedNginx } from "../support/nginx";
import { Porthole } from "../support/porthole";
import { answerTo, startApp, visit, withToken } from "../support/previews";
import { freePort } from "../support/system";

/** Next compiles a page at its first request. */
const PATIENCE_MS = 60_000;
const expectOnPage = expectInBrowser.configure({ timeout: PATIENCE_MS });

interface Box {
  porthole: Porthole;
  vite: DevServer;
  next: DevServer;
}

const resources: AsyncDisposable[] = [];
function own<Resource extends AsyncDisposable>(resource: Resource) {
  resources.push(resource);
  return resource;
}

let browser: Browser;
let fleet: Fleet;
/** It has joined the fleet, and has no domain. */
let ada: Box;
let proxied: Box;
let nginxPort: number;

const withApps = async (porthole: Porthole): Promise<Box> => ({
  porthole,
  vite: own(await startVite(porthole)),
  next: own(await startNext(porthole)),
});

function certify(porthole: Porthole, folder: string, name: string) {
  const directory = join(porthole.directory, folder);
  mkdirSync(directory);
  writeCertificate({ cert: join(directory, "cert.pem"), key: join(directory, "key.pem") }, name);
  return directory;
}

beforeAll(async () => {
  browser = own(await launchChromium(["--host-resolver-rules=MAP * 127.0.0.1", "--no-proxy-server"]));
  fleet = await own(new Fleet()).start();
  ada = await withApps(await fleet.addBox("ada", { config: "server: {allowed_hosts: [devbox.test]}" }));

  nginxPort = await freePort();
  const porthole = await own(
    new Porthole({
      config: "preview: {domain: preview.example.com}",
      args: ["--public-url", `https://box.example.com:${nginxPort}`],
    }),
  ).start();
  const folders = {
    box: certify(porthole, "box", "DNS:box.example.com"),
    preview: certify(porthole, "preview", "DNS:*.preview.example.com"),
  };
  own(await startDocumentedNginx(nginxPort, porthole.url, folders));
  proxied = await withApps(porthole);
}, 180_000);

afterAll(async () => {
  const failures: unknown[] = [];
  for (const resource of resources.toReversed())
    await resource[Symbol.asyncDispose]().then(undefined, (error) => failures.push(error));
  if (failures.length > 0) throw new AggregateError(failures, "Something did not shut down.");
});

interface Way {
  box: Box;
  /** The server that people sign in to, and the address at which they do. */
  front: Porthole;
  dashboard: string;
  headers?: Record<string, string>;
  /** What the origin of a run's preview must be. */
  origin(run: string): RegExp;
}

const portOf = ({ url }: Porthole) => new URL(url).port;

const WAYS: Record<string, () => Way> = {
  "under .localhost": () => ({
    box: ada,
    front: ada.porthole,
    dashboard: ada.porthole.url,
    origin: (run) => RegExp(`^http://${run}--[\\w-]+\\.localhost:${portOf(ada.porthole)}$`),
  }),
  "behind nginx, on a wildcard domain": () => ({
    box: proxied,
    front: proxied.porthole,
    dashboard: `https://box.example.com:${nginxPort}`,
    origin: (run) => RegExp(`^https://${run}--[\\w-]+\\.preview\\.example\\.com:${nginxPort}$`),
  }),
  "through a hub": () => ({
    box: ada,
    front: fleet.hub,
    dashboard: fleet.hub.url,
    headers: on("ada"),
    origin: (run) => RegExp(`^http://${run}--[\\w-]+---ada\\.localhost:${portOf(fleet.hub)}$`),
  }),
  "on a port of its own": () => ({
    box: ada,
    front: ada.porthole,
    dashboard: `http://devbox.test:${portOf(ada.porthole)}`,
    origin: () => RegExp(`^http://devbox\\.test:(?!${portOf(ada.porthole)}$)\\d+$`),
  }),
};

/** Signs in to the dashboard, and goes to the address that `preview_open` gives to someone who is there. */
async function openPreview(way: Way, run: "vite" | "next") {
  const context = await browser.newContext({ baseURL: way.dashboard, ignoreHTTPSErrors: true });
  context.setDefaultTimeout(PATIENCE_MS);
  await signIn(context, way.front.token);
  const page = await context.newPage();
  const headers = {
    host: new URL(way.dashboard).host,
    authorization: `Bearer ${way.front.token}`,
    ...way.headers,
  };
  const input = JSON.stringify({ process_id: way.box[run].process_id });
  const { url } = (await visit(`${way.front.url}/api/tools/preview_open`, headers, "POST", input)).json();
  expect(new URL(url).origin).toMatch(way.origin(run));

  const errors: string[] = [];
  const sockets: string[] = [];
  page.on("pageerror", (error) => errors.push(String(error)));
  page.on("websocket", (socket) => socket.once("framereceived", () => sockets.push(socket.url())));
  await page.goto(url, { waitUntil: "commit" });
  await expectOnPage(page.getByRole("button", { name: "Clicks: 0" })).toBeEnabled();
  await expectOnPage(page.getByRole("heading")).toHaveText(/^(Hello|Edit)/);
  expect(page.url()).toBe(url);
  // Vite falls back on its own port, which a browser can reach here and not from another machine.
  await expect
    .poll(() => sockets.map((socket) => new URL(socket).host), { timeout: PATIENCE_MS })
    .toContain(new URL(url).host);
  return { page, url, errors, [Symbol.asyncDispose]: () => context.close() };
}

/** Turbopack takes an edit from before a page has subscribed for the first state, and tells nobody when it has. */
async function untilEditsArrive(page: Page, server: DevServer) {
  const mark = `Edit ${randomBytes(4).toString("hex")} warming up`;
  let saves = 0;
  await expectOnPage(async () => {
    const heading = `${mark} ${(saves += 1)}`;
    server.setHeading(heading);
    await expectOnPage(page.getByRole("heading")).toHaveText(heading, { timeout: 10_000 });
  }).toPass({ timeout: PATIENCE_MS });
}

/** A full reload would set the count back. */
async function expectHotReload(page: Page, server: DevServer) {
  const counter = page.getByRole("button", { name: "Clicks" });
  await counter.click();
  await expectOnPage(counter).toHaveText("Clicks: 1");
  const heading = `Edit ${randomBytes(4).toString("hex")}`;
  server.setHeading(heading);
  await expectOnPage(page.getByRole("heading")).toHaveText(heading);
  await counter.click();
  await expectOnPage(counter).toHaveText("Clicks: 2");
}

describe.each(Object.keys(WAYS))("%s", (name) => {
  test("Vite's page works, and an edit is hot-reloaded", async () => {
    const way = WAYS[name]();
    await using preview = await openPreview(way, "vite");
    await expectHotReload(preview.page, way.box.vite);
    expect(preview.errors).toEqual([]);
  });

  test("Next's page works, an edit is hot-reloaded, and a server action sets a cookie and redirects", async () => {
    const way = WAYS[name]();
    await using preview = await openPreview(way, "next");
    const { page, url } = preview;
    await untilEditsArrive(page, way.box.next);
    await expectHotReload(page, way.box.next);

    await page.getByLabel("Item").fill("tea");
    await page.getByRole("button", { name: "Order" }).click();
    await expectOnPage(page).toHaveURL(`${url}?ordered`);
    await expectOnPage(page.getByText("Ordered:")).toHaveText("Ordered: tea");
    await page.reload();
    await expectOnPage(page.getByText("Ordered:")).toHaveText("Ordered: tea");
    expect(preview.errors).toEqual([]);
  });
});

test("nginx's block for previews passes a large upload, a stream in both directions and long headers", async () => {
  const { porthole } = proxied;
  const { host, hostname } = new URL((await startApp(porthole, { name: "web" })).url);
  const ca = readFileSync(join(porthole.directory, "preview", "cert.pem"));
  const options = {
    method: "POST",
    headers: { host, ...withToken(porthole.token) },
    servername: hostname,
    ca,
  };
  const post = (path: string) =>
    request(`https://127.0.0.1:${nginxPort}${path}`, { ...options, agent: false });

  const upload = randomBytes(20_000_000);
  expect(await json(await answerTo(post("/upload").end(upload)))).toEqual({
    bytes: upload.length,
    sha1: createHash("sha1").update(upload).digest("hex"),
  });

  // The echo comes while both bodies are unfinished, so neither is buffered.
  const outgoing = post("/echo");
  outgoing.write("ping");
  expect(String(await once(await answerTo(outgoing), "data"))).toBe("ping");
  outgoing.on("error", () => {}).destroy();

  const long = "x".repeat(6000);
  expect((await answerTo(post(`/answer?x-long=${long}`).end())).resume().headers["x-long"]).toBe(long);
});
