import { once } from "node:events";
import { cpSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import type { Locator, Page } from "@playwright/test";
import { expect, signIn, test } from "../support/browser";
import { ROOT, startPorthole } from "../support/porthole";
import { APP, startApp, visit, withToken } from "../support/previews";
import { addPerson } from "../support/team";
import { git, makeWorktrees } from "../support/worktrees";

async function follow(link: Locator): Promise<Page> {
  const [opened] = await Promise.all([link.page().context().waitForEvent("page"), link.click()]);
  return opened;
}

const expectApp = (page: Page, who = "the app") =>
  expect(page.getByRole("heading")).toHaveText(`Hello from ${who}`);

test("Open leads to the app from the overview, the list, the run and the stack", async ({
  page,
  porthole,
}) => {
  writeFileSync(join(porthole.project, "Procfile"), `web: ${APP} 127.0.0.1:0`);
  const { stack_id } = await porthole.call("stack_up", { file: "Procfile" });
  const url = `http://web--project.localhost:${new URL(porthole.url).port}/`;
  const expectToOpen = async (link: Locator) => {
    await using opened = await follow(link);
    await expectApp(opened);
    expect(opened.url()).toBe(url);
  };

  await page.goto("/processes");
  await expectToOpen(
    page.getByRole("region", { name: "Listening ports" }).getByRole("link", { name: /^Open :\d+ of web/ }),
  );
  await expectToOpen(page.getByRole("option").getByTitle(/^Open port/));
  await page.getByRole("option").getByText("web", { exact: true }).click();
  await expectToOpen(page.getByRole("link", { name: "Open", exact: true }));

  await page.getByRole("tab", { name: "Requests" }).click();
  await expect(page.getByRole("list", { name: "Previews" })).toContainText(url);
  await visit(`${url}answer?status=404&secret=1`, withToken(porthole.token), "DELETE");
  await expect(page.getByRole("row", { name: "DELETE" })).toHaveText(/DELETE\/answer404[\d.]+ ms/);

  await page.goto(`/stacks?id=${stack_id}`);
  await expectToOpen(
    page.getByRole("region", { name: "Services" }).getByRole("link", { name: /^Open :\d+ of web/ }),
  );
});

test("a preview's address lets in whoever is signed in, at either name, and asks anyone else to", async ({
  page,
  browser,
  porthole,
}) => {
  const { url } = await startApp(porthole);
  await page.goto(`${url}page?a=1#part`);
  await expectApp(page);
  expect(page.url()).toBe(`${url}page?a=1#part`);

  await using atLocalhost = await browser.newContext({
    baseURL: porthole.url.replace("127.0.0.1", "localhost"),
  });
  await signIn(atLocalhost, porthole.token);
  const tunnelled = await atLocalhost.newPage();
  await tunnelled.goto(url);
  await expectApp(tunnelled);

  for (const [role, outcome] of [
    ["viewer", /share link/],
    ["operator", /Hello from/],
  ] as const) {
    await using stranger = await browser.newPage();
    await stranger.goto(url);
    await stranger.getByRole("button", { name: "Use a token" }).click();
    await stranger.getByLabel("Token").fill((await addPerson(porthole, role, role)).token);
    await stranger.getByRole("button", { name: "Sign in" }).click();
    await expect(stranger.locator("body")).toContainText(outcome);
  }
});

test.for([
  { way: "under .localhost", host: "127.0.0.1", config: "" },
  { way: "under a domain", host: "box.site.localhost", config: "preview: {domain: site.localhost}" },
  { way: "on a port of its own", host: "box.localhost", config: "" },
])(
  "an app $way gets nothing from the dashboard or another preview",
  async ({ host, config }, { browser }) => {
    await using porthole = await startPorthole({ config: `server: {allowed_hosts: [${host}]}\n${config}` });
    const dashboard = porthole.url.replace("127.0.0.1", host);
    await using context = await browser.newContext({ baseURL: dashboard });
    await signIn(context, porthole.token);
    const page = await context.newPage();
    const open = async (name: string) => {
      const { process_id, url: direct } = await startApp(porthole, { name });
      await page.goto(`/preview?process=${process_id}`);
      await expectApp(page);
      return {
        url: page.url(),
        seen: async () => (await visit(`${direct}seen`, withToken(porthole.token))).text,
      };
    };
    const other = await open("admin");
    await page.goto(`${other.url}answer?${new URLSearchParams({ "set-cookie": "sid=theirs; HttpOnly" })}`);
    const app = await open("web");

    const outcomes = await page.evaluate(
      async (targets) => {
        const tried = (work: Promise<unknown>) =>
          work.then(
            () => "got",
            () => "nothing",
          );
        const loading = (tag: string, src: string) =>
          new Promise((onload, onerror) =>
            document.body.append(Object.assign(document.createElement(tag), { src, onload, onerror })),
          );
        const connecting = (address: string) =>
          new Promise((onopen, onerror) =>
            Object.assign(new WebSocket(address.replace("http", "ws")), { onopen, onerror }),
          );
        const attempts = targets.flatMap((target) => [
          fetch(target, { credentials: "include" }),
          fetch(target, { credentials: "include", method: "POST", mode: "no-cors", body: "{}" }),
          loading("script", target),
          connecting(target),
        ]);
        return [document.cookie, localStorage.length, ...new Set(await Promise.all(attempts.map(tried)))];
      },
      [`${dashboard}/api/tools/list_processes`, `${dashboard}/trpc`, `${other.url}pried`],
    );
    expect(outcomes).toEqual(["", 0, "nothing"]);
    expect(await other.seen()).not.toContain("pried");
    expect(await app.seen()).not.toMatch(/porthole|ph_|theirs|code=/);
  },
);

test("three worktrees of the example shop are up at once, and each preview shows its own", async ({
  page,
  porthole,
}) => {
  const [main] = makeWorktrees(porthole.project, "teapots", {});
  cpSync(join(ROOT, "examples", "shop"), main, { recursive: true, filter: (path) => !path.endsWith("data") });
  git(main, "add", ".");
  git(main, "commit", "-m", "Open the shop");
  const branches = ["fix-cart", "feature/pay"];
  for (const [place, branch] of branches.entries())
    git(main, "worktree", "add", "-b", branch, `${main}-${place}`);

  const printed = await Promise.all(
    [main, `${main}-0`, `${main}-1`].map((cwd) => porthole.cli(["up"], { cwd })),
  );
  const urls = printed.map(({ stdout }) => /^Open web: (.*)$/m.exec(stdout)[1]);
  const names = ["web--shop", "web--shop--fix-cart", "web--shop--feature-pay"];
  expect(urls).toEqual(names.map((name) => `http://${name}.localhost:${new URL(porthole.url).port}/`));
  for (const [orders, url] of urls.entries()) {
    await page.goto(url);
    // The way in has redirects, and one of them can overtake the next visit.
    await expect(page.getByText("0 ordered")).toBeVisible();
    for (let order = 1; order <= orders; order += 1) {
      await page.getByRole("button", { name: "Order a teapot" }).click();
      await expect(page.getByText(`${order} ordered`)).toBeVisible();
    }
  }
  for (const [orders, url] of urls.entries()) {
    await page.goto(url);
    await expect(page.getByText(`${orders} ordered`)).toBeVisible();
  }

  const [listed, status] = await Promise.all([porthole.cli(["ps"]), porthole.cli(["status"], { cwd: main })]);
  for (const url of urls) expect(listed.stdout).toContain(url);
  expect(status.stdout).toContain(`Open web: ${urls[0]}`);
  const viewer = await addPerson(porthole, "vic", "viewer");
  expect(await porthole.cli(["ps", "--token", viewer.token])).toMatchObject({
    code: 0,
    stdout: expect.not.stringContaining("OPEN"),
  });
});

test("under .localhost, a script's cookie stays with its preview", async ({ page, porthole }) => {
  const [app, other] = [
    await startApp(porthole, { name: "web" }),
    await startApp(porthole, { name: "admin" }),
  ];
  await page.goto(app.url);
  await expectApp(page);
  const setCookies = () => {
    for (const cookie of ["own=1", "wide=1; domain=localhost"]) document.cookie = cookie;
    return document.cookie;
  };
  expect(await page.evaluate(setCookies)).toBe("own=1");
  await page.goto(other.url);
  await expectApp(page);
  expect(await page.evaluate(() => document.cookie)).toBe("");
});

test("an app's service worker does not get in the way in", async ({ page, porthole }) => {
  const { url, process_id, preview_id } = await startApp(porthole);
  await page.goto(url);
  await expectApp(page);
  await page.evaluate(async () => {
    await navigator.serviceWorker.register("/worker.js");
    await navigator.serviceWorker.ready;
  });
  for (const link of [
    `/preview?process=${process_id}`,
    (await porthole.call("share_create", { preview_id })).url,
  ]) {
    await page.context().clearCookies({ name: /preview/ });
    await page.goto(link);
    await expectApp(page);
    expect(page.url()).toBe(url);
  }
});

test("a browser that keeps no cookie for a preview is told so, also on a slow link", async ({
  page,
  porthole,
}) => {
  const { url } = await startApp(porthole);
  // By the page's clock, each round takes five seconds longer.
  await page.addInitScript(() => {
    const [now, loads] = [Date.now, Number(sessionStorage.getItem("loads")) + 1];
    sessionStorage.setItem("loads", String(loads));
    Date.now = () => now() + loads * 5000;
  });
  await page.route("**/.porthole/enter?*", (route) =>
    route.fulfill({ status: 302, headers: { location: url } }),
  );
  await page.goto(url);
  // The rounds before it load the dashboard eight times.
  await expect(page.getByRole("alert").filter({ hasText: "does not keep it" })).toBeVisible({
    timeout: 45_000,
  });
});

test("an admin adds a port that no run holds, opens it and takes it back", async ({ page }) => {
  await using outside = createServer((_request, response) =>
    response
      .writeHead(200, { "content-type": "text/html", connection: "close" })
      .end("<h1>Hello from outside</h1>"),
  );
  await once(outside.listen(0, "127.0.0.1"), "listening");
  const { port } = outside.address();
  await page.goto("/hosts?show=box");
  await page.getByRole("button", { name: `Add port ${port}` }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Add port" }).click();
  const added = page.getByRole("dialog", { name: `Port ${port}`, exact: true });
  await using opened = await follow(added.getByRole("link"));
  await expectApp(opened, "outside");

  await added.getByRole("listitem").getByRole("button", { name: "Close" }).click();
  await page.getByRole("button", { name: "Close preview" }).click();
  await expect(page.getByRole("dialog")).toHaveCount(0);
  await opened.reload();
  await expect(opened.locator("main")).toContainText("no such preview");
});

test("a guest uses a shared app until the link is revoked", async ({ page, browser, porthole }) => {
  const { process_id } = await startApp(porthole, { name: "web" });
  await page.goto(`/processes?id=${process_id}`);
  await page.getByRole("button", { name: "Ports and sharing" }).click();
  await page.getByRole("menuitem", { name: /^Share the app/ }).click();
  await page.getByRole("button", { name: "Create link" }).click();

  await using guest = await browser.newPage();
  await guest.goto(
    await page
      .getByRole("dialog")
      .getByText(/\/login\?token=/)
      .innerText(),
  );
  await expectApp(guest);
  await guest.evaluate(
    () =>
      new Promise((onopen) => {
        const onclose = () => (document.title = "Cut off");
        Object.assign(new WebSocket(`ws://${location.host}/live`), { onopen, onclose });
      }),
  );
  await page.getByRole("button", { name: "Revoke" }).click();
  await page.getByRole("button", { name: "Revoke link" }).click();
  await expect(guest).toHaveTitle("Cut off");
  await guest.reload();
  await expect(guest.locator("main")).toContainText("expired or was revoked");
});

test("the page of an app that has crashed shows why, and reloads when it is back", async ({
  page,
  porthole,
}) => {
  const { url, process_id } = await startApp(porthole, { name: "web" });
  await visit(`${url}crash`, withToken(porthole.token), "POST");
  // While it exits, its port may still take a request, which then gets another page.
  await porthole.call("wait_for_process", { process_id });
  await page.goto(`${url}page`);
  await expect(page.getByRole("heading")).toHaveText("web has crashed");
  await expect(page.getByLabel("The end of its output")).toContainText("Out of <b>cheese</b>");
  await porthole.call("restart_process", { process_id });
  await expectApp(page);
});
