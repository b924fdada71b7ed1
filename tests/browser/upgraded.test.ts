import {
  cpSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Page } from "@playwright/test";
import { button, expect, expectLines, ON_TERMINAL, openRun, signIn, test as base } from "../support/browser";
import { ROOT, startPorthole } from "../support/porthole";

/** The server runs from a copy of the package, whose dashboard `upgrade` replaces with one of other file names. */
const test = base.extend({
  // oxlint-disable-next-line no-empty-pattern -- Vitest reads a fixture's needs from this pattern.
  porthole: async ({}, use) => {
    const copy = mkdtempSync(join(tmpdir(), "porthole-test-"));
    for (const name of ["bin", "dist", "prisma", "package.json"])
      cpSync(join(ROOT, name), join(copy, name), { recursive: true });
    symlinkSync(join(ROOT, "node_modules"), join(copy, "node_modules"));
    {
      await using porthole = await startPorthole({ cli: join(copy, "bin", "porthole.js") });
      await use(Object.assign(porthole, { upgrade: () => renameAssets(join(copy, "dist", "web")) }));
    }
    rmSync(copy, { recursive: true });
  },
  // The files that are gone would fail the usual page's check for errors.
  page: async ({ browser, porthole }, use) => {
    await using context = await browser.newContext({ baseURL: porthole.url });
    await signIn(context, porthole.token);
    await use(await context.newPage());
  },
});

function renameAssets(web: string) {
  renameSync(join(web, "_next/static/chunks"), join(web, "_next/static/chunkz"));
  for (const file of readdirSync(web, { recursive: true }).map((name) => join(web, name))) {
    if (/\.(br|gz)$/.test(file)) rmSync(file);
    if (/\.(html|js|txt)$/.test(file))
      writeFileSync(file, readFileSync(file, "utf8").replaceAll("static/chunks/", "static/chunkz/"));
  }
}

const expectNewBuild = (page: Page) => expect(page.locator("script[src*=chunks]")).toHaveCount(0);

/** Resolves when the page has learnt of the new build. */
async function upgradeUnder(page: Page, porthole) {
  await porthole.stop();
  porthole.upgrade();
  const { pathname } = new URL(page.url());
  const checked = page.waitForResponse((response) => new URL(response.url()).pathname === pathname);
  await porthole.start();
  await (await checked).finished();
}

test("an open tab loads the new dashboard when the server is back, and only then", async ({
  page,
  porthole,
}) => {
  const id = await porthole.launch("echo before; cat", ON_TERMINAL);
  await openRun(page, id);
  await expect(page.getByText("Connected")).toBeVisible();
  let loads = 0;
  page.on("load", () => (loads += 1));
  const restart = async (meanwhile = () => {}) => {
    await porthole.stop();
    await expect(page.getByText("Reconnecting to Porthole.")).toBeVisible();
    meanwhile();
    const checked = page.waitForResponse((response) => new URL(response.url()).pathname === "/processes");
    await porthole.start();
    await checked;
    await expect(page.getByText("Connected")).toBeVisible();
  };

  await restart();
  await restart(porthole.upgrade);
  await expectNewBuild(page);
  await expectLines(page, ["before"]);
  expect(loads).toBe(1);
});

test("it waits while a dialog holds what someone has typed", async ({ page, porthole }) => {
  await page.goto("/processes");
  await expect(page.getByRole("region", { name: "Overview" })).toBeVisible();
  await button(page, "Launch").first().click();
  await page.getByRole("dialog").getByRole("textbox").first().fill("echo kept");
  await upgradeUnder(page, porthole);
  await button(page.getByRole("dialog"), "Launch").click();
  await expectNewBuild(page);
  await expectLines(page, ["kept"]);
});

test("a view whose code a rebuild has removed opens in the new dashboard", async ({ page, porthole }) => {
  await page.goto("/processes");
  await expect(page.getByRole("region", { name: "Overview" })).toBeVisible();
  porthole.upgrade();
  await page.getByRole("navigation").getByRole("link", { name: "Tools" }).click();
  await expectNewBuild(page);
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Tools");
});

test("it waits for a field that has lost the focus, and for a token that is shown only once", async ({
  page,
  porthole,
}) => {
  await page.goto("/connect");
  await page.getByLabel("Agent name").fill("typed before");
  await page.getByRole("heading", { level: 1 }).click();
  await upgradeUnder(page, porthole);
  await button(page, "Create token").click();
  await expect(page.getByRole("list", { name: "Tokens" })).toContainText("typed before");

  await page.getByLabel("Agent name").clear();
  const asked: string[] = [];
  page.on("request", (request) => request.url().endsWith("/connect") && asked.push(request.url()));
  // The page looks again each second, and this comes after its next look.
  await page.evaluate(() => new Promise((looked) => setTimeout(looked, 1100)));
  expect(asked).toEqual([]);

  await button(page, "Revoke typed before").click();
  await button(page.getByRole("dialog"), "Revoke token").click();
  await expectNewBuild(page);
});

test("it does not wait for a search that the address holds", async ({ page, porthole }) => {
  await page.goto("/search");
  await page.getByLabel("Text to find").fill("needle");
  await page.keyboard.press("Enter");
  await expect(page).toHaveURL(/needle/);
  await upgradeUnder(page, porthole);
  await expectNewBuild(page);
  await expect(page.getByLabel("Text to find")).toHaveValue("needle");
});
