import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { runInNewContext } from "node:vm";
import type { Page } from "@playwright/test";
import { expectPresentable } from "../support/appearance";
import { button, expect, openRun, selectedId, signIn, test } from "../support/browser";
import { Fleet } from "../support/fleet";
import { PushDevice } from "../support/push";
import { startReceiver } from "../support/receiver";
import { untilFile } from "../support/stacks";
import { addAgent, addPerson } from "../support/team";

const bell = (page: Page) => page.getByRole("button", { name: /^Alerts/ });
const recent = (page: Page) => page.getByRole("list", { name: "Recent alerts" });

/** A headless browser shows no notifications, so this stands in for the desktop. */
function standInForNotifications() {
  window.shown = [];
  window.Notification = class extends EventTarget {
    static permission = "granted";
    static requestPermission = async () => "granted";
    constructor(title) {
      super();
      window.shown.push(Object.assign(this, { title }));
    }
  };
}

test("the bell lists alerts, and a tab that asks is notified of new ones", async ({ page, porthole }) => {
  await page.addInitScript(standInForNotifications);
  const shown = () => page.evaluate(() => window.shown.map(({ title }) => title));
  const build = await porthole.launch(untilFile("go"), { name: "build" });
  await openRun(page, build);
  const { process_id: unheard } = await porthole.run("exit 1", { name: "unheard" });
  await expect(bell(page)).toHaveAccessibleName(/^Alerts, \d+ new$/);

  await button(page, "Tell me when this run ends").click();
  await expect(button(page, "Do not tell me when this run ends")).toBeVisible();
  await page.setViewportSize({ width: 390, height: 780 });
  await bell(page).click();
  const crash = recent(page).getByRole("link", { name: /^unheard crashed with exit code 1/ });
  await expect(crash).toBeVisible();
  await page.getByRole("switch", { name: "Notify me while a tab is open" }).click();
  await expectPresentable(page);
  await crash.click();
  await expect.poll(() => selectedId(page)).toBe(unheard);
  await expect(bell(page)).toHaveAccessibleName("Alerts");

  writeFileSync(join(porthole.project, "go"), "");
  await expect.poll(shown).toEqual(["build has finished"]);
  await page.evaluate(() => window.shown[0].dispatchEvent(new Event("click")));
  await expect.poll(() => selectedId(page)).toBe(build);
});

test("an admin adds, tests, edits and removes a webhook, and sees it fail", async ({ page, porthole }) => {
  await using receiver = await startReceiver();
  await page.goto("/settings?section=alerts");
  await button(page, "Add a webhook").click();
  const dialog = page.getByRole("dialog");
  await dialog.getByLabel("URL").fill(`${receiver.url}/s3cret`);
  await dialog.getByLabel("A disk nearly full").uncheck();
  await expectPresentable(page);
  await button(dialog, "Save").click();

  const row = page.getByRole("list", { name: "Webhooks" }).getByRole("listitem");
  await button(row, "Send test").click();
  await expect(row).toContainText("Sent");
  expect(receiver.alerts).toMatchObject([{ type: "test" }]);
  receiver.status = 503;
  await porthole.run("exit 1");
  await expect(row).toContainText("1 alert waiting");
  await expect(row.getByRole("alert")).toHaveText("It answered with status 503.");
  await expect(page.locator("body")).not.toContainText("s3cret");
  await page.setViewportSize({ width: 390, height: 780 });
  await expectPresentable(page);

  await row.getByRole("button", { name: /^Edit/ }).click();
  await expect(dialog.getByLabel("A disk nearly full")).not.toBeChecked();
  await dialog.getByLabel("Format").selectOption("Discord");
  await button(dialog, "Save").click();
  await expect(row).toContainText("Discord");
  expect(porthole.read("config.yaml")).toMatch(/s3cret\n +format: discord\n/);
  await row.getByRole("button", { name: /^Remove/ }).click();
  await button(dialog, "Remove webhook").click();
  await expect(page.getByText("No webhooks yet")).toBeVisible();
});

test("a viewer adds a device, whose service worker shows a push and opens its link", async ({
  page,
  context,
  porthole,
}) => {
  await using service = await startReceiver();
  writeFileSync(
    join(porthole.home, "config.yaml"),
    JSON.stringify({ alerts: { push_services: [service.url] } }),
  );
  await porthole.stop();
  await porthole.start();
  const phone = new PushDevice(service);
  await signIn(context, (await addPerson(porthole, "viewer", "viewer")).token);
  await page.addInitScript(standInForNotifications);
  // The real one would call the browser maker's service.
  await page.addInitScript((json) => {
    let subscription = null;
    PushManager.prototype.getSubscription = async () => subscription;
    PushManager.prototype.subscribe = async () => (subscription = { toJSON: () => json });
  }, phone.subscription);

  await page.goto("/settings?section=alerts");
  await button(page, "Add this device").click();
  await page.getByLabel("A disk nearly full").uncheck();
  await button(page, "Save").click();
  await expect(page.getByRole("list", { name: "Your devices" })).toContainText("This device");
  await expect(page.getByRole("heading", { name: "Webhooks" })).toBeHidden();
  const { process_id } = await porthole.run("exit 1", { name: "api" });
  const message = await phone.message("api");

  // The script that the browser has installed, run where a push and a click can be made.
  const script = await page.evaluate(async () => (await navigator.serviceWorker.ready).active.scriptURL);
  const [listeners, shown, opened] = [{}, [], []];
  const work: Promise<unknown>[] = [];
  const self = {
    location: new URL(script),
    addEventListener: (type, listener) => (listeners[type] = listener),
    registration: { showNotification: (title, options) => shown.push({ title, ...options, close() {} }) },
    clients: { matchAll: async () => [], openWindow: (url) => opened.push(url) },
  };
  runInNewContext(await (await fetch(script)).text(), { self, URL });
  const waitUntil = (promise) => work.push(promise);
  listeners.push({ data: { json: () => message }, waitUntil });
  listeners.notificationclick({ notification: shown[0], waitUntil });
  await Promise.all(work);
  expect([shown[0].title, opened]).toEqual([message.title, [`${porthole.url}/processes?id=${process_id}`]]);
});

test("the dashboard can be installed, with files that need no sign-in", async ({ page, porthole }) => {
  await page.goto("/processes");
  const path = await page.locator("link[rel=manifest]").getAttribute("href");
  const { icons, display } = await (await fetch(porthole.url + path)).json();
  expect([display, icons.map(({ sizes }) => sizes)]).toEqual([
    "standalone",
    expect.arrayContaining(["192x192", "512x512"]),
  ]);
  for (const { src, sizes } of icons) {
    const png = Buffer.from(await (await fetch(porthole.url + src)).arrayBuffer());
    expect(`${png.readUInt32BE(16)}x${png.readUInt32BE(20)}`).toBe(sizes);
  }
});

test("on a hub, a box's requests and alerts show on the pages of every host", async ({ browser }) => {
  await using fleet = await new Fleet().start();
  const alpha = await fleet.addBox("alpha");
  await fleet.addBox("beta");
  await using context = await browser.newContext({ baseURL: fleet.hub.url });
  await signIn(context, fleet.hub.token);
  const page = await context.newPage();
  const card = page.getByRole("region", { name: "Approvals" }).getByRole("article");
  const ask = async (server: typeof alpha, name: string) => {
    const { process_id } = await (
      await addPerson(server, name, "operator")
    ).call("launch_process", { command: "sleep 300", name });
    const status = (await addAgent(server, "bot")).statusOf("kill_process", { process_id });
    await expect(card).toContainText(`bot wants to stop ${name}`);
    return { status };
  };

  await page.goto("/stacks");
  await expect(page.getByText("Connected", { exact: true })).toBeVisible();
  const first = await ask(alpha, "api");
  await expect(card).toContainText("On alpha");
  await expect(card.getByRole("link", { name: "Open the run" })).toHaveAttribute("href", /host=alpha/);
  await button(card, "Allow once").click();
  expect(await first.status).toBe(200);
  await expect(card).toBeHidden();

  await page.goto("/processes?host=beta");
  for (const [server, name] of [
    [alpha, "web"],
    [fleet.hub, "own"],
  ] as const) {
    const { status } = await ask(server, name);
    await button(card, "Reject").click();
    expect(await status).toBe(403);
    await expect(card).toBeHidden();
  }

  const { process_id } = await alpha.run("exit 1", { name: "worker" });
  await bell(page).click();
  await recent(page)
    .getByRole("link", { name: /^alpha: worker crashed/ })
    .click();
  await expect(page).toHaveURL(`/processes?id=${process_id}&host=alpha`);
});
