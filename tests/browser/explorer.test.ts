import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "@playwright/test";
import { cutOffControls, expectAccessible } from "../support/appearance";
import { button, expect, expectClipboard, testOnSharedServer as test } from "../support/browser";
import { intellijPlugin, writeFiles } from "../support/ides";
import type { Porthole } from "../support/porthole";

const SCRIPT = `<img src=x onerror="alert(1)"><script>alert(2)</script>`;
const INSPECTIONS = Array.from({ length: 500 }, (_, n) => `<check implementation="org.lint.Rule${n}"/>`);

const PLUGINS = {
  core: `<name>Core</name><version>1</version>
    <extensionPoints>
      <extensionPoint name="panel" interface="org.core.Panel"/>
      <extensionPoint name="check" interface="org.core.Check"/>
    </extensionPoints>`,
  git: `<name>Git</name><depends>core</depends>
    <description><![CDATA[<p>Tracks <b>changes</b>.</p>${SCRIPT}]]></description>
    <extensions defaultExtensionNs="core">
      <panel implementation="org.git.LogPanel" anchor="bottom"/>
    </extensions>`,
  lint: `<name>Lint</name><depends>git</depends><depends>absent</depends>
    <extensions defaultExtensionNs="core">${INSPECTIONS.join("\n")}</extensions>`,
};

function writePlugins(porthole: Porthole, name: string, plugins: Record<string, string>) {
  const folder = join(porthole.directory, name);
  for (const [id, body] of Object.entries(plugins)) writeFiles(folder, intellijPlugin(id, body));
  return folder;
}

async function addIde(porthole: Porthole, name = "ide", plugins: Record<string, string> = PLUGINS) {
  return (await porthole.call("arch_add_ide", { path: writePlugins(porthole, name, plugins) })).ide_id;
}

const rows = (page: Page) => page.getByRole("treeitem");
const current = (page: Page) => page.getByRole("treeitem", { selected: true });
const details = (page: Page) => page.getByRole("region", { name: "Details" });
const title = (page: Page) => details(page).getByRole("heading", { level: 2 });
const counts = (page: Page) => page.getByRole("status", { name: "Counts" });
const choose = (page: Page, name: string) => page.getByRole("radio", { name, exact: true }).click();

async function press(page: Page, ...keys: string[]) {
  for (const key of keys) await page.keyboard.press(key);
}

test("an IDE is added by path, refreshed and removed", async ({ page, porthole }) => {
  const path = writePlugins(porthole, "added", PLUGINS);
  await page.goto("/explorer");
  await button(page, "IDE: Porthole").click();
  await page.getByRole("menuitem", { name: /Add an IDE/ }).click();
  await page.getByLabel("Path on the box").fill(`${path}-typo`);
  await press(page, "Enter");
  await expect(page.getByRole("dialog").getByRole("alert")).toContainText("no such file or folder");
  await page.getByLabel("Path on the box").fill("x".repeat(5000));
  await press(page, "Enter");
  await expect(page.getByRole("dialog").getByRole("alert")).toHaveText(
    "The path must have at most 4,096 characters.",
  );
  await page.getByLabel("Path on the box").fill(path);
  await button(page, "Add").click();
  await expect(counts(page)).toHaveText("declared: 3 plugins, 2 points, 501 extensions");

  writePlugins(porthole, "added", { torn: "<name>Torn" });
  await button(page, "Refresh").click();
  await rows(page)
    .filter({ has: page.getByRole("img", { name: /Has warnings|Failed/ }) })
    .click();
  await expect(details(page).getByRole("list", { name: "Warnings" })).toContainText("plugin.xml");

  await page.getByRole("button", { name: /^IDE:/ }).click();
  await page.getByRole("menuitem", { name: /^Remove/ }).click();
  await button(page, "IDE: Porthole").click();
  await expect(page.getByRole("menuitemradio", { name: path })).toHaveCount(0);
  expect(porthole.read("config.yaml")).not.toContain(path);
});

test("the keyboard walks the tree, jumps by typing and copies", async ({ page, porthole }) => {
  await page.goto(`/explorer?ide=${await addIde(porthole)}`);
  await expect(rows(page)).toHaveCount(3);
  await press(page, "l");
  // Elsewhere, N and T launch things.
  await page.keyboard.type("lint");
  await expect(title(page)).toHaveText("Lint");
  await page.keyboard.type("z");
  await expect(page.getByRole("status", { name: "Speed search" })).toContainText("no match");

  await press(page, "Escape", "ArrowRight", "ArrowDown", "Enter", "ArrowRight", "ArrowRight", "End");
  await expect(current(page)).toContainText("Rule499");
  await expect(current(page)).toBeInViewport();
  expect(await rows(page).count()).toBeLessThan(60);
  await press(page, "Control+c");
  await expectClipboard(page, "org.lint.Rule499");

  await press(page, "Shift+F10");
  await page.getByRole("menuitem", { name: "Copy point name" }).press("Enter");
  await expectClipboard(page, "core.check");
  await expect(page.getByRole("tree")).toBeFocused();
  await press(page, "ArrowLeft", "ArrowLeft");
  await expect(title(page)).toHaveText("core.check");
  await expect(rows(page)).toHaveCount(5);

  await rows(page).filter({ hasText: "Git" }).click({ button: "right" });
  await page.getByRole("menuitem", { name: "Copy plugin id" }).click();
  await expectClipboard(page, "git");
});

test("the filter marks matches, and links and URLs lead to rows and source", async ({ page, porthole }) => {
  await page.goto(`/explorer?ide=${await addIde(porthole)}`);
  await page.getByRole("textbox", { name: "Filter" }).fill("GIT logp");
  await expect(counts(page)).toHaveText("1 match");
  await expect(rows(page)).toHaveText([/^Git/, /^Extensions/, /^core.panel/, /^LogPanel/]);
  await expect(rows(page).last().locator("mark")).toHaveText(["LogP", "git"]);
  await rows(page).last().click();
  await expect(details(page).locator("[aria-current]")).toContainText(
    `<panel implementation="org.git.LogPanel"`,
  );
  await expect(page).toHaveURL(/extension=/);

  await details(page).getByRole("link", { name: "core.panel" }).click();
  await expect(page.getByRole("tree", { name: "By Extension Point" })).toBeVisible();
  await expect(current(page)).toContainText("core.panel");
  await expect(page).toHaveURL(/mode=points/);
  await details(page).getByRole("link", { name: "org.core.Panel" }).click();
  await expect(rows(page)).toHaveText([/^core.panel/]);
  await expect(page).toHaveURL(/q=org.core.Panel/);
  await page.goBack();
  await page.goBack();
  await expect(current(page)).toContainText("LogPanel");
  await page.reload();
  await expect(current(page)).toContainText("LogPanel");

  await details(page).getByRole("link", { name: "Git", exact: true }).click();
  await expect(details(page).getByText(/^Tracks/)).toHaveText(`Tracks changes. ${SCRIPT}`);
  await choose(page, "Source");
  await expect(page.getByRole("region", { name: "Source" })).toContainText(SCRIPT);
  await expect(details(page).locator("img, script")).toHaveCount(0);
});

test("By Extension Point is filtered by a plugin's id, and Compare names extensions", async ({
  page,
  porthole,
}) => {
  const plugins = (anchor: string, actions: string) => ({
    core: PLUGINS.core,
    "org.acme.vcs": `<name>Git</name><actions>${actions}</actions><extensions defaultExtensionNs="core">
      <panel implementation="a.LogPanel" anchor="${anchor}"/></extensions>`,
    other: `<extensions defaultExtensionNs="core"><panel implementation="b.Panel"/></extensions>`,
  });
  const before = await addIde(porthole, "before", plugins("bottom", `<action id="Push"/>`));
  const after = await addIde(porthole, "after", plugins("left", ""));
  await page.goto(`/explorer?ide=${before}&mode=points&q=org.acme.vcs`);
  await expect(rows(page)).toHaveText([/^core.panel/, /^LogPanel/]);

  await page.goto(`/explorer?ide=${before}&view=compare&against=${after}`);
  const differences = page.getByRole("region", { name: "Differences" });
  await expect(differences).toContainText(/Extensions that differ 1.*a\.LogPanel.*anchor: bottom → left/);
  await expect(differences).toContainText(/Actions only in “before” 1Push/);
});

test("dependencies are a tree and a graph, and a cycle ends", async ({ page, porthole }) => {
  const ide = await addIde(porthole, "cyclic", { ...PLUGINS, core: `${PLUGINS.core}<depends>git</depends>` });
  await page.goto(`/explorer?ide=${ide}&mode=dependencies&plugin=core`);
  const graph = page.getByRole("region", { name: "Dependency graph" });
  await expect(graph.getByRole("link")).toHaveText([/Git/]);
  await choose(page, "Indirect too");
  await graph.getByRole("link", { name: /Lint/ }).click();
  await expect(current(page)).toContainText("Lint");
  await expect(graph).toContainText("absent missing");
  await page.getByRole("button", { name: "Zoom in" }).click({ clickCount: 3 });
  await graph.evaluate((pane) => pane.scrollTo(0, 0));
  await page.setViewportSize({ width: 900, height: 720 });
  await expect.poll(() => graph.evaluate((pane) => pane.scrollLeft)).toBeGreaterThan(0);

  await page.getByRole("tree").focus();
  await press(page, ...Array<string>(6).fill("ArrowRight"));
  await expect(current(page)).toContainText("Git cycle");
  await expect(current(page)).not.toHaveAttribute("aria-expanded");
});

test("check and compare lead back to the tree", async ({ page, porthole }) => {
  const ide = await addIde(porthole);
  const other = await addIde(porthole, "other", {
    core: PLUGINS.core.replace(">1<", ">2<"),
    svn: "<name>Svn</name>",
  });
  await page.goto(`/explorer?ide=${ide}&view=check`);
  const problems = page.getByRole("region", { name: "Problems" });
  await expect(problems).toContainText("requires absent, which is missing.");
  await page.getByLabel("Check it").selectOption("core");
  await expect(problems.getByRole("heading")).toHaveText("Would not load 2");

  await choose(page, "Compare");
  await page.getByLabel("Compare with").selectOption(other);
  const differences = page.getByRole("region", { name: "Differences" });
  await expect(differences.getByRole("link")).toHaveText(["Svn", "Git", "Lint", "Core"]);
  await expect(differences).toContainText("version: 1 → 2");
  await differences.getByRole("link", { name: "Svn" }).click();
  await expect(rows(page)).toHaveText([/^Core/, /^Svn/]);
  await expect(title(page)).toHaveText("Svn");
});

test("Porthole's own tree follows its registry", async ({ page, porthole }) => {
  await page.goto("/explorer");
  await expect(counts(page)).toContainText("loaded:");
  await page.getByRole("textbox", { name: "Filter" }).fill("hello__greet");
  await expect(counts(page)).toHaveText("0 matches");
  const module = join(porthole.home, "plugins", "hello.mjs");
  const tool = `{ name: "greet", description: "Greet someone.", effect: "read", run: () => ({}) }`;
  writeFileSync(module, `export default { activate: (porthole) => void porthole.addTool(${tool}) };`);
  await rows(page).filter({ hasText: "hello__greet" }).click();
  await expect(details(page)).toContainText("Greet someone.");
  rmSync(module);
  await expect(title(page)).toHaveText("No such extension");
});

test.for([
  { colorScheme: "light", width: 1280 },
  { colorScheme: "dark", width: 390 },
] as const)(
  "it is accessible in $colorScheme at $width px",
  async ({ colorScheme, width }, { page, porthole }) => {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 720 });
    const ide = await addIde(porthole);
    const places = {
      "q=panel": page.locator("mark"),
      "mode=points&point=core.panel": page.getByRole("region", { name: "Source" }),
      "mode=dependencies&plugin=core": page.getByRole("region", { name: "Dependency graph" }),
      "view=check&without=core": page.getByRole("region", { name: "Problems" }),
    };
    for (const [query, content] of Object.entries(places)) {
      await page.goto(`/explorer?ide=${ide}&${query}`);
      await expect(content.first()).toBeVisible();
      await expectAccessible(page);
      // A graph scrolls sideways.
      if (!query.includes("dependencies")) expect(await cutOffControls(page)).toEqual([]);
    }
  },
);
