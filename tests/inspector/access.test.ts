import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { findChromium } from "../support/chromium";
import { connectOverHttp } from "../support/mcp";
import { sharedPorthole } from "../support/system";
import { addAgent, addPerson, bearer } from "../support/team";
import { attach, errorWith, onPage, pageCredentials, sharedSite } from "./support";

/** The browser takes this name to mean loopback, so a request that got past the rule would reach `outside`. */
const OUTSIDE = "outside.test";
const porthole = sharedPorthole();
const browser = join(porthole.directory, "chromium");
const resolving = `--host-resolver-rules='MAP ${OUTSIDE} 127.0.0.1, MAP *.invalid ~NOTFOUND'`;
writeFileSync(browser, `#!/bin/sh\nexec '${findChromium()}' "$@" ${resolving}\n`, { mode: 0o755 });
const configure = (settings = {}) =>
  writeFileSync(
    join(porthole.home, "config.yaml"),
    JSON.stringify({ exec: { enabled: true }, inspector: { chromium: browser, ...settings } }),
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

/** Runs a script on the owner's dashboard page. */
async function runScript(code: string, input = {}) {
  const running = porthole.call("exec_execute_script", { code, ...input });
  const { approval_id } = await vi.waitUntil(
    async () => (await porthole.call("approval_list")).approvals[0],
    20_000,
  );
  await porthole.call("approval_decide", { approval_id, option_id: "allow_once" });
  return running;
}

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

describe("the dashboard page", () => {
  const callFrom = async (page: ReturnType<typeof onPage>, tool: string) => {
    await page.call("ui_navigate", { url: `/tools?tool=${tool}` });
    await page.click("//button[@text='Run']");
  };

  test("its tree has at least 50 nodes at the defaults, and an XPath finds the Run button", async () => {
    await using page = onPage(porthole);
    const [tree] = await Promise.all([porthole.call("ui_get_tree"), porthole.call("ui_get_console")]);
    expect(tree.nodes.length).toBeGreaterThanOrEqual(50);
    expect(tree.truncated).toBe(false);
    expect(pageCredentials(porthole)).toMatchObject([
      { kind: "person", parentId: null, expiresAt: expect.anything() },
    ]);

    await callFrom(page, "whoami");
    await page.one(`//*[contains(., '"kind": "person"') and self::pre]`);
    await page.call("ui_detach");
    expect(pageCredentials(porthole)).toEqual([]);
  });

  test("an agent's is an agent, even on an admin's token, and has no Allow to click", async () => {
    const colleague = await addPerson(porthole, "colleague", "operator");
    const { process_id } = await colleague.call("launch_process", { command: "sleep 300" });
    await using client = await connectOverHttp(porthole);
    const killing = client.call("kill_process", { process_id }).catch((error: Error) => error.message);
    await expect.poll(async () => (await porthole.call("approval_list")).approvals).toHaveLength(1);

    const ALLOW = "//button[starts-with(@text, 'Allow')]";
    await using persons = onPage(porthole);
    const [allow] = await persons.find(ALLOW, { wait_seconds: 20 });
    const agents = onPage(client);
    await expect(agents.call("ui_click", { component_id: allow.id })).rejects.toThrow(/stale/);
    expect(await agents.find(ALLOW, { include_invisible: true })).toEqual([]);
    await callFrom(agents, "whoami");
    const { text } = await agents.one(`//pre[contains(., '"kind"')]`);
    expect(text).toMatch(/"role": "operator", "kind": "agent"/);
    await agents.call("ui_navigate", { url: "/trpc/approval_list" });
    await agents.one("//pre[contains(., 'No credential was given')]");

    const [{ approval_id, options }] = (await porthole.call("approval_list")).approvals;
    const { option_id } = options.find(({ kind }) => kind === "reject_once");
    await porthole.call("approval_decide", { approval_id, option_id });
    expect(await killing).toContain("forbidden");
    await agents.call("ui_detach");
  });

  test("its cookie reaches no other port, and no other page is signed in", async () => {
    await using dashboard = onPage(porthole);
    expect(await dashboard.errorOf("ui_navigate", { url: site.url })).toEqual(
      errorWith("forbidden", /stays on/),
    );
    site.requests.length = 0;
    await runScript(`onUi(() => void (location.href = "${site.url}/from-dashboard"))`);
    const refusal = `GET ${site.url}/from-dashboard: refused, since the host is not allowed`;
    await expect.poll(dashboard.logged).toContain(refusal);

    await using page = await attach(porthole, { url: site.url });
    await page.call("ui_navigate", { url: `${porthole.url}/api/tools` });
    await page.one("//pre[contains(., 'No credential was given')]");
    expect(new Set(site.requests.map(({ headers }) => headers.cookie))).toEqual(new Set([undefined]));
  });

  test("it opens no pages of its own, and recovers from a function that never returns", async () => {
    await using dashboard = onPage(porthole);
    await dashboard.call("ui_navigate", { url: "/inspector?page=porthole" });
    await dashboard.one("//p[contains(@text, 'cannot open pages')]");
    expect(await runScript("onUi(() => { for (;;); })", { timeout_ms: 2000 })).toMatchObject({ ok: false });
    await dashboard.one("//h1[@text='Inspector']");
  });

  test.each([
    ["its token is revoked", ({ token_id }) => porthole.call("token_revoke", { token_id })],
    ["its user becomes a viewer", ({ user_id }) => porthole.call("user_update", { user_id, role: "viewer" })],
  ])("a caller's pages and the dashboard's credential end when %s", async (name, end) => {
    const person = await addPerson(porthole, name.slice(0, 12), "operator");
    let isHeld = false;
    site.paths["/hold"] = (_request, response) => {
      isHeld = true;
      response
        .writeHead(200)
        .on("close", () => (isHeld = false))
        .flushHeaders();
    };
    site.paths["/holding"] = "<script>fetch('/hold').then((response) => response.text())</script>";
    await Promise.all([person.call("ui_get_tree"), attach(person, { url: `${site.url}/holding` })]);
    expect(pageCredentials(porthole)).toHaveLength(1);
    await expect.poll(() => isHeld).toBe(true);
    await end(person);
    await expect.poll(() => [pageCredentials(porthole), isHeld]).toEqual([[], false]);
  });

  test("a server that was killed leaves no credential behind", async () => {
    await porthole.call("ui_get_tree");
    await porthole.crash();
    expect(pageCredentials(porthole)).toHaveLength(1);
    await porthole.start();
    expect(pageCredentials(porthole)).toEqual([]);
  });
});
