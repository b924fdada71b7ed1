import { join } from "node:path";
import { expect, openRun, pointAtRow, test } from "../support/browser";
import { startEditor } from "../support/editors";
import { writeFiles } from "../support/ides";

test("a place in a run's output opens in the live editor", async ({ porthole, browser, page }) => {
  const shop = writeFiles(join(porthole.project, "shop"), {
    "src/cart.txt": "one\ntwo three\nfour five\n",
    "old src/cart.txt": "a\nb",
  });
  const run = await porthole.launch(
    "echo 'src/cart.txt:2:5 is wrong'; echo 'and src/cart.txt(3,6)'; echo 'in old src/cart.txt:2:1'",
    {
      name: "check",
      working_directory: shop,
    },
  );
  async function clickPlace() {
    await page.bringToFront();
    // xterm looks for a link only when the mouse comes to another cell.
    await pointAtRow(page, "and src");
    const { x, y } = await pointAtRow(page, "is wrong");
    await expect(page.locator(".xterm-cursor-pointer")).toBeVisible();
    await page.mouse.click(x, y);
  }
  await openRun(page, run);
  await clickPlace();
  await expect(page.getByText("No editor is attached")).toBeVisible();

  const editor = await startEditor(porthole, "code-server");
  await editor.attach();
  const first = await editor.openWindow(browser, shop);
  const caretOf = ({ ide_id }: typeof first) =>
    expect.poll(() => porthole.call("editor_get_active", { ide_id }));
  const path = join(shop, "src/cart.txt");
  await clickPlace();
  await caretOf(first).toMatchObject({ path, line: 2, column: 5 });

  await porthole.call("editor_open", { path, line: 1 });
  const { view_id } = await porthole.call("view_save", { name: "Shop", tiles: [{ name: "check" }] });
  await page.goto(`/views?id=${view_id}`);
  await clickPlace();
  await caretOf(first).toMatchObject({ path, line: 2, column: 5 });

  await openRun(page, run);
  await page.getByRole("tab", { name: "History" }).click();
  await page.getByLabel("Output history").getByText("src/cart.txt:2:1", { exact: true }).click();
  await caretOf(first).toMatchObject({ path: join(shop, "old src/cart.txt"), line: 2 });

  await porthole.call("editor_open", { path, line: 2, column: 5 });
  const second = await editor.openWindow(browser, shop);
  await page.getByLabel("Output history").getByText("src/cart.txt(3,6)", { exact: true }).click();
  await page.getByRole("button", { name: `shop (pid ${second.pid})` }).click();
  await caretOf(second).toMatchObject({ path, line: 3, column: 6 });
  await caretOf(first).toMatchObject({ line: 2, column: 5 });
});
