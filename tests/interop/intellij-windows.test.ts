/** The components are stand-ins. The application, the plugins and their descriptors are IntelliJ's own. */
import { errorWith, onPage } from "../inspector/support";
import { expect, test } from "../support/browser";
import { startXvfb } from "../support/java";
import { attachStandIn } from "./stand-in";

test(
  "an IDE's tool windows are roots, and its components have their action, text and plugin",
  { timeout: 180_000 },
  async ({ page: view, porthole }) => {
    await using screen = await startXvfb();
    await using ide = await attachStandIn(porthole, screen);
    for (const line of ["add-panel", "window", `open ${porthole.project}`]) await ide.obey(line);
    const page = onPage(porthole, ide.ide_id);

    expect((await page.call("ui_get_tree", { root_selector: "tool_window:Project" })).nodes).toMatchObject([
      { class: "javax.swing.JPanel" },
      { class: "acme.Acme$Panel", plugin_id: "acme.tools" },
      { text: "Run" },
      { text: "shop ~/shop" },
    ]);
    expect((await page.call("ui_get_tree", { root_selector: "tool_window:Unopened" })).nodes).toEqual([]);
    expect(await page.errorOf("ui_get_tree", { root_selector: "tool_window:project" })).toEqual(
      errorWith("not_found", /There are: Project, Unopened/),
    );

    const { id: component_id } = await page.one("//div[@class='ActionButton' and @text='Run']");
    expect((await page.call("ui_get_properties", { component_id })).selectors.xpath).toBe(
      "//ActionButton[@actionId='Acme.Run']",
    );
    expect(await page.call("ui_click", { component_id })).toMatchObject({ success: true, warnings: [] });

    await view.goto(
      `/inspector?${new URLSearchParams({ page: ide.ide_id, q: "//*[@pluginId='acme.tools']" })}`,
    );
    await expect(view.getByRole("treeitem")).toHaveCount(1);
    await view.getByRole("treeitem").click();
    await view.getByRole("link", { name: "acme.tools" }).click();
    await expect(view).toHaveURL(/\/explorer\?/);
    await expect(view.getByRole("heading", { name: "Acme Tools" })).toBeVisible();
  },
);
