import { cutOffControls, expectAccessible } from "../support/appearance";
import {
  button,
  expect,
  ON_TERMINAL,
  openRun,
  runHeader,
  runRows,
  screen,
  screenLines,
  socketsOpenedBy,
  test,
} from "../support/browser";

test.for(["light", "dark"] as const)(
  "axe finds nothing serious in the %s scheme",
  async (colorScheme, { page, porthole }) => {
    await page.emulateMedia({ colorScheme });
    await porthole.run("exit 3");
    await porthole.run("sleep 9", { timeout_seconds: 0.05 });
    await openRun(page, await porthole.launch("echo out; echo err >&2; sleep 300", { name: "web" }));
    await expect(screen(page)).toContainText("err");
    await button(page, "Find").click();
    await expectAccessible(page);

    await page.getByRole("tab", { name: "History" }).click();
    await expect(page.getByRole("region", { name: "Output history" })).toBeVisible();
    await expectAccessible(page);

    await page.keyboard.press("Control+k");
    await expect(page.getByRole("dialog").getByRole("option", { name: /^web/ })).toBeVisible();
    await expectAccessible(page);

    // Letters alone could be part of a run's random id.
    await page.keyboard.type("zzz!");
    await expect(page.getByText("Nothing matches.")).toBeVisible();
    await expectAccessible(page);

    await page.getByRole("dialog").getByRole("combobox").clear();
    await page.getByRole("option", { name: /Launch a process/ }).click();
    await button(page.getByRole("dialog"), "Launch").click();
    await expect(page.getByText("Enter a command to run.")).toBeVisible();
    await expectAccessible(page);

    await page.goto("/connect");
    await button(page, "Create token").click();
    await expect(button(page, "Revoke Claude Code")).toBeVisible();
    await expectAccessible(page);

    await page.goto("/signin?error=link");
    await expect(button(page, "Sign in")).toBeEnabled();
    await expectAccessible(page);
  },
);

test("at 390 px there is one pane at a time, nothing is cut off, and an ended terminal reflows", async ({
  page,
  porthole,
}) => {
  await page.setViewportSize({ width: 390, height: 780 });
  const wide = "0123456789".repeat(10);
  await porthole.run(`printf ${wide}`, ON_TERMINAL);
  await porthole.launch("sleep 300", { name: "a name that is much too long for so narrow a screen as this" });
  await page.goto("/processes");
  await expect(runRows(page)).toHaveCount(2);
  expect(await cutOffControls(page)).toEqual([]);

  await runRows(page).last().click();
  await expect(runRows(page)).toHaveCount(0);
  await expect.poll(async () => (await screenLines(page)).length).toBe(3);
  expect((await screenLines(page)).join("")).toBe(wide);

  await button(page, "Back to the list").click();
  await runRows(page).first().click();
  await button(page, "Find").click();
  expect(await cutOffControls(page)).toEqual([]);

  await page.getByRole("navigation").getByRole("link", { name: "Connect" }).click();
  await expect(button(page, "Create token")).toBeVisible();
  expect(await cutOffControls(page)).toEqual([]);
});

test("the open pane lives on when a phone is turned, and the list gets its width back", async ({
  page,
  porthole,
}) => {
  const sockets = socketsOpenedBy(page);
  await openRun(page, await porthole.launch("echo ready; cat"));
  await expect(screen(page)).toContainText("ready");
  const widthOf = async (pane) =>
    Math.round((await page.locator(`[data-panel]#${pane}`).boundingBox()).width);
  const listWidth = await widthOf("list");
  await button(page, "Find").click();
  await page.keyboard.type("draft");

  await page.setViewportSize({ width: 390, height: 780 });
  await expect(runRows(page)).toHaveCount(0);
  await expect.poll(() => widthOf("detail")).toBe(390);
  for (const box of ["[data-group]", "#detail > div"])
    await expect(page.locator(box)).toHaveCSS("touch-action", "auto");
  await page.setViewportSize({ width: 1280, height: 720 });
  await expect.poll(() => widthOf("list")).toBe(listWidth);
  await expect(page.locator("input:focus")).toHaveValue("draft");
  expect(sockets.filter((address) => address.includes("/stream"))).toHaveLength(1);

  await page.setViewportSize({ width: 390, height: 780 });
  await expect(runRows(page)).toHaveCount(0);
  await button(page, "Back to the list").click();
  await expect.poll(() => widthOf("list")).toBe(390);
});

test("a command that would be drawn backwards reads in the order in which it runs", async ({
  page,
  porthole,
}) => {
  await openRun(page, await porthole.launch(": \u202eab; read -r _", { name: "❤️ \u2067x" }));
  await page.getByRole("tab", { name: "Metrics" }).click();
  await expect(page.getByRole("table", { name: "Processes of the run" })).toContainText("ab; read");
  for (const place of [runRows(page), runHeader(page)]) {
    await expect(place).toContainText(/❤️ ‹U\+2067›x.*: ‹U\+202E›ab; read/);
  }
  await page.keyboard.press("Control+k");
  await expect(page.getByRole("dialog").getByRole("option", { name: /ab; read/ })).toBeVisible();
  expect(await page.content()).not.toMatch(/\p{Bidi_Control}/u);
});
