import { once } from "node:events";
import { appendFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import type { Locator, Page } from "@playwright/test";
import { expectPresentable } from "../support/appearance";
import { button, chooseCommand, expect, testOnSharedServer as test } from "../support/browser";
import { ROOT } from "../support/porthole";

const EVERYTHING = join(ROOT, "node_modules/@modelcontextprotocol/server-everything/dist/index.js");

const field = (page: Page, name: string): Locator => page.getByLabel(name, { exact: true });
const row = (page: Page, name: string): Locator => page.getByRole("listitem", { name, exact: true });

test("a plugin shows with its error, and can be reloaded and disabled", async ({ page, porthole }) => {
  const folder = join(porthole.home, "plugins");
  await page.goto("/settings?section=plugins");
  await expect(page.getByRole("tabpanel")).toContainText("No plugins yet");
  await expect(page.getByRole("tabpanel")).toContainText(folder);

  writeFileSync(join(folder, "hello.mjs"), `throw new Error("<b>not yet</b>");`);
  await expect(row(page, "hello").getByRole("alert")).toContainText("<b>not yet</b>");
  await expectPresentable(page);

  const tool = `{ name: "hi", description: "Greets.", run: () => ({}) }`;
  const plugin = `{ name: "hello", version: String(++globalThis.loads), activate: (p) => void p.addTool(${tool}) }`;
  writeFileSync(join(folder, "hello.mjs"), `globalThis.loads ??= 0; export default ${plugin};`);
  await expect(row(page, "hello")).toContainText("Active1 toolVersion 1");
  await chooseCommand(page, "reload hello", /^Reload hello/);
  await expect(row(page, "hello")).toContainText("Version 2");
  await chooseCommand(page, "disable hello", /^Disable hello/);
  await expect(row(page, "hello")).toContainText("Disabled");
  expect((await porthole.tryCall("hello__hi")).status).toBe(404);
});

test("the palette presses what is in reach: a row's button, and then only the dialog's", async ({
  page,
  porthole,
}) => {
  const options = page.getByRole("dialog", { name: "Command palette" }).getByRole("option");
  await page.goto("/settings?section=tokens");
  await expect(page.getByText("No tokens yet")).toBeVisible();
  await page.keyboard.press("Control+k");
  await page.keyboard.type("revoke n");
  await porthole.call("token_create", { label: "nightly" });
  await expect(options.first()).toHaveText("Revoke nightly");
  await options.first().click();

  await expect(page.getByRole("dialog", { name: "Revoke “nightly”?" })).toBeVisible();
  await page.keyboard.press("Control+k");
  await page.keyboard.type("revoke n");
  await expect(options.first()).toHaveText("Revoke token");
  await expect(options.filter({ hasText: "nightly" })).toHaveCount(0);
  await page.keyboard.press("Enter");
  await expect(page.getByText("No tokens yet")).toBeVisible();

  // The owner's row has a Remove that only keeps the columns in line.
  await page.goto("/settings?section=people");
  const { name } = await porthole.call("whoami");
  await expect(row(page, name)).toBeVisible();
  await page.keyboard.press("Control+k");
  await page.keyboard.type(name);
  await expect(options.filter({ hasText: `Edit ${name}` })).toBeVisible();
  await expect(options.filter({ hasText: `Remove ${name}` })).toHaveCount(0);
});

test("the reference server is mounted through the form and called, and its secrets are write-only", async ({
  page,
  porthole,
}) => {
  await page.goto("/settings?section=mcp");
  await button(page, "Add a server").click();
  await field(page, "Name").fill("everything");
  await field(page, "Command").fill(process.execPath);
  await field(page, "Arguments").fill(`'${EVERYTHING}' stdio`);
  await button(page, "Add a variable").click();
  await page.evaluate(() =>
    navigator.clipboard.writeText("KEPT=s3cret\r\n# note\r\nREPLACED=old\r\nDROPPED=x"),
  );
  await page.keyboard.press("Control+v");
  await expect(field(page, "Name of variable 3")).toHaveValue("DROPPED");
  await expectPresentable(page);
  await button(page, "Add server").click();
  await expect(row(page, "everything")).toContainText("Connected");
  await row(page, "everything").getByText("stderr").click();
  await expect(field(page, "stderr of everything")).toContainText("STDIO");

  await button(page, "Edit everything").click();
  await expect(field(page, "Value of variable 1")).toHaveValue("");
  await field(page, "Value of variable 2").fill("new");
  await button(page, "Remove variable 3").click();
  await button(page, "Save").click();
  await expect(page.getByRole("dialog")).toHaveCount(0);
  await expect.poll(async () => (await porthole.tryCall("everything__get-env")).status).toBe(200);
  const { KEPT, REPLACED, DROPPED } = JSON.parse(
    (await porthole.call("everything__get-env")).content[0].text,
  );
  expect([KEPT, REPLACED, DROPPED]).toEqual(["s3cret", "new", undefined]);

  await row(page, "everything")
    .getByRole("link", { name: /\d+ tools/ })
    .click();
  await expect(page).toHaveURL("/tools?plugin=mcp.everything");
  const result = page.getByRole("region", { name: "Result" });
  await page.getByRole("option", { name: /everything__get-sum/ }).click();
  await field(page, "a").fill("2");
  await field(page, "b").fill("40");
  await page.keyboard.press("Enter");
  await expect(result).toContainText("The sum of 2 and 40 is 42.");
  await page.getByRole("option", { name: /everything__get-tiny-image/ }).click();
  await expect(page.getByText("This tool takes no input.")).toBeVisible();
  await button(page, "Run").click();
  await expect(result.getByRole("img", { name: "Returned by the tool" })).toHaveJSProperty(
    "naturalWidth",
    20,
  );

  await page.goto("/settings?section=mcp");
  await page.getByRole("switch", { name: "Enable everything" }).click();
  await expect(row(page, "everything")).toContainText("Disabled");
  await chooseCommand(page, "remove everything", /^Remove everything/);
  await expect(page.getByRole("dialog", { name: "Remove “everything”?" })).toBeVisible();
  expect(porthole.read("config.yaml")).toContain("s3cret");
  await button(page, "Remove server").click();
  await expect(page.getByText("No MCP servers yet")).toBeVisible();
  expect(porthole.read("config.yaml")).not.toContain("s3cret");
});

test("pasted JSON fills in the form", async ({ page }) => {
  await page.goto("/settings?section=mcp");
  await button(page, "Add a server").click();
  const servers = { docs: { url: "${DOCS_URL}", headers: { key: "k" } }, other: { command: "npx" } };
  await field(page, "Name").evaluate((input, json) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", json);
    input.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
  }, JSON.stringify({ servers }));
  await expect(page.getByText("Of its 2 servers, this is docs.")).toBeVisible();
  await expect(field(page, "Value of header 1")).toHaveValue("k");
  await button(page, "Add server").click();
  await expect(row(page, "docs").getByRole("alert")).toContainText("needs the variable DOCS_URL");
});

test("a URL is tried over the chosen transport with its headers, and failures are shown", async ({
  page,
  porthole,
}) => {
  const requests = new Set<string>();
  await using remote = createServer(({ method, headers }, response) => {
    requests.add(`${method} ${headers.authorization}`);
    response.writeHead(503, { connection: "close" }).end();
  }).listen(0, "127.0.0.1");
  await once(remote, "listening");

  await page.goto("/settings?section=mcp");
  await button(page, "Add a server").click();
  await button(page, "Fill in for a JetBrains IDE").click();
  await expect(field(page, "URL")).toHaveValue("http://127.0.0.1:64342/stream");
  await field(page, "URL").fill(`http://127.0.0.1:${(remote.address() as AddressInfo).port}/mcp`);
  await button(page, "Add a header").click();
  await page.keyboard.type("Authorization");
  await field(page, "Value of header 1").fill("Bearer abc");
  await button(page, "Add server").click();
  await expect(row(page, "jetbrains")).toContainText("Failed");
  expect([...requests]).toEqual(["POST Bearer abc"]);

  await button(page, "Edit jetbrains").click();
  await page.getByRole("radio", { name: "SSE" }).click();
  await button(page, "Save").click();
  await expect(row(page, "jetbrains").getByRole("alert")).toContainText(/SSE.*503/);
  expect([...requests]).toContain("GET Bearer abc");

  await button(page, "Add a server").click();
  await field(page, "Name").fill("jetbrains");
  await button(page, "Add server").click();
  await expect(page.getByRole("dialog").getByRole("alert")).toHaveText([
    /Another server/,
    /Enter the program/,
  ]);
  await button(page, "Cancel").click();

  await porthole.call("mount_set_enabled", { name: "jetbrains", enabled: false });
  appendFileSync(join(porthole.home, "config.yaml"), "oops: [\n");
  await expect(page.getByText("The latest edit of config.yaml is not in force.")).toBeVisible();
  await expectPresentable(page);
});

test("an agent's token is shown no section", async ({ page, context, porthole }) => {
  const { token } = await porthole.call("token_create", { label: "bot", agent: true });
  await context.clearCookies();
  await page.goto(`/login?token=${token}&next=/settings`);
  await expect(page.getByText("No settings for your role")).toBeVisible();
});
