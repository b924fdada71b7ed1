import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll } from "vitest";
import { expectPresentable } from "../support/appearance";
import { button, expect, ON_TERMINAL, runRows, screen, testOnSharedServer } from "../support/browser";
import { Fleet, on } from "../support/fleet";
import type { Porthole } from "../support/porthole";

const fleet = new Fleet();
let ada: Porthole, bob: Porthole, cy: Porthole;

beforeAll(async () => {
  await fleet.start();
  [ada, bob, cy] = [await fleet.addBox("ada"), await fleet.addBox("bob"), await fleet.addBox("cy")];
});
afterAll(() => fleet[Symbol.asyncDispose]());

// oxlint-disable-next-line no-empty-pattern -- Vitest reads a fixture's needs from the pattern.
const test = testOnSharedServer.extend({ porthole: [({}, use) => use(fleet.hub), { scope: "file" }] });

test("a person picks a box, and types into a terminal on it across a restart of NATS", async ({ page }) => {
  await page.goto("/processes");
  await button(page, "Host: hub").click();
  await page.getByPlaceholder("Find a host").fill("bo");
  await expectPresentable(page);
  await page.keyboard.press("Enter");
  await expect(button(page, "Host: bob")).toBeVisible();

  await button(page, "New terminal").first().click();
  await expect(screen(page)).toContainText(/[$#]/);
  await page.keyboard.type("pwd\n");
  await expect(screen(page)).toContainText(bob.project);
  await expect(page).toHaveURL(/host=bob/);
  await expect(page).toHaveURL(/[?&]id=/);

  await fleet.killNats();
  await page.keyboard.type("touch typed-in-the-dark\n");
  await fleet.startNats();
  await expect.poll(async () => (await fleet.hub.tryCall("whoami", {}, on("bob"))).status).toBe(200);
  await expect(async () => {
    await page.keyboard.type("echo $((6 * 7))x\n");
    await expect(screen(page)).toContainText("42x", { timeout: 2000 });
  }).toPass();
  await expect(screen(page)).not.toContainText("dark");
  await page.reload();
  await expect(screen(page)).toContainText("42x");
});

test("every view stays on the chosen box, and asks the hub only for hosts, accounts, alerts and approvals", async ({
  page,
}) => {
  const askedOfHub = new Set<string>();
  const failed: string[] = [];
  page.on("response", (response) => {
    const { pathname, searchParams } = new URL(response.url());
    if (!pathname.startsWith("/trpc/")) return;
    if (!searchParams.has("host")) askedOfHub.add(pathname.slice("/trpc/".length));
    if (!response.ok()) failed.push(response.url());
  });
  await page.goto("/processes?host=ada");
  const links = page.getByRole("navigation", { name: "Views" }).getByRole("link");
  await expect(links.first()).toBeVisible();
  for (const link of await links.all()) {
    await link.click();
    await expect(link).toHaveAttribute("aria-current", "page");
    await expect(page.getByRole("main").getByRole("heading").first()).toBeAttached();
    await expect(page).toHaveURL(/host=ada/);
    await expect(page.locator("main a[href^='/']:not([href*='host='])")).toHaveCount(0);
  }
  await page.getByRole("tab", { name: "People" }).click();
  await expect(page.getByRole("list", { name: "People" }).getByRole("listitem")).toHaveCount(1);
  await expect
    .poll(() => [...askedOfHub].toSorted())
    .toEqual([
      "account_get",
      "alert_list",
      "approval_list",
      "host_list",
      "host_list_approvals",
      "token_list",
      "user_list",
      "whoami",
    ]);
  expect(failed).toEqual([]);
});

test("Hosts shows every box, leads to a failing service, and lists all processes live", async ({ page }) => {
  await page.goto("/hosts");
  const hosts = page.getByRole("listbox", { name: "Hosts" }).getByRole("option");
  await expect(hosts).toHaveCount(4);
  writeFileSync(join(ada.project, "Procfile"), "worker: exit 3\n");
  await ada.call("stack_up", { file: "Procfile" });
  await expect(hosts.first()).toContainText(
    /^adaOnlinePorthole \d.*1 failing: workerCPU \d+%Memory \d+%Disk \d+%$/,
  );
  await expectPresentable(page);
  await hosts.first().click();
  await page.getByRole("list", { name: "Failing services" }).getByRole("link", { name: "worker" }).click();
  await expect(page).toHaveURL(/\/stacks\?.*service=worker.*host=ada/);

  await page.goto("/hosts?show=processes&q=shop");
  await expect(page.getByText("No running process matches")).toBeVisible();
  for (const box of [ada, cy]) await box.launch("sleep 600", { name: "shop" });
  const runs = page.getByRole("listbox", { name: "Processes of all hosts" }).getByRole("option");
  await expect(runs).toContainText(["cyshop", "adashop"]);
  await expectPresentable(page);
  await runs.first().click();
  await expect(button(page, "Host: cy")).toBeVisible();
  await expect(runRows(page)).toContainText(["shop"]);
});

test("a share link for a box's run opens through the hub with no account, until it is revoked", async ({
  browser,
}) => {
  const process_id = await bob.launch("cat", ON_TERMINAL);
  const { url, share_id } = await fleet.hub.call("share_create", { process_ids: [process_id] }, on("bob"));
  await using stranger = await browser.newContext();
  const page = await stranger.newPage();
  await page.goto(url);
  await bob.call("write_process_input", { process_id, input_data: "live from bob\n" });
  await expect(screen(page)).toContainText("live from bob");
  await fleet.hub.call("share_revoke", { share_id }, on("bob"));
  await expect(page.getByRole("heading", { name: /link has ended/i })).toBeVisible();
});

test("a box that is offline says so, and its page opens when it is back", async ({ page }) => {
  await cy.launch("sleep 600", { name: "survivor" });
  await page.goto("/hosts");
  await cy.stop();
  await expect(page.getByRole("option", { name: /^cy/ })).toContainText("Offline, seen just now");
  await page.goto("/processes?host=cy");
  await expect(page.getByRole("heading", { name: "cy is offline" })).toBeVisible();
  await expectPresentable(page);
  await cy.start();
  await expect(runRows(page).first()).toContainText("survivor");
});

test("the status bar says that a box is away, while its connection still waits for it", async ({ page }) => {
  await page.goto("/processes?host=cy");
  const bar = page.getByRole("contentinfo");
  await expect(bar).toContainText(/Connected.*CPU/);
  cy.server.kill("SIGSTOP");
  try {
    await expect(bar).toContainText("Box offline");
    await expect(bar).not.toContainText(/Connected|CPU/);
  } finally {
    cy.server.kill("SIGCONT");
  }
  await expect(bar).toContainText("Connected");
});

test("a guest whose box is offline gets a page, which opens the link when the box is back", async ({
  browser,
}) => {
  const process_id = await cy.launch("echo for the guest; cat", ON_TERMINAL);
  const { url, share_id } = await fleet.hub.call("share_create", { process_ids: [process_id] }, on("cy"));
  await cy.stop();
  await using stranger = await browser.newContext();
  const page = await stranger.newPage();
  await page.goto(url);
  await expect(page.getByRole("heading", { name: "This cannot be reached just now" })).toBeVisible();
  await expect(page.getByRole("main")).toContainText("The box of this link cannot be reached.");
  await cy.start();
  await expect(screen(page)).toContainText("for the guest");
  await fleet.hub.call("share_revoke", { share_id }, on("cy"));
});

test("the hub's Share links page has every box's links, and revokes them there", async ({ page }) => {
  const share = async (box: Porthole, name: string, host = "") =>
    fleet.hub.call("share_create", { process_ids: [await box.launch("sleep 600", { name })] }, on(host));
  await share(fleet.hub, "at-hub");
  await share(ada, "at-ada", "ada");
  await page.goto("/settings?section=shares");
  const links = page.getByRole("list", { name: "Share links" }).getByRole("listitem");
  await expect(links).toContainText(["at-adaOn ada", "at-hubMade by"]);
  await expect(links.first().getByRole("link")).toHaveAttribute("href", /host=ada/);
  await share(bob, "at-bob", "bob");
  await expect(links).toContainText(["at-bobOn bob", "at-ada", "at-hub"]);

  await button(page, "Revoke at-ada").click();
  await button(page, "Revoke link").click();
  await expect(links).toHaveCount(2);
  expect((await ada.call("share_list")).shares).toEqual([]);

  await cy.stop();
  await expect(page.getByText("No answer from cy")).toBeVisible();
  await expectPresentable(page);
  await cy.start();
  await page.goto("/settings?section=shares&host=bob");
  await expect(links).toHaveCount(1);
});

test.for(["admin", "operator", "viewer"])(
  "looking at every page of a box that caps the hub at %s is refused nothing",
  async (role, { page }) => {
    const box = await fleet.addBox(role, { args: ["--hub-role", role] });
    await box.launch("sleep 600", ON_TERMINAL);
    await Promise.all([page.waitForResponse(/host_list_shares/), page.goto("/settings?section=shares")]);
    await page.goto(`/processes?host=${role}`);
    await runRows(page).first().click();
    await expect(screen(page)).toBeVisible();
    for (const link of await page.getByRole("navigation", { name: "Views" }).getByRole("link").all()) {
      await link.click();
      await expect(link).toHaveAttribute("aria-current", "page");
      await expect(page.getByRole("main").getByRole("heading").first()).toBeAttached();
    }
    for (const tab of await page.getByRole("tab").all()) {
      await tab.click();
      await expect(page.getByRole("tabpanel").getByRole("heading").first()).toBeVisible();
      await expect(page.getByText(/^Loading /)).toHaveCount(0);
    }
    expect((await box.call("audit_list", { outcome: "refused" })).entries).toEqual([]);
  },
);
