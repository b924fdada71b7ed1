import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { findChromium } from "../support/chromium";
import { freePort, isAlive, sharedPorthole } from "../support/system";
import { attach, errorWith, sharedSite } from "../inspector/support";

const porthole = sharedPorthole();
const configure = (inspector = {}) =>
  writeFileSync(join(porthole.home, "config.yaml"), JSON.stringify({ inspector }));

/** Holds a page's thread without using a core. */
const BLOCK = "const request = new XMLHttpRequest(); request.open('GET', '/never', false); request.send()";

const site = sharedSite({
  "/never": () => {},
  "/stuck": `<button onclick="${BLOCK}">Stick</button>`,
  "/": "<title>First</title><h1>First</h1>",
  "/second": `<title>Second</title><button onclick="this.textContent = 'Clicked'">Second</button>`,
  "/hang": `<button onclick="for (;;);">Hang</button>`,
  "/long": `<p>${"a".repeat(60)}!</p>`,
  "/download": (_request, response) =>
    response.writeHead(200, { "content-disposition": "attachment" }).end("x"),
  "/moved/json/version": (_request, response) => response.writeHead(302, { location: "/followed" }).end(),
});

/** The processes under the server whose command lines match. The runner has left that tree. */
function browserPids(pattern: RegExp) {
  const rows = execFileSync("ps", ["-eww", "-o", "pid=,ppid=,args="], { encoding: "utf8" })
    .trim()
    .split("\n")
    .map((line) => line.trim().split(/\s+/))
    .map(([pid, parent, ...args]) => ({ pid: Number(pid), parent: Number(parent), args: args.join(" ") }));
  const under = (pid) =>
    rows.filter(({ parent }) => parent === pid).flatMap((row) => [row, ...under(row.pid)]);
  return under(porthole.server?.pid).flatMap(({ pid, args }) => (pattern.test(args) ? pid : []));
}
const MAIN_PROCESS = /^(?!.*--type=).*--remote-debugging-pipe/;

test("Chromium starts at first use, and without one the error says how to get it", async () => {
  expect(browserPids(MAIN_PROCESS)).toEqual([]);
  configure({ chromium: "/nowhere/chromium" });
  await porthole.stop();
  await porthole.start();
  const { body } = await porthole.tryCall("ui_get_tree");
  expect(body.error).toEqual(errorWith("unavailable", /apt-get install chromium/));

  configure();
  await expect.poll(async () => (await porthole.tryCall("ui_get_tree")).status).toBe(200);
  expect(browserPids(MAIN_PROCESS)).toHaveLength(1);
  await porthole.call("ui_detach");
});

test("a process is attached by its port, and one without says so", async () => {
  const serve = (text: string, host: string) =>
    `require("http").createServer((_, response) => response.end("${text}")).listen(0, "${host}", () => console.log("up"))`;
  const process_id = await porthole.launch(
    `node -e '${serve("one", "127.0.0.1")}; ${serve("two", "127.0.0.2")}'`,
    {
      wait_for_pattern: "up\\nup",
    },
  );
  const { ports } = await porthole.call("get_process_metrics", { process_id });
  await using lowest = await attach(porthole, { process_id });
  expect(lowest.attached).toMatchObject({
    kind: "process",
    process_id,
    warnings: [expect.stringMatching(/picks/)],
  });
  await using other = await attach(porthole, { process_id, port: Math.max(...ports) });
  const texts = [(await lowest.one("//pre")).text, (await other.one("//pre")).text];
  expect(new Set(texts)).toEqual(new Set(["one", "two"]));

  const errorOf = async (input: object) => (await porthole.tryCall("ui_attach", input)).body.error;
  expect(await errorOf({ process_id, port: site.port })).toEqual(errorWith("conflict", /not on/));
  expect(await errorOf({ process_id: await porthole.launch("sleep 300") })).toEqual(
    errorWith("conflict", /no port/),
  );
  await porthole.call("kill_process", { process_id });
  expect(await errorOf({ process_id })).toEqual(errorWith("conflict", /has ended/));
});

test("an address that gives no page says why, and leaves none open", async () => {
  const errorOf = async (input: object) => (await porthole.tryCall("ui_attach", input)).body.error;
  const closed = `127.0.0.1:${await freePort()}`;
  expect(await errorOf({ url: closed })).toEqual(errorWith("unavailable", /ERR_CONNECTION_REFUSED/));
  expect(await errorOf({ url: `${site.url}/download` })).toEqual(errorWith("invalid_input", /download/));
  expect(await errorOf({ cdp_url: closed })).toEqual(errorWith("unavailable", /--remote-debugging-port/));
  expect(await errorOf({ cdp_url: site.url })).toEqual(errorWith("unavailable", /another kind of server/));
  expect(await errorOf({ cdp_url: `${site.url}/moved` })).toEqual(errorWith("unavailable", /redirect/));
  expect(site.requests.map(({ url }) => url)).not.toContain("/followed");
  expect((await porthole.call("ui_list_pages")).pages).toEqual([]);

  await using page = await attach(porthole, { url: `0.0.0.0:${site.port}/missing` });
  expect(page.attached).toMatchObject({
    url: `${site.url}/missing`,
    warnings: [expect.stringContaining("404")],
  });
});

test("a CDP attach and detach leaves the browser running, with its page as it was", async () => {
  const port = await freePort();
  const flags = [
    "--headless",
    "--no-sandbox",
    "--disable-background-networking",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    `--user-data-dir=${join(porthole.directory, "profile")}`,
    `--remote-debugging-port=${port}`,
  ];
  const browser = spawn(findChromium(), [...flags, site.url], { stdio: "ignore" });
  const exited = once(browser, "exit");
  onTestFinished(async () => void (browser.kill() && (await exited)));
  const cdp_url = `http://127.0.0.1:${port}`;
  const titles = async () =>
    (await (await fetch(`${cdp_url}/json`)).json()).flatMap(({ type, title }) =>
      type === "page" ? title : [],
    );
  await expect.poll(titles, { timeout: 40_000 }).toEqual(["First"]);
  await fetch(`${cdp_url}/json/new?${site.url}/second`, { method: "PUT" });
  await expect.poll(titles).toContain("Second");

  const page = await attach(porthole, { cdp_url, target: "second" });
  expect(page.attached).toMatchObject({ kind: "cdp", title: "Second" });
  await page.click("//button");
  const { id, bounds } = await page.one("//button[@text='Clicked']");
  expect(await page.call("screenshot_capture", { component_id: id })).toMatchObject({ width: bounds.width });
  expect((await page.call("screenshot_watch")).content).toHaveLength(1);
  await page.call("ui_detach");
  expect(await page.errorOf("ui_get_tree")).toEqual(errorWith("not_found", /was detached/));

  expect(new Set(await titles())).toEqual(new Set(["First", "Second"]));
  const missing = await porthole.tryCall("ui_attach", { cdp_url, target: "third" });
  expect(missing.body.error).toEqual(errorWith("not_found", /The browser has: .*First/));
  const again = await attach(porthole, { cdp_url, target: "/second" });
  await again.one("//button[@text='Clicked']");

  browser.kill();
  await expect.poll(() => again.errorOf("ui_get_tree")).toEqual(errorWith("not_found", /was closed/));
});

test("a page that navigates in the middle of a call says so", async () => {
  // The search's answer is a promise, which this page never lets settle.
  site.paths["/leave"] = `<p>Here</p><script>
    const { stringify } = JSON;
    JSON.stringify = (value) => value?.value?.total === 1 ? new Promise(() => (location = "/")) : stringify(value);
  </script>`;
  await using page = await attach(porthole, { url: `${site.url}/leave` });
  const error = await page.errorOf("ui_find_by_name", { query: "Here" });
  expect(error).toEqual(errorWith("conflict", /navigated during the call/));
  await page.one("//h1[@text='First']");
});

test("a page that crashes in the middle of a call says so, as does a browser that dies", async () => {
  for (const [victims, message] of [
    [/--type=renderer/, /crashed/],
    [MAIN_PROCESS, /browser has ended/],
  ] as const) {
    site.requests.length = 0;
    const page = await attach(porthole, { url: `${site.url}/stuck` });
    const clicking = page.errorOf("ui_click", { component_id: (await page.one("//button")).id });
    await expect.poll(() => site.requests.map(({ url }) => url)).toContain("/never");
    for (const pid of browserPids(victims)) process.kill(pid, "SIGKILL");
    expect(await clicking).toEqual(errorWith("unavailable", message));
    expect(await page.errorOf("ui_get_tree")).toEqual(errorWith("not_found", message));
  }
  await using page = await attach(porthole, { url: site.url });
  await page.one("//h1");
});

describe("with a limit of 3 s", () => {
  const impatient = sharedPorthole({ config: "inspector: {timeout_seconds: 3}" });

  test("a page that hangs gives an error, holds up nothing else, and can be detached", async () => {
    await using other = await attach(impatient, { url: `${site.url}/long` });
    const page = await attach(impatient, { url: `${site.url}/hang` });
    const { id } = await page.one("//button");
    const hung = errorWith("unavailable", /did not answer within 3 s/);
    expect(await page.errorOf("ui_click", { component_id: id })).toEqual(hung);

    const errors = await Promise.all([
      page.errorOf("ui_get_tree"),
      page.errorOf("screenshot_capture"),
      other.errorOf("ui_find_by_name", { query: "(a+)+$", match_mode: "regex" }),
    ]);
    expect(errors).toEqual([hung, hung, hung]);
    expect((await impatient.call("ui_list_pages")).pages).toHaveLength(2);
    await page.call("ui_detach");
    // The runaway pattern has been stopped.
    await other.one("//p");
  });

  test("a frame that hangs is left out, and the page around it is still read", async () => {
    site.requests.length = 0;
    site.paths["/framed"] = `<h1>Around</h1><iframe src="http://localhost:${site.port}/frozen"></iframe>
    <button onclick="frames[0].postMessage('', '*')">Freeze</button>`;
    site.paths["/frozen"] = `<script>onmessage = () => { ${BLOCK} }</script>`;
    await using page = await attach(impatient, { url: `${site.url}/framed` });
    await page.click("//button");
    await expect.poll(() => site.requests.map(({ url }) => url)).toContain("/never");
    expect(await page.call("ui_find_by_name", { query: "Around" })).toMatchObject({
      total: 1,
      warnings: [expect.stringMatching(/frame c_\w+ did not answer/)],
    });
  });
});

test("a ninth page is refused, idle pages are closed, and then Chromium", async () => {
  const attempts = await Promise.all(
    Array.from({ length: 9 }, () => porthole.tryCall("ui_attach", { url: site.url })),
  );
  expect(attempts.flatMap(({ body }) => body.error ?? [])).toEqual([errorWith("rate_limited", /ui_detach/)]);
  const [pid] = browserPids(MAIN_PROCESS);
  expect(isAlive(pid)).toBe(true);

  configure({ idle_minutes: 0.01 });
  await expect.poll(() => isAlive(pid)).toBe(false);
  const { page_id } = attempts.find(({ status }) => status === 200).body;
  const { body } = await porthole.tryCall("ui_get_tree", { page_id });
  expect(body.error).toEqual(errorWith("not_found", /idle minutes/));
});
