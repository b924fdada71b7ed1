import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { findChromium } from "../support/chromium";
import { sharedPorthole } from "../support/system";
import { addAgent, addPerson, bearer } from "../support/team";
import { attach, errorWith, onPage, sharedSite } from "./support";

/** The browser takes this name to mean loopback, so a request that got past the rule would reach `outside`. */
const OUTSIDE = "outside.test";
const porthole = sharedPorthole();
const browser = join(porthole.directory, "chromium");
const resolving = `--host-resolver-rules='MAP ${OUTSIDE} 127.0.0.1, MAP *.invalid ~NOTFOUND'`;
writeFileSync(browser, `#!/bin/sh\nexec '${findChromium()}' "$@" ${resolving}\n`, { mode: 0o755 });
const configure = (settings = {}) =>
  writeFileSync(
    join(porthole.home, "config.yaml"),
    JSON.stringify({ inspector: { chromium: browser, ...settings } }),
  );
configure();

const outside = sharedSite({ "/": "<h1>Outside</h1>" });
const away = (path: string, scheme = "http") => `${scheme}://${OUTSIDE}:${outside.port}${path}`;
const site = sharedSite({
  "/": "<h1>Inside</h1>",
  "/redirect": (request, response) =>
    response.writeHead(302, { location: away(`/redirected${request.url?.replace(/^[^?]*/, "")}`) }).end(),
  "/reach": (_request, response) =>
    response.writeHead(200, { "content-type": "text/html" }).end(`<script>
      const made = (tag, src) => new Promise((done) =>
        document.documentElement.append(Object.assign(document.createElement(tag), { src, onload: done, onerror: done })));
      const inWorker = "fetch('${away("/worker")}', { mode: 'no-cors' }).catch(() => {}).then(() => postMessage(0))";
      const popup = open("${away("/popup")}");
      const hasLeftBlank = () => { try { return !popup.document } catch { return true } };
      Promise.allSettled([
        made("img", "${away("/image")}"),
        made("iframe", "${away("/frame")}"),
        made("img", "/redirect"),
        fetch("${away("/fetch")}", { mode: "no-cors" }),
        new Promise((done) => Object.assign(new WebSocket("${away("/socket", "ws")}"), { onopen: done, onerror: done })),
        new Promise((done) => (new Worker(URL.createObjectURL(new Blob([inWorker]))).onmessage = done)),
        new Promise((done) => setInterval(() => hasLeftBlank() && done(), 20)),
      ]).then(() => (document.body.innerHTML = "<h1>Tried</h1>"));
      </script><body>`),
});

const refusalOf = async (input: object) => (await porthole.tryCall("ui_attach", input)).body.error;

describe("where a page may go", () => {
  test.each([
    [{ url: "file:///" }, "invalid_input", /http or https, not file/],
    [{ url: "javascript:void(0)" }, "invalid_input", /not javascript/],
    [{ url: "chrome://version" }, "invalid_input", /not chrome/],
    [{ url: "http://" }, "invalid_input", /not a URL/],
    [{}, "invalid_input", /exactly one/],
    [{ url: "localhost:1", cdp_url: "localhost:1" }, "invalid_input", /exactly one/],
  ])("%j is refused", async (input, code, message) => {
    expect(await refusalOf(input)).toEqual(errorWith(code, message));
  });

  test("a host that is not listed is refused, also behind a redirect or a user name", async () => {
    const refusal = errorWith("forbidden", /outside\.test.*not allowed.*inspector\.allowed_hosts/);
    for (const url of [away("/"), away("/").replace("//", "//localhost@"), `${site.url}/redirect`])
      expect(await refusalOf({ url })).toEqual(refusal);
    await using page = await attach(porthole, { url: site.url });
    expect(await page.errorOf("ui_navigate", { url: away("/") })).toEqual(refusal);
    expect(await page.errorOf("ui_navigate", { url: "/redirect" })).toEqual(refusal);
    expect(outside.requests).toEqual([]);
  });

  test("frames, images, workers, popups and WebSockets reach a host only while an admin lists it", async () => {
    {
      await using page = await attach(porthole, { url: `${site.url}/reach` });
      await page.one("//h1[@text='Tried']");
      expect(outside.requests).toEqual([]);
      expect(await page.logged()).toContain(`GET ${away("/fetch")}: refused, since the host is not allowed`);
    }

    configure({ allowed_hosts: [`OUTSIDE.test:${outside.port}`] });
    await expect.poll(() => refusalOf({ url: away("/") })).toBeUndefined();
    await using page = await attach(porthole, { url: `${site.url}/reach` });
    await page.one("//h1[@text='Tried']");
    const paths = ["/image", "/frame", "/redirected", "/fetch", "/socket", "/worker", "/popup"];
    expect(outside.requests.map(({ url }) => url)).toEqual(expect.arrayContaining(paths));
    expect(await refusalOf({ url: `http://${OUTSIDE}:${site.port}` })).toMatchObject({ code: "forbidden" });

    configure();
    await expect.poll(() => page.errorOf("ui_get_tree")).toEqual(errorWith("not_found", /taken off/));
  });
});

describe("whose a page is", () => {
  test("only the attacher can use a page or its screenshots, and no two pages share cookies", async () => {
    const [agent, admin] = [
      await addAgent(porthole, "bot"),
      await addPerson(porthole, "another admin", "admin"),
    ];
    site.paths["/cookie"] =
      `<script>document.write("<p>had " + document.cookie); document.cookie = "a=1"</script>`;
    await using page = await attach(agent, { url: `${site.url}/cookie` });
    await using second = await attach(agent, { url: `${site.url}/cookie` });
    expect((await second.one("//p")).text).toBe("had");
    const shot = (await page.call("screenshot_capture")).url.slice(porthole.url.length);

    for (const other of [admin, porthole]) {
      for (const tool of [
        "ui_get_tree",
        "ui_get_console",
        "screenshot_capture",
        "screenshot_watch",
        "ui_detach",
      ])
        expect(await onPage(other, page.page_id).errorOf(tool)).toEqual(
          errorWith("not_found", /no page with/),
        );
      expect((await other.call("ui_list_pages")).pages).toEqual([]);
      expect((await porthole.fetch(shot, { headers: bearer(other.token) })).status).toBe(404);
    }
    expect((await porthole.fetch(shot, { headers: bearer(agent.token) })).status).toBe(200);
  });

  test("a screenshot expires, and its file goes", async () => {
    configure({ screenshot_minutes: 0.002 });
    await using page = await attach(porthole, { url: site.url });
    let shot;
    const lifetime = async () => (shot = await page.call("screenshot_capture")).expires_time - Date.now();
    await expect.poll(lifetime).toBeLessThan(1000);
    await expect
      .poll(async () => (await porthole.fetch(shot.url.slice(porthole.url.length))).status)
      .toBe(404);
    await expect.poll(() => existsSync(shot.path)).toBe(false);
    configure();
  });
});
