import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "@playwright/test";
import {
  button,
  expect,
  expectClipboard,
  expectLines,
  ON_TERMINAL,
  openRun,
  pointAtRow,
  runHeader,
  screen,
  screenLines,
  testOnSharedServer as test,
} from "../support/browser";
import { launchChromium } from "../support/chromium";

const SIZE_REPORTER = "while read -r _; do clear; stty size; done";

/** Asks the size reporter until the program's size is the one that this page draws. */
async function agreedSize(page: Page): Promise<{ rows: number; cols: number }> {
  let [rows, cols] = [0, 0];
  await expect(async () => {
    await page.keyboard.press("Enter");
    [rows = 0, cols = 0] = (await screenLines(page))[0]?.split(" ").map(Number) ?? [];
    expect(await screen(page).locator("> div").count()).toBe(rows);
  }).toPass({ intervals: [50], timeout: 15_000 });
  return { rows, cols };
}

test("a new terminal takes typing at once, keeps Ctrl-K for its program, and can be left", async ({
  page,
}) => {
  await page.goto("/processes");
  await button(page, "New terminal").click();
  await expect(page.getByLabel("Terminal input")).toBeFocused();
  await expect(screen(page)).toContainText(/[$#]/);
  await page.keyboard.type("echo $((6 * 7))é; cat -v\n");
  await expect(screen(page)).toContainText("42é");

  await page.keyboard.press("Control+k");
  await expect(screen(page)).toContainText("^K");
  await expect(page.getByRole("dialog")).toBeHidden();
  await page.keyboard.press("Control+Shift+K");
  await expect(page.getByRole("combobox")).toBeFocused();
  await page.keyboard.press("Escape");
  await expect(page.getByLabel("Terminal input")).toBeFocused();

  await page.keyboard.press("Control+Shift+L");
  await expect(page.getByRole("listbox", { name: "Runs" })).toBeFocused();
  await page.keyboard.press("Enter");
  await expect(page.getByLabel("Terminal input")).toBeFocused();
});

test("the program's size follows the pane, and of two viewers the one in use", async ({
  context,
  page,
  porthole,
}) => {
  const id = await porthole.launch(SIZE_REPORTER, ON_TERMINAL);
  await openRun(page, id);
  await expect.poll(async () => (await agreedSize(page)).cols).not.toBe(120);
  const widest = await agreedSize(page);
  await page.getByRole("separator", { name: "Resize the list" }).press("ArrowRight");
  await page.getByLabel("Terminal input").focus();
  await expect.poll(async () => (await agreedSize(page)).cols).toBeLessThan(widest.cols);
  const large = await agreedSize(page);

  const other = await context.newPage();
  await openRun(other, id);
  await other.setViewportSize({ width: 900, height: 500 });
  await expect.poll(async () => (await agreedSize(other)).cols).toBeLessThan(large.cols);
  const small = await agreedSize(other);
  expect(small.rows).toBeLessThan(large.rows);
  await expect(screen(page).locator("> div")).toHaveCount(small.rows);

  await expect.poll(() => agreedSize(page)).toEqual(large);
  await expect(screen(other).locator("> div")).toHaveCount(large.rows);
});

test("find counts matches, reaches into the scrollback and survives a bad pattern", async ({
  page,
  porthole,
}) => {
  await openRun(
    page,
    await porthole.launch("echo needle one; seq 200; echo Needle two; sleep 300", {
      ...ON_TERMINAL,
      rows: 5,
    }),
  );
  // Fitting the terminal to its pane clears the selection, from which a search goes on.
  await expect(screen(page).locator("> div").nth(5)).toBeAttached();
  await expect(screen(page)).toContainText("Needle two");
  await page.keyboard.press("Control+Shift+F");
  await page.keyboard.type("needle");
  await expect(page.getByText("2 of 2")).toBeVisible();
  await page.keyboard.press("Enter");
  await expect(screen(page)).toContainText("needle one");

  await button(page, "Match case").click();
  await expect(page.getByText("1 of 1")).toBeVisible();
  await button(page, "Regular expression").click();
  await page.getByLabel("Find in output").fill("(");
  await expect(page.getByText("Bad pattern")).toBeVisible();
  await page.keyboard.press("Escape");
  await expect(page.getByLabel("Terminal input")).toBeFocused();
});

test("web links open with no way back to the dashboard, and other schemes do not open", async ({
  context,
  page,
  porthole,
}) => {
  const link = (address: string, text: string): string =>
    String.raw`printf '\033]8;;${address}\a${text}\033]8;;\a\n'`;
  const target = `${porthole.url}/healthz`;
  const script = [
    link("javascript:alert(1)", "scripted"),
    `echo ${target}?plain`,
    link(`${target}?named`, "labelled"),
  ];
  await openRun(page, await porthole.launch(script.join("; "), ON_TERMINAL));

  const scripted = await pointAtRow(page, "scripted");
  await page.mouse.click(scripted.x, scripted.y);
  for (const [text, query] of [
    ["?plain", "plain"],
    ["labelled", "named"],
  ] as const) {
    const { x, y } = await pointAtRow(page, text);
    await expect(page.locator(".xterm-cursor-pointer")).toBeVisible();
    const [opened] = await Promise.all([context.waitForEvent("page"), page.mouse.click(x, y)]);
    await expect(opened).toHaveURL(`${target}?${query}`);
    expect(await opened.evaluate(() => window.opener)).toBeNull();
    await opened.close();
  }
  expect(context.pages()).toEqual([page]);
});

test("Ctrl-C copies a selection, and interrupts when there is none", async ({ page, porthole }) => {
  await openRun(page, await porthole.launch("echo precious words; sleep 300", { ...ON_TERMINAL, rows: 5 }));
  // Fitting the terminal to its pane clears the selection.
  await expect(screen(page).locator("> div").nth(5)).toBeAttached();
  const { x, y } = await pointAtRow(page, "precious");
  await page.mouse.dblclick(x, y);
  await page.keyboard.press("Control+c");
  await expectClipboard(page, "precious");
  await expect(runHeader(page)).toContainText("Running");

  await page.keyboard.press("Control+c");
  await expect(runHeader(page)).toContainText("SIGINT");
});

test("a paste larger than a frame arrives whole", async ({ page, porthole }) => {
  const pasted = "0123456789é".repeat(100_000);
  const script = `stty raw -echo; echo ready; head -c ${Buffer.byteLength(pasted)} > pasted`;
  await openRun(page, await porthole.launch(script, ON_TERMINAL));
  await expectLines(page, ["ready"]);
  await page.evaluate((text) => navigator.clipboard.writeText(text), pasted);
  await page.keyboard.press("Control+Shift+V");
  await expect(runHeader(page)).toContainText("Completed");
  expect(readFileSync(join(porthole.project, "pasted"), "utf8") === pasted).toBe(true);
});

test("with WebGL the terminal draws on a canvas and still takes keys", async ({ porthole }) => {
  await using browser = await launchChromium(["--enable-unsafe-swiftshader"]);
  const page = await browser.newPage();
  const id = await porthole.launch('echo ready; read -r code; exit "$code"', ON_TERMINAL);
  await page.goto(`${porthole.url}/login?token=${porthole.token}`);
  await page.goto(`${porthole.url}/processes?id=${id}`);
  await expect(page.locator(".xterm-helper-textarea")).toBeFocused();

  await expect(page.locator(".xterm-screen canvas").first()).toBeVisible();
  await expect(screen(page)).toHaveCount(0);
  await page.keyboard.type("5\n");
  await expect(runHeader(page)).toContainText("Exit code 5");
});
