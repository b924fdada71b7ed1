import { readFileSync } from "node:fs";
import { onPage } from "../inspector/support";
import { expectPresentable } from "../support/appearance";
import { button, expect, test } from "../support/browser";
import { jdk25, startXvfb } from "../support/java";
import type { Porthole } from "../support/porthole";
import { startJedit } from "../support/swing";

const JAVAS = [
  { version: 17, java: () => "java" },
  { version: 25, java: jdk25 },
];
const OPTIONS = "//div[@class='JButton' and @name='combined-options']";
const TOOLS = "//JDialog//JList";
/** jEdit enables this button once a tool is selected. */
const MAY_MOVE_UP = "//JDialog//JButton[@toolTipText='Move Up' and @enabled='true']";

async function attachJedit(porthole: Porthole, java: string) {
  const screen = await startXvfb();
  const program = await startJedit(porthole.directory, screen.display, java);
  return {
    ...onPage(porthole, (await porthole.call("ide_attach", { pid: program.pid })).page_id),
    async [Symbol.asyncDispose]() {
      await program.end();
      await screen[Symbol.asyncDispose]();
      expect(program.printed).not.toMatch(/\bat porthole\./);
    },
  };
}

test.for(JAVAS)(
  "jEdit on JDK $version is read, driven and pictured by the tools",
  { timeout: 240_000 },
  async ({ java }, { porthole }) => {
    await using jedit = await attachJedit(porthole, java());
    expect((await jedit.call("ui_get_tree")).nodes.length).toBeGreaterThanOrEqual(50);

    const area = await jedit.one("//JEditTextArea");
    await jedit.call("ui_type", { component_id: area.id, text: "Hello, World!\nBye" });
    await jedit.one("//div[@name='caretStatus' and starts-with(@text, '2,4 ')]");
    const { width, height } = area.bounds;
    expect(await jedit.call("screenshot_capture", { component_id: area.id })).toMatchObject({
      width,
      height,
      warnings: [],
    });

    expect(await jedit.click(OPTIONS)).toMatchObject({ success: true });
    const panes = await jedit.one("(//JDialog//JTree)[1]");
    await jedit.call("ui_select_item", { component_id: panes.id, path: ["jEdit", "Tool Bar"] });
    const component_id = (await jedit.one(TOOLS)).id;
    const { selection_after } = await jedit.call("ui_select_item", { component_id, text: "Undo" });
    expect(selection_after).toMatchObject([{ text: "Undo", selected: true }]);
    await jedit.one(MAY_MOVE_UP);
    await jedit.click("//JDialog//JButton[@text='Cancel']");
    await expect.poll(() => jedit.find("//JDialog")).toEqual([]);

    // No window has the focus now, and jEdit drops what is typed until its editor has it.
    await jedit.call("ui_type", { component_id: area.id, text: "!!" });
    await jedit.one("//div[@name='caretStatus' and starts-with(@text, '2,6 ')]");
  },
);

test.for(JAVAS)(
  "jEdit on JDK $version is inspected in a browser",
  { timeout: 240_000 },
  async ({ java }, { porthole, page }) => {
    await using jedit = await attachJedit(porthole, java());
    await page.goto("/inspector");
    await page
      .getByRole("list", { name: "Pages" })
      .getByRole("button", { name: /^jEdit/i })
      .click();
    const [picture, tree] = [page.getByRole("application"), page.getByRole("tree")];
    const properties = page.getByRole("region", { name: "Properties", exact: true });
    await expect(tree.getByRole("treeitem").first()).toContainText("View#frame0");
    await expect(page.getByRole("region", { name: "Console" })).toHaveCount(0);
    await expect(button(page, "Reload")).toHaveCount(0);

    const search = async (xpath: string, first: string | RegExp) => {
      await page.getByRole("textbox", { name: "Search by name or XPath" }).fill(xpath);
      await expect(tree.getByRole("treeitem")).toHaveText([first]);
      await tree.getByRole("treeitem").click();
    };
    const clickInPicture = async (xpath: string) => {
      const [{ bounds }, view] = [await jedit.one(xpath), await jedit.call("screenshot_watch")];
      await expect(button(page, `Viewport: ${view.width} × ${view.height}`)).toBeVisible();
      const scale = (await picture.boundingBox()).width / view.width;
      const [x, y] = [bounds.x + bounds.width / 2 - view.x, bounds.y + bounds.height / 2 - view.y];
      await picture.click({ position: { x: x * scale, y: y * scale } });
    };

    await page.getByRole("textbox", { name: "Search by name or XPath" }).fill("//div");
    await expect(page.getByRole("region", { name: "Components" })).toContainText(/([5-9]\d|\d{3}) matches/);
    await clickInPicture("//div[@name='undo']");
    await expect(tree.getByRole("treeitem", { selected: true })).toContainText("EnhancedButton#undo");
    await expect(properties).toContainText("//EnhancedButton[@name='undo']");

    await search(OPTIONS, /combined-options/);
    const [download] = await Promise.all([
      page.waitForEvent("download"),
      button(page, "Download its picture").click(),
    ]);
    expect(readFileSync(await download.path()).readUInt32BE(16)).toBe(
      (await jedit.one(OPTIONS)).bounds.width,
    );
    await button(page, "Click it").click();

    const items = page.getByRole("list", { name: "Items" });
    await search("(//JDialog//JTree)[1]", /Tree/);
    await button(items, "Tool Bar").click();
    await search(TOOLS, /JList/);
    await button(items, "Undo").click();
    await expect(items.getByRole("button", { pressed: true })).toHaveText("Undo");
    await jedit.one(MAY_MOVE_UP);
    await expectPresentable(page);

    await button(page, "Use the page").click();
    await clickInPicture("//JDialog//JButton[@text='Cancel']");
    await expect.poll(() => jedit.find("//JDialog")).toEqual([]);
    await clickInPicture("//TextAreaPainter");
    await page.keyboard.type("Hi");
    await page.keyboard.press("Enter");
    await jedit.one("//div[@name='caretStatus' and starts-with(@text, '2,1 (3/3)')]");
  },
);
