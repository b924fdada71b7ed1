import { readFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import type { Locator, Page } from "@playwright/test";
import { diffRows } from "../../components/approvals/diff-rows";
import { reveal } from "../../components/ui/reveal";
import { remoteRecipes } from "../../components/settings/remote-recipes";
import { expectPresentable } from "../support/appearance";
import {
  button,
  expect,
  expectClipboard,
  expectLines,
  ON_TERMINAL,
  openRun,
  runHeader,
  screen,
  selectedId,
  testOnSharedServer as test,
} from "../support/browser";
import { ROOT } from "../support/porthole";
import { addAgent, addLink, addPerson, callingWith } from "../support/team";

const PASSWORD = "a long pass phrase";

const field = (page: Page, label: string) => page.getByLabel(label, { exact: true });
const tab = (page: Page, name: string) => page.getByRole("tab", { name, exact: true });
const rows = (page: Page, name: string) =>
  page.getByRole("list", { name, exact: true }).getByRole("listitem");
const shownIn = (page: Page, name: string) => page.getByRole("figure", { name }).locator("pre").innerText();
const visit = (page: Page, view: string) =>
  page.getByRole("navigation", { name: "Views" }).getByRole("link", { name: view }).click();

async function submit(page: Page, values: Record<string, string>) {
  for (const [label, value] of Object.entries(values)) await field(page, label).fill(value);
  await page.keyboard.press("Enter");
}

test("a person is invited, joins, changes their password and signs in with it", async ({
  page,
  context,
  porthole,
}) => {
  await page.goto("/settings?section=people");
  await button(page, "Add a person").click();
  await submit(page, { Name: "OWNER" });
  await expect(page.getByRole("dialog")).toContainText("already a user named owner");
  await page.getByRole("radio", { name: /^Operator/ }).check();
  await expectPresentable(page);
  await submit(page, { Name: "newcomer" });
  const replaced = await shownIn(page, "Invite link");
  await button(page, "Done").click();
  await expect(rows(page, "People").last()).toHaveText(/newcomer.*Operator.*Invite not used yet/);
  await expect(button(page, "Remove owner")).toBeHidden();
  await button(page, "New invite for newcomer").click();
  const invite = await shownIn(page, "Invite link");
  await button(page, "Copy").click();
  await expectClipboard(page, invite);

  await context.clearCookies();
  const ended = page.getByRole("heading", { name: "This invite has been used or has expired" });
  await page.goto(replaced);
  await expect(ended).toBeVisible();
  await page.goto(invite);
  await expect(page.getByRole("heading")).toHaveText("Join Porthole as newcomer");
  await submit(page, { "New password": "short" });
  await expect(page.getByText("Use at least 10 characters.")).toBeVisible();
  await submit(page, { "New password": "the first password", "Repeat it": "the first passwort" });
  await expect(page.getByText("The two passwords differ.")).toBeVisible();
  await expectPresentable(page);
  await submit(page, { "Repeat it": "the first password" });

  await page.getByRole("link", { name: "newcomer · operator" }).click();
  await expect(page.getByRole("tab")).toHaveText(["Account", "Alerts", "Tokens", "Share links"]);
  await submit(page, { "Current password": "wrong", "New password": PASSWORD, "Repeat it": PASSWORD });
  await expect(page.getByText("The current password is wrong.")).toBeVisible();
  await submit(page, { "Current password": "the first password" });
  await expect(page.getByText("Password saved")).toBeVisible();
  await button(page.getByRole("main"), "Sign out").click();
  await expect(page).toHaveURL("/signin");

  await page.goto(invite);
  await expect(ended).toBeVisible();
  await page.getByRole("link", { name: "Go to sign-in" }).click();
  await submit(page, { Name: "Newcomer", Password: "the first password" });
  await expect(page.getByText("The name or the password is wrong.")).toBeVisible();
  await submit(page, { Password: PASSWORD });
  await expect(page.getByRole("link", { name: "newcomer · operator" })).toBeVisible();
  expect((await porthole.call("user_list")).users.at(-1)).toMatchObject({
    has_password: true,
    invited: false,
  });
});

test("an admin manages people, tokens and links, and reads it back in the audit trail", async ({
  page,
  porthole,
}) => {
  const member = await addPerson(porthole, "member", "operator");
  const id = await porthole.launch("sleep 300", { name: "shared run" });
  await page.goto("/settings?section=shares");
  await expect(page.getByText("No live links")).toBeVisible();
  const link = await addLink(porthole, { process_ids: [id] });
  await expect(rows(page, "Share links")).toHaveText([/shared run.*Made by owner.*Expires in (1d|23h)/]);
  await button(page, "Revoke shared run").click();
  await button(page, "Revoke link").click();
  await expect(page.getByText("No live links")).toBeVisible();
  expect(await link.statusOf("whoami")).toBe(401);

  await tab(page, "Tokens").click();
  await submit(page, { "Token name": "deploy script" });
  const script = callingWith(porthole, await shownIn(page, "Token"));
  expect(await script.call("whoami")).toMatchObject({ kind: "person", role: "admin" });
  await expect(rows(page, "Tokens")).toHaveText([/deploy script.*Personal/]);
  await page.getByRole("radio", { name: "Everyone's" }).click();
  await expect(rows(page, "Tokens")).toHaveText([/deploy script.*owner/, /test.*member/]);

  await tab(page, "People").click();
  await button(page, "Edit member").click();
  await page.getByRole("radio", { name: /^Viewer/ }).check();
  await submit(page, { Name: "reader" });
  await expect(rows(page, "People").last()).toHaveText(/reader.*Viewer/);

  await tab(page, "Audit").click();
  await expect(page).toHaveURL("/settings?section=audit");
  const trail = rows(page, "Audit trail");
  await expect(trail.first()).toHaveText(/owner.*user_update.*reader.*viewer.*Done/);
  await field(page, "Who").fill("read");
  await field(page, "Outcome").selectOption("refused");
  await expect(page.getByText("No entries match")).toBeVisible();
  await expect(page).toHaveURL("/settings?section=audit&user=read&outcome=refused");
  await member.tryCall("user_list");
  await expect(trail).toHaveText([/reader.*user_list.*Forbidden/]);
  for (let count = 0; count < 50; count += 1) await member.tryCall("audit_list");
  await expect(trail).toHaveCount(50);
  await button(page, "Older").click();
  await expect(trail).toHaveText([/user_list/]);

  const download = page.waitForEvent("download");
  await page.getByRole("link", { name: "Export JSON Lines" }).click();
  const exported = (await text(await (await download).createReadStream())).trimEnd().split("\n");
  expect(exported.map((line) => JSON.parse(line).user)).toEqual(Array(51).fill("reader"));

  await tab(page, "People").click();
  await button(page, "Remove reader").click();
  await button(page, "Remove person").click();
  // While the dialog is open, everything behind it counts as hidden.
  await expect(page.getByRole("dialog")).toBeHidden();
  await expect(button(page, "Remove reader")).toBeHidden();
  expect(await member.statusOf("whoami")).toBe(401);

  await tab(page, "Remote access").click();
  const { port } = new URL(porthole.url);
  await expect(page.getByText(`ssh -L ${port}:127.0.0.1:${port}`)).toBeVisible();

  await page.goto("/settings?section=audit&tool=share");
  await expect(trail).toHaveText([/share_revoke/, /share_create/]);
  await trail.last().getByRole("button").click();
  await expect(trail.last()).toContainText(link.share_id);
  await expectPresentable(page);
  await trail.last().getByRole("link", { name: "Open the run" }).click();
  await expect(runHeader(page)).toContainText("shared run");
});

test("requests show in every view, leave the keys alone, and take only a deliberate answer", async ({
  page,
  porthole,
}) => {
  // A headless browser shows no notifications, so this stands in for the desktop.
  await page.addInitScript(() => {
    window.shown = new Set();
    window.Notification = class extends EventTarget {
      static permission = "granted";
      static requestPermission = async () => "granted";
      constructor(title) {
        super();
        window.shown.add(title);
        this.close = () => window.shown.delete(title);
      }
    };
  });
  const notifications = () => page.evaluate(() => [...window.shown]);
  const colleague = await addPerson(porthole, "colleague", "operator");
  const agent = await addAgent(porthole, "fixer");
  const start = async (name: string, command: string) =>
    (await colleague.call("launch_process", { name, command })).process_id;
  const [api, worker] = [await start("api", "sleep 300 # <b>\u202Eold"), await start("worker", "sleep 301")];
  await openRun(page, await porthole.launch("stty -echo; echo ready; cat", ON_TERMINAL));
  await expectLines(page, ["ready"]);

  const tray = page.getByRole("region", { name: "Approvals" });
  const card = tray.getByRole("article");
  const stopApi = agent.statusOf("kill_process", { process_id: api });
  await expect(card).toContainText("fixer wants to stop api, started by colleague");
  await expect(card.getByRole("figure", { name: "Process", exact: true })).toContainText(
    "sleep 300 # <b>‹U+202E›old",
  );
  await expect(card.getByRole("timer")).toHaveText(/Expires in \d+s/);
  await expect(button(card, "Allow once")).toBeEnabled();
  await page.keyboard.type("y \n");
  await expectLines(page, ["ready", "y"]);
  expect(await notifications()).toEqual([]);

  await expect(page.getByRole("button", { name: /^Alerts, \d+ new/ })).toBeVisible();
  await button(tray, "Notify me").click();
  await button(tray, "Hide until the next request").click();
  await expect(tray).toBeHidden();
  const stopWorker = agent.statusOf("kill_process", { process_id: worker });
  await expect(rows(page, "Other requests")).toHaveText([/stop worker/]);
  await expect.poll(notifications).toEqual(["fixer is waiting for approval"]);
  await visit(page, "Connect");
  await expect(page).toHaveTitle("(2) Connect · Porthole");
  await card.getByRole("link", { name: "Open the run" }).click();
  await expect.poll(() => selectedId(page)).toBe(api);

  await clickWhenItAppears(tray, "stop worker", "Allow once");
  await button(card, "Allow once").click();
  expect(await stopApi).toBe(200);
  await expect(page).toHaveTitle("(1) Processes · Porthole");
  await expect(tray).toHaveAttribute("data-clicked");
  await expect(button(card, "Allow once")).toBeEnabled();
  await clickWhenItMoves(button(card, "Allow once"));
  await page.setViewportSize({ width: 390, height: 780 });
  await expect(button(card, "Allow once")).toHaveAttribute("data-clicked");
  await button(card, "Reject").click();
  expect(await stopWorker).toBe(403);
  await expect(tray).toBeHidden();
  await expect(page).toHaveTitle("Processes · Porthole");
  expect(await notifications()).toEqual([]);

  // The ownership policy asks about no files, so the answer of approval_list is stood in for.
  const content = [
    { kind: "text", label: "Reason", text: "The port is taken." },
    {
      kind: "diff",
      label: "src/config.ts",
      old_text: "host = 1\nport = 80\n",
      text: "host = 1\nport = 81\n",
    },
  ];
  const options = [{ option_id: "yes", kind: "allow_once", label: "Apply" }];
  const requester = { name: "fixer", kind: "agent" };
  const approval = {
    approval_id: "gone",
    title: "Edit a file",
    content,
    options,
    requester,
    created_time: Date.now(),
  };
  await page.route(/approval_list/, (route) =>
    route.fulfill({ json: { result: { data: { approvals: [approval] } } } }),
  );
  await page.goto("/connect");
  await expect(card.getByRole("figure", { name: "src/config.ts" })).toHaveText(
    "src/config.ts+1 −11host = 12−port = 802+port = 81",
  );
  await expectPresentable(page);
  await button(card, "Apply").click();
  await expect(card.getByRole("alert")).toContainText("no longer waiting");
});

/** A click that was on its way when the next request took the place of the last. */
function clickWhenItAppears(tray: Locator, title: string, label: string) {
  return tray.evaluate(
    (element, wanted) => {
      const observer = new MutationObserver(() => {
        const buttons = element.querySelectorAll(`article[aria-label*="${wanted.title}"] button`);
        const target = [...buttons].find(({ textContent }) => textContent === wanted.label);
        if (!target) return;
        observer.disconnect();
        target.click();
        element.toggleAttribute("data-clicked");
      });
      observer.observe(element, { childList: true, subtree: true });
    },
    { title, label },
  );
}

/** A click in the very frame that a resize of the window puts the button somewhere else. */
function clickWhenItMoves(target: Locator) {
  return target.evaluate((element) => {
    const click = () => {
      element.click();
      element.toggleAttribute("data-clicked");
    };
    addEventListener("resize", () => requestAnimationFrame(click), { once: true });
  });
}

test("a viewer is offered and refused nothing, and an open tab follows their role", async ({
  page,
  context,
  porthole,
}) => {
  const watcher = await addPerson(porthole, "watcher", "viewer");
  const { user_id } = watcher;
  const id = await porthole.launch("stty -echo; echo ready; cat", ON_TERMINAL);
  await context.clearCookies();
  await page.goto(`/login?token=${watcher.token}&next=${encodeURIComponent(`/processes?id=${id}`)}`);
  await expectLines(page, ["ready"]);
  const controls = page.getByRole("button", { name: /^(Launch|New terminal|Stop|Kill|Restart)$/ });
  await expect(controls).toHaveCount(0);
  await page.keyboard.press("t");
  await page.keyboard.press("Control+k");
  await expect(page.getByRole("option", { name: "Download output" })).toBeVisible();
  await expect(
    page.getByRole("dialog").getByRole("option", { name: /^(Launch|New terminal|Stop$|Kill|Restart)/ }),
  ).toHaveCount(0);
  await page.keyboard.press("Escape");
  await page.locator(".xterm").click();
  await page.keyboard.type("ignored\n");

  await porthole.call("user_update", { user_id, role: "admin" });
  await expect(page.getByRole("link", { name: "watcher · admin" })).toBeVisible();
  await expect(controls).toHaveCount(5);
  await expect(screen(page)).toContainText("ready");
  await page.locator(".xterm").click();
  await page.keyboard.type("typed\n");
  await expectLines(page, ["ready", "typed"]);

  await visit(page, "Settings");
  await tab(page, "Audit").click();
  await expect(rows(page, "Audit trail").first()).toBeVisible();
  await porthole.call("user_update", { user_id, role: "viewer" });
  await expect(page.getByRole("tab")).toHaveText(["Account", "Alerts", "Tokens"]);
  await visit(page, "Explorer");
  await expect(page.getByRole("treeitem").first()).toBeVisible();
  await expect(button(page, "Refresh")).toBeHidden();
  await page.keyboard.press("r");
  await visit(page, "Tools");
  await expect(page.getByText("No tool is open")).toBeVisible();
  await visit(page, "Hosts");
  await expect(page.getByRole("table", { name: "Top processes" })).toBeVisible();
  await visit(page, "Connect");
  await expect(rows(page, "Tokens")).toHaveCount(1);
  expect((await porthole.call("audit_list", { user: "watcher", outcome: "refused" })).entries).toEqual([]);

  await porthole.call("user_remove", { user_id });
  await expect(page.getByText("Your sign-in has ended.")).toBeVisible();
});

test("an admin who is made a viewer while looking at People is refused nothing", async ({
  page,
  context,
  porthole,
}) => {
  const { user_id, token } = await addPerson(porthole, "deputy", "admin");
  await context.clearCookies();
  await page.goto(`/login?token=${token}&next=${encodeURIComponent("/settings?section=people")}`);
  await expect(page.getByRole("tabpanel").getByText("deputy").first()).toBeVisible();
  await expect(page.getByText("Connected")).toBeVisible();
  await porthole.call("user_update", { user_id, role: "viewer" });
  await expect(page.getByRole("tab")).toHaveText(["Account", "Alerts", "Tokens"]);
  expect((await porthole.call("audit_list", { user: "deputy", outcome: "refused" })).entries).toEqual([]);
});

test("a diff numbers its lines, and nothing invisible stays so", () => {
  const lines = Array.from({ length: 20 }, (_, index) => `${index + 1}\n`).join("");
  const changed = diffRows(lines, `0\n${lines.trimEnd()}`).filter(({ kind }) => kind !== "same");
  expect(changed).toEqual([
    { kind: "added", text: "0", line: 1 },
    { kind: "note", text: "⋯" },
    { kind: "removed", text: "20", line: 20 },
    { kind: "added", text: "20", line: 21 },
    { kind: "note", text: "No newline at the end of the file" },
  ]);
  expect(diffRows("", "new\n")).toEqual([{ kind: "added", text: "new", line: 1 }]);
  expect(diffRows("old\n", "")).toEqual([{ kind: "removed", text: "old", line: 1 }]);
  expect(reveal("a\tb\r\nc\rd\x1b\u200b")).toBe("a\tb\r\nc‹U+000D›d‹U+001B›‹U+200B›");
});

test("Settings gives the proxy and TLS set-up of the docs", () => {
  const { proxy, tls } = remoteRecipes("http://127.0.0.1:7680", "devbox");
  const docs = readFileSync(join(ROOT, "docs", "remote.md"), "utf8");
  for (const step of proxy.steps.slice(1)) expect(docs).toContain(step.text);
  expect(docs).toContain(tls.steps[0].text);
});
