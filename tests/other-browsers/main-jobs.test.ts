import { cpSync } from "node:fs";
import { join } from "node:path";
import { Key } from "selenium-webdriver";
import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { scriptedAgent } from "../support/chats";
import { DrivenPage } from "../support/driven-page";
import { intellijPlugin, writeFiles } from "../support/ides";
import { startOtherBrowser } from "../support/other-browsers";
import { firstPixel } from "../support/png";
import { ROOT } from "../support/porthole";
import { startApp } from "../support/previews";
import { sharedPorthole } from "../support/system";

describe.each(["Firefox", "WebKit"] as const)("in %s", (name) => {
  const porthole = sharedPorthole({
    env: { SHELL: "/bin/sh" },
    config: JSON.stringify({ acpAgents: { scripted: scriptedAgent() } }),
  });
  let browser: Awaited<ReturnType<typeof startOtherBrowser>>, page: DrivenPage;
  const open = (path: string) => page.goto(porthole.url + path);
  const expectText = (selector: string) => expect.poll(() => page.text(selector));

  beforeAll(async () => {
    browser = await startOtherBrowser(name);
    page = new DrivenPage(browser.driver);
    await page.goto(porthole.signInUrl);
    await page.find("footer span", "Connected");
  });
  afterEach(() => page.failOnErrors());
  afterAll(() => browser?.[Symbol.asyncDispose]());

  test("a person signs out, and in again with a token", async () => {
    await page.click("button", "Sign out");
    // The old page may show the form too, for the moment until it is left.
    await expect.poll(() => browser.driver.getCurrentUrl()).toBe(`${porthole.url}/signin`);
    await page.click("button", "Use a token");
    await page.fill("Token", porthole.token + Key.ENTER);
    await expectText("footer").toMatch(/Connected.*owner/);
  });

  test("a terminal draws, and takes text, control keys and what was copied from it", async () => {
    await open("/processes");
    await page.click("button", "New terminal");
    await expect.poll(async () => (await porthole.call("list_processes")).processes).toHaveLength(1);
    const [{ process_id }] = (await porthole.call("list_processes")).processes;
    const output = () => expect.poll(async () => String(await porthole.download(process_id)));
    await page.find(".xterm.focus");
    await output().toMatch(/[$#] $/);

    await page.type("echo $((6 * 7))x; cat -v", Key.ENTER);
    await output().toContain("42x");
    await page.type(Key.ARROW_UP, Key.TAB, Key.ESCAPE, "ab", Key.BACK_SPACE);
    await page.press(Key.CONTROL, "k");
    await page.type(Key.ENTER);
    await output().toContain("^[[A\t^[a^K\r\n");

    await page.press(Key.CONTROL, Key.SHIFT, "f");
    await page.find("input:focus", "Find in output");
    await page.type(Key.ESCAPE);
    await page.find(".xterm.focus");
    await page.type("found", Key.ENTER);
    await output().toContain("\r\nfound\r\nfound\r\n");

    await page.press(Key.CONTROL, Key.SHIFT, "a");
    await page.press(Key.CONTROL, Key.SHIFT, "c");
    await expectText("[data-sonner-toast]").toContain("copied");
    await page.press(Key.CONTROL, Key.SHIFT, "v");
    await output().toMatch(/42x[^]*42x/);
    await page.type(Key.ENTER);
    await page.press(Key.CONTROL, "d");

    // Where there is WebGL the text is not in the page, so only a picture shows that it is drawn.
    await page.type(String.raw`printf '\033[48;2;255;0;0m\033[2J'; sleep 600`, Key.ENTER);
    const screen = await page.find(".xterm-screen");
    await expect
      .poll(async () => firstPixel({ content: [{ data: await screen.takeScreenshot() }] }))
      .toBe("ff0000");
    await page.press(Key.CONTROL, "c");
    await page.type("exit 3", Key.ENTER);
    await expectText("[aria-label=Run] header").toMatch(/code 3/);
  });

  test("a stack starts with one click, shows its graph and its log, and stops", async () => {
    cpSync(join(ROOT, "examples", "shop"), porthole.project, {
      recursive: true,
      filter: (path) => !path.endsWith("data"),
    });
    await open("/stacks");
    await page.click("button", "Start");
    await expectText("[aria-label=Services]").toMatch(/(Ready[^]*){3}/);
    await expectText("[aria-label='Merged log']").toContain("The shop is open");
    await page.click("header button", "Stop");
    await expectText("[aria-label=Services]").not.toContain("Ready");
  });

  test("the Explorer adds an IDE, is walked by keyboard, and copies with and without the Clipboard API", async () => {
    const path = join(porthole.directory, "ide");
    for (const id of ["core", "lint"]) writeFiles(path, intellijPlugin(id, `<name>The ${id}</name>`));
    await open("/explorer");
    await page.click("button", "IDE: Porthole");
    await page.click("[role=menuitem]", "Add an IDE");
    await page.fill("Path on the box", path + Key.ENTER);
    await expectText("[aria-label=Counts]").toContain("2 plugins");

    await page.click("[role=treeitem]", "The core");
    await page.type(Key.ARROW_DOWN);
    await expectText("[aria-label=Details] h2").toBe("The lint");
    await page.press(Key.CONTROL, "c");
    await expectText("[data-sonner-toast]").toContain("copied");
    expect(await page.pastedInto("Filter")).toBe("lint");

    // As on plain http under any name but localhost.
    await page.driver.executeScript(() => void delete Navigator.prototype.clipboard);
    await page.click("[role=treeitem]", "The core");
    await expectText("[aria-label=Details] h2").toBe("The core");
    await page.click("[aria-label=Details] button", "Copy");
    expect(await page.pastedInto("Filter")).toBe("core");
  });

  test("a preview opens under its own name, with a cookie of its own", async () => {
    const { url, process_id } = await startApp(porthole);
    await open(`/processes?id=${process_id}`);
    await page.click("button", "Ports and sharing");
    // The address comes from the server, by when the click is over.
    await page.click("[role=menuitem]", "Copy the address");
    await expectText("[data-sonner-toast]").toContain("copied");
    expect(await page.pastedInto("Filter")).toBe(url);

    expect(new URL(url).hostname).toMatch(/\.localhost$/);
    await page.driver.get(`${url}page?a=1#part`);
    await expectText("h1").toBe("Hello from the app");
    expect(await page.driver.getCurrentUrl()).toBe(`${url}page?a=1#part`);
    const echo = () =>
      new Promise((resolve) => {
        const socket = new WebSocket(location.origin.replace("http", "ws"));
        socket.addEventListener("open", () => socket.send("ping"));
        socket.addEventListener("message", ({ data }) => resolve(data));
        socket.addEventListener("close", () => resolve("closed"));
      });
    expect(await page.driver.executeScript(echo)).toContain("ping");
  });

  test("a chat's message grows with its lines, is answered, and its request is approved", async () => {
    await open("/agents?chat=new");
    const message = await page.find("textarea", "Message");
    const height = async () => (await message.getRect()).height;
    const empty = await height();
    await page.fill("Message", "one");
    for (let line = 0; line < 4; line++) await page.press(Key.SHIFT, Key.ENTER);
    await page.type("five");
    await expect.poll(height).toBeGreaterThan(2 * empty);
    await page.type(Key.ENTER);
    await expectText("[aria-label=Timeline]").toMatch(/You said: one\s+five/);
    await expect
      .poll(async () => (await (await page.find("textarea", "Message")).getRect()).height)
      .toBe(empty);

    await page.fill("Message", `chunks {"count": 3, "ask": true}${Key.ENTER}`);
    await expectText("article").toContain("rm -r build");
    await page.click("article button", "allow_once");
    await expect.poll(async () => (await porthole.call("approval_list")).approvals).toEqual([]);
  });

  test("the palette opens a view, and an address that is refused gives a page", async () => {
    await open("/processes");
    await expectText("footer").toContain("Connected");
    await page.press(Key.CONTROL, "k");
    await page.find("[role=dialog] input:focus");
    await page.type("hosts");
    await expectText("[role=dialog] [aria-selected=true]").toContain("Hosts");
    await page.type(Key.ENTER);
    await expect.poll(() => page.driver.getCurrentUrl()).toContain("/hosts");

    await page.driver.get(`${porthole.url}/api/tools`);
    await expectText("h1").toBe("This address cannot be opened directly");
  });
});
