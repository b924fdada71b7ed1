import { expect, test, vi } from "vitest";
import { onPage } from "../inspector/support";
import { attachWorkbench, HOW_TO_GET_CODE_SERVER, installCodeServer } from "../support/code-server";
import { startPorthole } from "../support/porthole";

test("on code-server the tools find Run and Debug, click it, and capture that one component", async () => {
  expect(installCodeServer(), HOW_TO_GET_CODE_SERVER).toBe(true);
  await using porthole = await startPorthole({ config: "inspector: {timeout_seconds: 60}" });
  const page = onPage(porthole, await attachWorkbench(porthole));
  // The workbench moves the focus about until it has loaded, and its welcome page comes last.
  await page.one("//*[@data-step-id and @aria-expanded='true']", { wait_seconds: 50 });

  const link = await page.one("//a[starts-with(@accessibleName, 'Run and Debug')]");
  const { matches } = await page.call("ui_find_by_name", { query: "Run and Debug" });
  expect(matches.map(({ id }) => id)).toContain(link.id);
  // It is 19 levels down, and the default depth is 12.
  const { nodes } = await page.call("ui_get_tree");
  expect(nodes.map(({ id }) => id)).toContain(link.id);

  const TITLE = "//*[@id='workbench.parts.sidebar']//h2[starts-with(@text, 'Run')]";
  expect(await page.find(TITLE)).toEqual([]);
  expect(await page.call("ui_click", { component_id: link.id })).toMatchObject({ success: true });
  await page.one(TITLE);
  const tab = await page.one("//*[@id='workbench.parts.activitybar']//li[@aria-selected='true']");
  expect(tab.children).toContain(link.id);

  // The workbench may change between the two pictures, as its theme loads and its tooltip comes up.
  await vi.waitFor(async () => {
    const shot = await page.call("screenshot_capture", { target: "component", component_id: link.id });
    expect([shot.width, shot.height]).toEqual([48, 48]);
    const crop = await page.call("screenshot_crop", link.bounds);
    expect(crop.content).toEqual(shot.content);
  }, 15_000);

  const sideBar = await page.call("ui_get_tree", { root_selector: "tool_window:sidebar" });
  expect(sideBar.nodes[0].name).toBe("workbench.parts.sidebar");
  await page.call("ui_type", { press: "Ctrl+Shift+P" });
  await page.one("//input[@text='>']");
});
