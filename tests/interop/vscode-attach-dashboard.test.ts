import { join } from "node:path";
import { expectAccessible } from "../support/appearance";
import { button, expect, test } from "../support/browser";
import { extensionFiles, startEditor, WINDOW_WAIT_MS } from "../support/editors";
import { writeFiles } from "../support/ides";

const SLOWLY = { timeout: WINDOW_WAIT_MS };

test("a VS Code is attached from the overview, shows its extensions as they wake, and is detached", async ({
  browser,
  page,
  porthole,
}) => {
  const extensions = {
    ...extensionFiles("throws", `throw new Error("no licence key");`),
    ...extensionFiles("linguist", "", { activationEvents: ["onLanguage:lua"] }),
  };
  const editor = await startEditor(porthole, "code-server", { extensions });
  const { pid } = await editor.row();
  const shop = writeFiles(join(porthole.project, "shop"), { "main.lua": "" });
  const dialog = page.getByRole("dialog");
  const card = page.getByRole("region", { name: "Running IDEs and JVMs" });

  await page.goto("/processes");
  await card
    .getByRole("button")
    .filter({ hasText: `pid ${pid}` })
    .click();
  await expect(dialog).toContainText(`companion extension in ${editor.extensionsPath}`);
  expect(await editor.row()).toMatchObject({ attached: false });
  await button(dialog, "Attach").click();
  await expect(dialog.getByRole("status")).toContainText("Waiting for a window");

  await using tab = await editor.openTab(browser, shop);
  await expect(button(page, "IDE: shop")).toBeVisible(SLOWLY);
  await expect(button(page, "Inspect")).toBeHidden();
  await page.getByRole("list", { name: "Failed" }).getByRole("link", { name: "throws" }).click(SLOWLY);
  await expect(page.getByRole("note", { name: "Activation error" })).toContainText("no licence key");
  await expectAccessible(page);

  await page.getByPlaceholder("Filter by plugin").fill("test.linguist");
  const row = page.getByRole("treeitem").first();
  await expect(row).toContainText("linguist inactive");
  await tab.getByRole("treeitem", { name: "main.lua" }).click();
  await expect(row).toContainText("linguist active · onLanguage:lua", SLOWLY);

  await button(page, "Detach").click();
  await expect(dialog).toContainText("removes Porthole’s companion extension");
  await button(dialog, "Cancel").click();
  await tab.close();
  await expect(page.getByText("The window “shop” has gone")).toBeVisible(SLOWLY);

  await button(page, "IDE: Choose one").click();
  await page.getByRole("menuitem", { name: `pid ${pid} · attached, no window` }).click();
  await button(dialog, "Detach").click();
  await expect(dialog).toContainText("removes Porthole’s companion extension");
  await button(dialog, "Detach").click();
  await expect(dialog).toBeHidden();
  expect(await editor.row()).toMatchObject({ attached: false });
});
