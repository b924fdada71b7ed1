import { expectPresentable } from "../support/appearance";
import { button, expect, test } from "../support/browser";
import { startJava, startXvfb } from "../support/java";

test("the view names a class's loader, pages through items, and outlives the JVM", async ({
  page,
  porthole,
}) => {
  await using screen = await startXvfb();
  await using program = await startJava("Showroom", screen);
  const { ide_id } = await porthole.call("ide_attach", { pid: program.pid });
  const select = async (xpath: string) => {
    await page.goto(`/inspector?${new URLSearchParams({ page: ide_id, q: xpath })}`);
    await expect(page.getByRole("treeitem")).toHaveCount(1);
    await page.getByRole("treeitem").click();
  };

  await page.goto("/inspector");
  await expect(button(page, "Detach Showroom for everyone, and leave it running")).toBeVisible();

  await select("//Badge");
  await expect(page.getByText("A class of com.example.badges")).toBeVisible();
  await expectPresentable(page);
  await expect(page.getByRole("link", { name: "com.example.badges" })).toHaveCount(0);

  await select("//JList");
  await button(page, "Later items").click();
  await button(page, "Double-click Line 51").click();
  await program.until("opened line 51.");
  await expect(page.getByRole("list", { name: "Items" }).getByRole("button", { pressed: true })).toHaveText(
    "Line 51",
  );
  await expectPresentable(page);

  await program.end();
  await expect(page.getByText("This page is not open")).toBeVisible();
});
