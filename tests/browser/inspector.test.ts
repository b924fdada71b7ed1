import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import type { Page } from "@playwright/test";
import { sharedSite } from "../inspector/support";
import { expectAccessible, expectPresentable } from "../support/appearance";
import { button, expect, expectClipboard, testOnSharedServer as test } from "../support/browser";
import type { Porthole } from "../support/porthole";
import { freePort } from "../support/system";
import { addPerson } from "../support/team";

const SHOP = `<!doctype html><title>Shop</title><body style="margin:0;height:2000px">
  <main><h1>Shop &lt;b&gt;</h1><div><div><button id="buy" onclick="console.error('Out of stock: ' + note.value)"
    style="position:absolute;left:200px;top:200px;width:240px;height:80px"><span>Buy now</span></button></div></div>
  <input id="note" aria-label="Note" style="position:absolute;left:600px;top:200px;width:200px;height:80px"></main>`;

function launchShop(porthole: Porthole) {
  writeFileSync(join(porthole.project, "shop.html"), SHOP);
  const serve = `require("http").createServer((_, response) => response.end(fs.readFileSync("shop.html")))`;
  return porthole.launch(`node -e '${serve}.listen(0, "127.0.0.1", () => console.log("up"))'`, {
    name: "shop",
    wait_for_pattern: "up",
  });
}

const at = (left: number, top: number) =>
  `style="position:absolute;left:${left}px;top:${top}px;width:200px;height:60px"`;
const rows = (count: number) =>
  Array.from(
    { length: count },
    (_, n) => `<tr>${"<td>x</td>".repeat(6)}<td><button>Edit ${n}</button></td></tr>`,
  ).join("");

const site = sharedSite({
  "/table": `<style>button { width: 200px; height: 60px } td:last-child { position: relative; left: 300px }</style>
    <table>${rows(800)}</table>`,
  "/wide": `<style>button { width: 200px; height: 60px; margin-left: 400px }</style>
    <table>${rows(800)
      .replaceAll("<td>x</td>", "")
      .replace("</tr>", `</tr>${"<tr><td>x</td></tr>".repeat(6000)}`)}</table>`,
  "/framed": `<iframe src="/table" style="position:fixed;inset:0;width:100%;height:100%;border:0"></iframe>`,
  "/asking": `<button ${at(0, 0)} onclick="console.log('confirm', confirm('Delete it?'))">Delete</button>
    <button ${at(0, 100)} onclick="setTimeout(() => { alert('First'); console.log('name', prompt('Name?', 'Ada')) }, 700)">Later</button>
    <a ${at(0, 200)} href="/long" onclick="onbeforeunload = (event) => event.preventDefault()">Away</a>`,
  "/choosing": `<select ${at(0, 0)} onchange="console.log('size', value)"><option>Small<option disabled>Medium<option>Large</select>
    <p ${at(0, 100)} onclick="console.log('click', event.detail)" ondblclick="console.log('double')">Open</p>
    <iframe style="position:absolute;left:400px;top:0;border:0" srcdoc="<select style='width:200px;height:60px'
      onchange='console.log(value)'><option>Tea<option>Coffee</select>"></iframe>
    <script>addEventListener("keydown", ({ key }) => console.log("key", key))</script>`,
  "/long": `<body style="margin:0;height:3000px"><p>GET /api/users</p><p>// TODO: ./src/main.ts</p>
    <button ${at(0, 2000)}>Far</button>
    <div style="height:100px;overflow:auto"><div style="height:9000px"></div><button style="width:90px;height:40px">Deep</button></div>`,
});

const picture = (page: Page) => page.getByRole("application");
const region = (page: Page, name: string) => page.getByRole("region", { name, exact: true });

/** Where a point of the inspected page is on the screen. */
async function onScreen(page: Page, x: number, y: number): Promise<[number, number]> {
  const box = await picture(page).boundingBox();
  return [box.x + (x * box.width) / 1280, box.y + (y * box.height) / 800];
}

/** Opens a page of the site, which is closed when the result is disposed of. */
async function inspect(page: Page, path: string) {
  await page.goto("/inspector");
  await page.getByRole("textbox", { name: "Address" }).fill(site.url + path);
  await page.keyboard.press("Enter");
  await expect(page.getByRole("treeitem").first()).toBeVisible({ timeout: 60_000 });
  return { [Symbol.asyncDispose]: () => button(page, "Close the page").click() };
}

const clickAt = async (page: Page, x: number, y: number) => page.mouse.click(...(await onScreen(page, x, y)));
const searchField = (page: Page) => page.getByRole("textbox", { name: "Search by name or XPath" });
const logged = (page: Page) => region(page, "Console").getByRole("listitem");

async function downloadedSize(page: Page, start: () => Promise<unknown>) {
  const [download] = await Promise.all([page.waitForEvent("download"), start()]);
  const png = readFileSync(await download.path());
  return [png.readUInt32BE(16), png.readUInt32BE(20)];
}

test(
  "a run's page is inspected from its header: pick, search, copy, crop, use",
  { timeout: 180_000 },
  async ({ page, porthole }) => {
    await page.goto(`/processes?id=${await launchShop(porthole)}`);
    await button(page, "Inspect").click();
    const tree = page.getByRole("tree");
    await expect(tree.getByRole("treeitem", { name: /h1 Shop <b>/ })).toBeVisible({ timeout: 60_000 });

    await page.mouse.move(...(await onScreen(page, 210, 210)));
    await expect(picture(page)).toContainText("Buy now240 × 80");
    await page.mouse.click(...(await onScreen(page, 210, 210)));
    await expect(tree.getByRole("treeitem", { selected: true })).toContainText("button#buy");
    await expect(region(page, "Properties")).toContainText("240 × 80 at 200, 200");
    await button(page, "Copy XPath").click();
    await expectClipboard(page, "//button[@id='buy']");
    expect(await downloadedSize(page, () => button(page, "Download its picture").click())).toEqual([240, 80]);
    await expect(page).toHaveURL(/node=/);
    await page.reload();
    await expect(tree.getByRole("treeitem", { selected: true })).toContainText("button#buy");
    await tree.getByText("Note", { exact: true }).hover();
    await expect(picture(page)).toContainText("Note208 × 86");

    await page.keyboard.press("/");
    await page.keyboard.type("//input[");
    await expect(region(page, "Components")).toContainText("is not XPath");
    await page.keyboard.type("@accessibleName='Note']");
    await expect(tree.getByRole("treeitem")).toHaveText([/input#note/]);
    await expect(picture(page).locator("[data-look=match]")).toHaveCount(1);
    await page.keyboard.press("Enter");
    await page.getByRole("textbox", { name: "Text to fill in" }).fill("two");
    await button(page, "Fill").click();
    await expect(region(page, "Values")).toContainText("texttwo");
    await page.getByRole("textbox", { name: "Search by name or XPath" }).fill("nothing like it");
    await expect(page.getByText("No component matches")).toBeVisible();
    await page.keyboard.press("Escape");

    await button(page, "Use the page").click();
    const before = await picture(page).locator("img").getAttribute("src");
    await page.mouse.click(...(await onScreen(page, 780, 240)));
    await page.keyboard.type(" cups!");
    await page.keyboard.press("Backspace");
    await page.mouse.click(...(await onScreen(page, 300, 240)));
    await expect(region(page, "Console").getByRole("listitem")).toHaveText([
      /^Out of stock: two cups\(page\)/,
    ]);
    await expect(picture(page).locator("img")).not.toHaveAttribute("src", before);
    await expectPresentable(page);

    await button(page, "Crop").click();
    await page.mouse.move(...(await onScreen(page, 100, 100)));
    await page.mouse.down();
    await page.mouse.move(...(await onScreen(page, 500, 300)), { steps: 2 });
    await page.mouse.up();
    await page.getByRole("spinbutton", { name: "height" }).fill("150");
    const [width, height] = await downloadedSize(page, () => button(page, "Download").click());
    expect([Math.round(width / 10), height]).toEqual([40, 150]);

    const address = page.url();
    await button(page, "Close the page").click();
    await expect(page.getByRole("list", { name: "Pages" }).getByRole("listitem")).toHaveText([
      /This dashboard/,
    ]);
    await page.goto(address);
    await expect(page.getByText("was detached")).toBeVisible();
  },
);

test("the first screen lists the ports, and says why an address did not open", async ({ page, porthole }) => {
  await launchShop(porthole);
  await page.goto("/inspector");
  await page.getByRole("textbox", { name: "Address" }).fill(String(await freePort()));
  await page.keyboard.press("Enter");
  await expect(page.getByRole("main").getByRole("alert")).toContainText("could not be loaded");
  await expectPresentable(page);

  await page.setViewportSize({ width: 390, height: 780 });
  await page.getByRole("button", { name: /^:\d+ shop/ }).click();
  await expect(picture(page)).toBeVisible();
  await page.mouse.click(...(await onScreen(page, 220, 220)));
  await button(page, "Properties").click();
  await expect(region(page, "Properties")).toContainText("#buy");
});

test("a viewer is told who the Inspector is for, and has no Inspect button", async ({ page, porthole }) => {
  const processId = await launchShop(porthole);
  const { token } = await addPerson(porthole, "a viewer", "viewer");
  await page.goto(`/login?token=${token}&next=/inspector?page=porthole`);
  await expect(page.getByText("The Inspector is for operators")).toBeVisible();
  await page.goto(`/processes?id=${processId}`);
  await expect(page.getByTitle(/^Listening on/)).toBeVisible();
  await expect(button(page, "Inspect")).toHaveCount(0);
});

test.for(["/table", "/wide", "/framed"])(
  "what lies beyond the cut of a large tree is picked, found and opened: %s",
  { timeout: 180_000 },
  async (path, { page }) => {
    await using _ = await inspect(page, path);
    const selectedRow = page.getByRole("treeitem", { selected: true });
    await clickAt(page, 480, 40);
    await expect(selectedRow).toContainText("button Edit 0");

    await searchField(page).fill("//button[@text='Edit 799']");
    await page.getByRole("treeitem", { name: /Edit 799/ }).click();
    await searchField(page).clear();
    await page.waitForURL((url) => !url.searchParams.has("q"));
    // Rows above the selection come last, and must not push it out of sight.
    await page.route(/ui_get_tree.*root_selector/, async (route) => {
      const response = await route.fetch();
      if (!(await response.text()).includes("Edit 79")) await setTimeout(1000);
      await route.fulfill({ response });
    });
    await page.reload();
    await expect(region(page, "Properties").getByRole("heading", { level: 2 })).toContainText("Edit 799");
    await expect(selectedRow).toContainText("button Edit 799");
    await page.unrouteAll({ behavior: "wait" });
    await expect(selectedRow).toBeInViewport();

    // Of more siblings than a tree holds, only those that are asked for have rows.
    if (path !== "/wide") {
      await page.getByRole("treeitem", { name: /^tr .*Edit 798/ }).click();
      await page.keyboard.press("ArrowRight");
      await expect(page.getByRole("treeitem", { name: /^td Edit 798/ })).toBeVisible();
    }

    await searchField(page).fill("//button[@text='Edit 700']");
    await page.getByRole("treeitem", { name: /^button Edit 700/ }).click();
    await button(page, "Reload").click();
    await expect(page.getByText("That component is not on the page now")).toBeVisible();
  },
);

test("a page's dialogs wait for an answer, whenever they open", { timeout: 120_000 }, async ({ page }) => {
  await using _ = await inspect(page, "/asking");
  const dialog = page.getByRole("dialog");
  await button(page, "Use the page").click();
  await clickAt(page, 100, 30);
  await expect(dialog).toContainText("Delete it?");
  await expectAccessible(page);
  await button(dialog, "Cancel").click();
  await expect(logged(page).last()).toContainText("confirm false");

  // The focus is back on the picture, and in the page on its button.
  await expect(picture(page)).toBeFocused();
  await page.keyboard.press("Enter");
  await expect(dialog).toContainText("Delete it?");
  await page.reload();
  await button(dialog, "OK").click();
  await expect(logged(page).last()).toContainText("confirm true");
  await expect(dialog).toBeHidden();

  await button(page, "Use the page").click();
  await clickAt(page, 100, 130);
  await expect(dialog).toContainText("First");
  await expect(button(dialog, "OK")).toBeFocused();
  await page.keyboard.press("Enter");
  await expect(dialog.getByRole("textbox")).toHaveValue("Ada");
  await expect(dialog.getByRole("textbox")).toBeFocused();
  await page.keyboard.type("Grace\n");
  await expect(logged(page).last()).toContainText("name Grace");
  await expect(dialog).toBeHidden();

  const address = page.getByRole("textbox", { name: "The page's address" });
  await clickAt(page, 100, 230);
  await button(dialog, "Stay").click();
  await expect(dialog).toBeHidden();
  await expect(address).toHaveValue(/asking$/);
  await address.fill("/choosing");
  await address.press("Enter");
  await button(dialog, "Leave").click();
  await expect(page.getByRole("treeitem", { name: /^select/ }).first()).toBeVisible();
  await expect(page.locator("[data-sonner-toast]")).toHaveCount(0);
});

test("a select opens and a double-click is one", { timeout: 120_000 }, async ({ page }) => {
  await using _ = await inspect(page, "/choosing");
  const options = page.getByRole("menuitemradio");
  await button(page, "Use the page").click();
  await clickAt(page, 100, 30);
  await expect(options).toHaveText(["Small", "Medium", "Large"]);
  await expect(options.nth(1)).toBeDisabled();
  await expectAccessible(page);
  await page.keyboard.press("Escape");
  await expect(picture(page)).toBeFocused();
  await page.keyboard.press("Space");
  await options.last().click();

  await clickAt(page, 500, 30);
  await options.getByText("Coffee").click();
  await page.mouse.dblclick(...(await onScreen(page, 100, 140)));
  await expect(logged(page)).toHaveText([
    /^key/,
    /^size Large/,
    /^Coffee/,
    /^click 1/,
    /^click 2/,
    /^double/,
  ]);
});

test(
  "a path is searched as text, and a crop reaches below the fold",
  { timeout: 120_000 },
  async ({ page }) => {
    await using _ = await inspect(page, "/long");
    for (const [search, row] of [
      ["/api/users", /GET \/api/],
      ["// TODO", /TODO/],
      ["/html/body/button", /Far/],
      ["./src/main.ts", /TODO/],
    ] as const) {
      await searchField(page).fill(search);
      await expect(page.getByRole("treeitem")).toHaveText([row]);
    }
    await searchField(page).fill("/api/orders?page=2");
    await expect(page.getByText("No component matches")).toBeVisible();

    const download = () => downloadedSize(page, () => button(page, "Download").click());
    await button(page, "Crop").click();
    await page.getByRole("spinbutton", { name: "y", exact: true }).fill("2000");
    expect(await download()).toEqual([1280, 800]);
    await page.getByRole("spinbutton", { name: "y", exact: true }).fill("2900");
    expect((await download())[1]).toBeLessThan(200);
    await expect(page.getByText("The area was clipped to the page, from 1280 × 800")).toBeVisible();

    for (const [name, size] of [
      ["Far", [200, 60]],
      ["Deep", [90, 40]],
    ] as const) {
      await searchField(page).fill(name);
      await page.getByRole("treeitem", { name: new RegExp(`^button ${name}`) }).click();
      await button(page, "Crop").click();
      expect(await download()).toEqual(size);
    }
  },
);
