import { expectAccessible, expectPresentable } from "../support/appearance";
import {
  button,
  expect,
  framesSentBy,
  ON_TERMINAL,
  openRun,
  screen,
  signIn,
  testOnSharedServer as test,
} from "../support/browser";
import { addPerson } from "../support/team";

const rowCount = (page) => screen(page).locator("> div").count();

test("two people share a terminal, and one has the keyboard", async ({ page, browser, porthole }) => {
  const id = await porthole.launch("cat", { ...ON_TERMINAL, name: "pairing" });
  await openRun(page, id);
  await expect(page.locator(".xterm textarea")).toBeFocused();
  await page.keyboard.type("first\n");
  await expect(screen(page)).toContainText("first");
  await expect(page.getByText("watching")).toHaveCount(0);

  const { token } = await addPerson(porthole, "second", "operator");
  await using context = await browser.newContext({
    baseURL: porthole.url,
    viewport: { width: 1000, height: 560 },
  });
  await signIn(context, token);
  const other = await context.newPage();
  const sent = framesSentBy(other);
  await openRun(other, id);
  await expect(other.getByText("Your keys are not sent.")).toBeVisible();
  await other.keyboard.type("ignored");
  await expect(other.getByText("Ask for it, or take it.")).toBeVisible();
  const tall = await rowCount(page);
  expect(await rowCount(other)).toBe(tall);
  expect(sent).toEqual([]);

  await button(other, "Ask for it").click();
  await button(page, "Not now").click();
  await expect(button(page, "Give it")).toBeHidden();
  await expect(other.getByText("They said not now.")).toBeVisible();
  await button(other, "Ask for it").click();
  await page.getByRole("button", { name: "2 watching" }).click();
  await expect(page.getByText("asks for it")).toBeVisible();
  await button(other, "Stop asking").click();
  await expect(page.getByText("asks for it")).toBeHidden();
  await page.keyboard.press("Escape");
  await button(other, "Ask for it").click();
  await expect(button(page, "Give it")).toBeVisible();
  await expectAccessible(page);
  await button(page, "Give it").click();
  await expect.poll(() => rowCount(page)).toBeLessThan(tall);
  await other.keyboard.type("mine\n");
  await expect(screen(page)).toContainText("mine");
  await expectPresentable(page);

  await button(page, "Take it").click();
  await expect.poll(() => rowCount(other)).toBe(tall);
  await page.getByRole("button", { name: "2 watching" }).click();
  await button(page, "Release the keyboard").click();
  await expect(other.getByText("Your keys are not sent.")).toBeHidden();
});
