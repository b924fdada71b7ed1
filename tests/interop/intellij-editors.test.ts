/** No real editor runs here: these tests drive the stand-in, on IntelliJ's real virtual files. */
import { join } from "node:path";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { expect as expectOnPage, signIn } from "../support/browser";
import { launchChromium } from "../support/chromium";
import { writeFiles } from "../support/ides";
import { startXvfb } from "../support/java";
import { sharedPorthole } from "../support/system";
import { addAgent, addPerson } from "../support/team";
import { attachStandIn } from "./stand-in";

const porthole = sharedPorthole();
const shop = join(porthole.project, "shop");
const blog = join(porthole.project, "blog");
let screen: Awaited<ReturnType<typeof startXvfb>>;
let ide: Awaited<ReturnType<typeof attachStandIn>>;

const refusalOf = async (input: object) =>
  (await porthole.tryCall("editor_open", { ide_id: ide.ide_id, ...input })).body.error.message;

beforeAll(async () => {
  writeFiles(shop, { "a b.txt": "", "unsaved.txt": "", "logo.png": "", "data.bin": "", "late.txt": "" });
  writeFiles(blog, { "post.md": "" });
  screen = await startXvfb();
  ide = await attachStandIn(porthole, { display: screen.display });
  await ide.obey("window");
}, 120_000);

afterAll(async () => {
  await ide?.end();
  await screen?.[Symbol.asyncDispose]();
});

test("with no project there are no tabs, and nothing is ready", async () => {
  const { ide_id } = ide;
  expect(await ide.ask("editor_list_tabs")).toEqual({ ide_id, tabs: [], total: 0 });
  expect(await ide.ask("editor_get_active")).toEqual({ ide_id });
  expect(await ide.ask("ide_indexing_status")).toEqual({
    ide_id,
    indexing: false,
    ready: false,
    projects: [],
  });
  expect(await refusalOf({ path: "shop/a b.txt" })).toContain("has no project open");
});

test("files open in the project that holds them, and the caret and selection are read", async () => {
  const { ide_id } = ide;
  for (const project of [blog, shop]) await ide.obey(`open ${project}`);
  for (const path of ["blog/post.md", "shop/unsaved.txt"]) await ide.ask("editor_open", { path });
  const path = join(shop, "a b.txt");
  await ide.ask("editor_open", { path, line: 3, column: 7 });
  expect((await ide.ask("editor_list_tabs")).tabs).toEqual([
    { path: join(blog, "post.md"), active: false, modified: false, project: "blog" },
    { path: join(shop, "unsaved.txt"), active: false, modified: true, project: "shop" },
    { path, active: true, modified: false, project: "shop" },
  ]);

  await ide.ask("editor_open", { path: "shop/logo.png" });
  expect(await ide.ask("editor_get_active")).toEqual({ ide_id, path: join(shop, "logo.png") });
  await ide.ask("editor_open", { path });
  await ide.obey("select 2");
  expect(await ide.ask("editor_get_active")).toEqual({ ide_id, path, line: 3, column: 7, selection: "xx" });
  await ide.obey("select 100001");
  const { selection, selection_truncated } = await ide.ask("editor_get_active");
  expect([selection.length, selection_truncated]).toEqual([100_000, true]);

  expect(await porthole.call("editor_open", { path })).toEqual({ ide_id, path });
  expect((await porthole.tryCall("code_get_problems", { ide_id })).body.error.message).toContain(
    "does not tell Porthole about its code. None that can answer is attached",
  );
  expect(await refusalOf({ path: "shop/absent.txt" })).toContain("There is no file");
  expect(await refusalOf({ path: "shop" })).toContain("is not a file");
  expect(await refusalOf({ path, column: 2 })).toBe("A column needs a line.");
  expect(await refusalOf({ path: "shop/data.bin" })).toContain("has no editor");
  expect(await refusalOf({ path, ide_id: "porthole" })).toContain("No running IDE is attached");
});

test("the IDE's page lists its open files, and opens one", async () => {
  await using browser = await launchChromium();
  const context = await browser.newContext({ baseURL: porthole.url });
  await signIn(context, porthole.token);
  const page = await context.newPage();
  await page.goto(`/explorer?ide=${ide.ide_id}&view=editor`);
  const row = page.getByRole("list", { name: "Open files" }).getByRole("button", { name: "unsaved.txt" });
  await row.click();
  await expectOnPage(row).toHaveAttribute("aria-current", "true");
});

test("a dialog does not hold up a read, and a file that waited too long for it never opens", async () => {
  await ide.obey("dialog");
  const { total } = await ide.ask("editor_list_tabs");
  expect(await refusalOf({ path: "shop/late.txt" })).toContain("Close its dialog");
  await ide.obey("close-dialog");
  expect((await ide.ask("editor_list_tabs")).total).toBe(total);
});

test("indexing is told for each project", async () => {
  expect(await ide.ask("ide_indexing_status")).toMatchObject({ indexing: false, ready: true });
  await ide.obey("index true");
  expect(await ide.ask("ide_indexing_status")).toMatchObject({
    indexing: true,
    ready: false,
    projects: [
      { name: "blog", ready: true },
      { name: "shop", path: shop, indexing: true },
    ],
  });
});

test("the Inspector reaches a tool window, and reads IntelliJ's buttons and labels", async () => {
  const page_id = ide.ide_id;
  const { nodes } = await porthole.call("ui_get_tree", { page_id, root_selector: "tool_window:Project" });
  expect(nodes.map(({ text }) => text)).toEqual([undefined, "Run", "shop ~/shop"]);
  const xpath = "//div[@class='ActionButton' and @text='Run']";
  const [{ id }] = (await porthole.call("ui_find_by_xpath", { page_id, xpath })).matches;
  const { properties } = await porthole.call("ui_get_properties", { page_id, component_id: id });
  expect(properties.map(({ value }) => value)).toContain("Acme.Run");
});

test("a viewer may not read an editor, and an agent must ask", async () => {
  const input = { ide_id: ide.ide_id };
  const viewer = await addPerson(porthole, "viewer", "viewer");
  expect(await viewer.statusOf("editor_get_active", input)).toBe(403);
  const agent = await addAgent(porthole, "agent");
  for (const [tool, more] of Object.entries({
    editor_list_tabs: {},
    editor_get_active: {},
    editor_open: { path: shop },
  })) {
    const status = agent.statusOf(tool, { ...input, ...more });
    const asked = await vi.waitUntil(async () => (await porthole.call("approval_list")).approvals[0], 15_000);
    await porthole.call("approval_decide", { approval_id: asked.approval_id, option_id: "reject_once" });
    expect(await status).toBe(403);
  }
});

test("doctor tries each of IntelliJ's probes, and the IDE logs nothing", async () => {
  const { stdout } = await porthole.cli(["doctor", "--ide", String(ide.pid)]);
  expect(stdout).toMatch(/Tool windows.*1 of 2 have content/);
  expect(stdout).toMatch(/Listeners +Read\./);
  expect(stdout).toMatch(/MCP server +There was none/);
  expect(stdout).not.toContain("This IDE has no");
  expect(ide.printed.slice(ide.printed.indexOf("done"))).toMatch(/^(done\n)+$/);
});
