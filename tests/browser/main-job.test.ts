import { button, expect, expectLines, runHeader, test } from "../support/browser";

test("a person signs in, launches a program, sees its output, types to it and stops it", async ({
  context,
  page,
  porthole,
}) => {
  await context.clearCookies();
  await page.goto(porthole.signInUrl);
  await page.getByRole("navigation").getByRole("link", { name: "Processes" }).click();
  await button(page, "Launch").click();
  const dialog = page.getByRole("dialog");
  await dialog.getByLabel("Command").fill('echo ready; read -r name; echo "hello $name"; sleep 300');
  await dialog.getByRole("radio", { name: "Terminal" }).click();
  await button(dialog, "Launch").click();
  await expectLines(page, ["ready"]);

  await expect(page.getByLabel("Terminal input")).toBeFocused();
  await page.keyboard.type("Ada\n");
  await expectLines(page, ["ready", "Ada", "hello Ada"]);

  await button(page, "Stop").click();
  await expect(runHeader(page)).toContainText("Stopped by");
  expect((await porthole.call("list_processes")).processes).toEqual([]);
});
