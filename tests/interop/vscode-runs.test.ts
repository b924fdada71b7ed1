import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { type Browser, expect as playwrightExpect, type Page } from "@playwright/test";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { launchChromium } from "../support/chromium";
import { PRODUCT_NAMES, startEditor } from "../support/editors";
import { writeFiles } from "../support/ides";
import { openStream } from "../support/stream";
import { sharedPorthole } from "../support/system";
import { addPerson } from "../support/team";

const expectOnPage = playwrightExpect.configure({ timeout: 45_000 });
const ECHO = 'while read line; do echo "got:$line:$(stty size 2>/dev/null)"; done';

describe.each(PRODUCT_NAMES)("Porthole inside %s", (product) => {
  // Too long for a socket's path.
  const porthole = sharedPorthole({ homeName: `home ${"é".repeat(50)}` });
  const workspace = join(porthole.project, "shop");
  let browser: Browser;
  let page: Page;
  let editorRun: string;

  const row = (label: string | RegExp) => page.locator(".sidebar").getByRole("treeitem", { name: label });
  const screen = () => page.locator(".terminal-wrapper.active:visible .xterm-rows");
  const launch = (name: string, command: string, input = {}) =>
    porthole.launch(command, { name, working_directory: workspace, ...input });
  /** The view is drawn again at each change, which can swallow a click. */
  async function press(label: string, button: string, outcome: () => Promise<void>) {
    await expectOnPage(async () => {
      await row(label).hover({ timeout: 5000 });
      await row(label).getByRole("button", { name: button, exact: true }).click({ timeout: 5000 });
      await outcome();
    }).toPass({ timeout: 90_000 });
  }
  const becomes = (label: string) => () => expectOnPage(row(label)).toBeVisible({ timeout: 20_000 });
  async function typeLine(line: string) {
    await page.locator(".terminal-wrapper.active:visible").click();
    await page.keyboard.type(`${line}\n`);
  }
  const paste = (text: string) =>
    page.locator(".terminal-wrapper.active textarea").evaluate((field, pasted) => {
      const clipboardData = new DataTransfer();
      clipboardData.setData("text/plain", pasted);
      field.dispatchEvent(new ClipboardEvent("paste", { clipboardData }));
    }, text);

  beforeAll(async () => {
    writeFiles(workspace, { Procfile: "web: echo web $RANDOM is up; sleep 600\njobs: sleep 600\n" });
    browser = await launchChromium();
    const editor = await startEditor(porthole, product, { asksForTrust: true });
    editorRun = editor.processId;
    await editor.attach();
    ({ page } = await editor.openWindow(browser, workspace));
  }, 180_000);
  afterAll(() => browser.close());

  test("nothing is started until the workspace is trusted", async () => {
    await porthole.call("ide_run_command", { id: "porthole.startStack" });
    await expectOnPage(page.getByText("until you trust").first()).toBeAttached();
    expect((await porthole.call("stack_list")).stacks).toEqual([]);
    await porthole.call("ide_run_command", { id: "notifications.clearAll" });
    await page.getByRole("button", { name: /^Yes, I trust/ }).click();
    await page.locator(".activitybar").getByRole("tab", { name: "Porthole" }).click();
  });

  test("a stack is started from the view, and a service's terminal follows it over a restart", async () => {
    await page
      .locator(".sidebar .welcome-view")
      .getByRole("button", { name: "Start This Folder's Stack" })
      .click();
    await row("web, running").click();
    await expectOnPage(screen()).toContainText(/web \d+ is up/);

    await press("web, running", "Restart", () =>
      expectOnPage(screen()).toContainText(/web \d+ is up.*\[stopped\].*web \d+ is up/, { timeout: 20_000 }),
    );
    await press("jobs, running", "Stop", becomes("jobs, stopped"));
    await expectOnPage(row("shop, 1 of 2 up")).toBeVisible();
    await press("jobs, stopped", "Start", becomes("jobs, running"));
  });

  test("it lists this workspace's runs only, and starts and stops them", async () => {
    mkdirSync(`${workspace}-old`);
    await launch("neighbour", "sleep 600", { working_directory: `${workspace}-old` });
    await launch("lint", "exit 3");
    const sleeper = await launch("sleeper", "sleep 600");
    await expectOnPage(row("lint, exited 3")).toBeVisible();
    await press("sleeper, running", "Stop", becomes("sleeper, stopped"));
    expect(await porthole.call("get_process", { process_id: sleeper })).toMatchObject({
      end_reason: "stopped",
    });
    await press("sleeper, stopped", "Start", becomes("sleeper, running"));
    await expectOnPage(row(/sleeper|neighbour/)).toHaveCount(1);
  });

  test("Start says so when a later run has the name", async () => {
    await porthole.call("kill_process", { process_id: await launch("twice", "sleep 600") });
    mkdirSync(join(workspace, "sub"));
    const process_id = await launch("twice", "sleep 600", { working_directory: join(workspace, "sub") });
    await press("twice, stopped", "Start", () =>
      expectOnPage(page.getByText('"twice" is already running again').first()).toBeAttached(),
    );
    await porthole.call("ide_run_command", { id: "notifications.clearAll" });
    await porthole.call("kill_process", { process_id });
  });

  test("a terminal does not move to the restart of another run with its command", async () => {
    const twin = () => porthole.launch("echo twin $$.; cat", { working_directory: workspace });
    const pidOf = async (process_id: string) => (await porthole.call("get_process", { process_id })).pid;
    const [other, own] = [await twin(), await twin()];
    await expectOnPage(row(/twin.*running/)).toHaveCount(2);
    await row(/twin.*running/)
      .first()
      .click();
    await expectOnPage(screen()).toContainText(`twin ${await pidOf(own)}.`);
    await porthole.call("kill_process", { process_id: own });
    await expectOnPage(screen()).toContainText("[stopped]");

    const next = await porthole.call("restart_process", { process_id: other });
    await launch("witness", "exit 4");
    await expectOnPage(row("witness, exited 4")).toBeVisible();
    await row(/twin.*running/).click();
    await expectOnPage(screen()).toContainText(`twin ${await pidOf(next.process_id)}.`);
    await expectOnPage(screen()).not.toContainText("[stopped]");
    await porthole.call("kill_process", { process_id: next.process_id });
  });

  test("a run on pipes is sent whole lines", async () => {
    await launch("piped", `echo ready; ${ECHO}`);
    await row("piped, running").click();
    await expectOnPage(screen()).toContainText("ready");
    await page.keyboard.type("hellp");
    await page.keyboard.press("Backspace");
    await page.keyboard.type("o\n");
    await expectOnPage(screen()).toContainText("got:hello:");
    await paste("one\ntwo\nthr");
    await page.keyboard.type("ee\n");
    await expectOnPage(screen()).toContainText(/got:one:.*got:two:.*got:three:/);
    await page.keyboard.press("Control+d");
    await expectOnPage(screen()).toContainText("[exited 0]");
  });

  test("a long paste arrives whole, and a command is not taken for an icon", async () => {
    const command = "stty raw -echo; echo $(pwd); head -c 2000000 | wc -c";
    await porthole.launch(command, { working_directory: workspace, show_in_terminal: true });
    await row(/^stty raw/).click();
    await expectOnPage(screen()).toContainText("shop");
    await expectOnPage(page.locator(".tabs-list")).toContainText("(pwd)");
    await paste("x".repeat(2_000_000));
    await expectOnPage(screen()).toContainText("2000000");
  });

  test("a run is typed into under the keyboard's rules, across a restart, and outlives the editor", async () => {
    const id = await launch("echo", `echo listening; ${ECHO}`, { show_in_terminal: true, rows: 77 });
    const output = async () => String(await porthole.download(id));
    await row("echo, running").click();
    await expectOnPage(screen()).toContainText("listening");
    await typeLine("one");
    await expectOnPage(screen()).toContainText(/got:one:\d+ \d+/);
    expect(await output()).not.toContain("got:one:77");

    const ada = await addPerson(porthole, "ada", "operator");
    using hers = await openStream(porthole, id, "&presence=true", ada.token);
    const isHers = () =>
      hers.frames("presence").some((frame, at, all) => at === all.length - 1 && frame.keyboard === frame.you);
    hers.send({ type: "keyboard", action: "ask" });
    await page.getByRole("button", { name: "Give It" }).click();
    await hers.until(isHers);
    await expectOnPage(page.getByText("echo (ada has the keyboard)").first()).toBeVisible();
    await typeLine("refused");
    await page.getByRole("button", { name: "Take It" }).click();
    await hers.until(() => !isHers());
    await expectOnPage(page.getByText("echo (ada has the keyboard)")).toHaveCount(0);
    await typeLine("two");
    await expectOnPage(screen()).toContainText("got:two");
    expect(await output()).not.toContain("refused");

    await porthole.crash();
    await expectOnPage(page.getByText("Porthole is not running on this box")).toBeVisible();
    await porthole.start();
    await porthole.call("write_process_input", { process_id: id, input_data: "three\n" });
    await expectOnPage(screen()).toContainText(/got:two.*got:three/);
    await expectOnPage(row("echo, running")).toBeVisible();
    await typeLine("four");
    await expectOnPage(screen()).toContainText("got:four");

    // The extension host outlives its tab, and must neither keep the keyboard nor pile up the output.
    using watching = await openStream(porthole, id, "&presence=true", ada.token);
    const watchers = () => watching.frames("presence").at(-1)?.watchers.length;
    await watching.until(() => watchers() === 2);
    // A tab that is held answers no more than one without a network.
    const devtools = await page.context().newCDPSession(page);
    await devtools.send("Debugger.enable");
    await devtools.send("Debugger.pause");
    await watching.until(() => watchers() === 1);
    await porthole.call("write_process_input", { process_id: id, input_data: "five\n" });
    await devtools.send("Debugger.disable");
    await expectOnPage(screen()).toContainText(/got:four.*got:five/);
    await watching.until(() => watchers() === 2);
    await page.close();
    await watching.until(() => watchers() === 1);
    await porthole.call("kill_process", { process_id: editorRun });
    expect(await porthole.call("get_process", { process_id: id })).toMatchObject({ status: "RUNNING" });
  });
});
