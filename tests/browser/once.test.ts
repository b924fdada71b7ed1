import { button, expect, openRun, screen, test } from "../support/browser";

test("a double click acts once", async ({ page, porthole }) => {
  const callsOf = async (tool: string) => (await porthole.call("audit_list", { tool })).entries.length;
  // Slow enough for the first click's call to be over before the second.
  const slowly = { delay: 150 };

  await page.goto("/tools?tool=launch_process");
  await page.getByRole("form", { name: "Input" }).getByRole("textbox").first().fill("echo once");
  await button(page, "Run").dblclick(slowly);
  await expect(page.getByText("process_id").first()).toBeVisible();

  await page.goto("/connect");
  await button(page, "Create token").dblclick();
  await expect(page.getByText("It is shown only once.")).toBeVisible();

  await openRun(
    page,
    (await porthole.call("list_processes", { include_terminated: true })).processes[0].process_id,
  );
  await button(page, "Share this run").dblclick();
  await button(page, "Create link").dblclick(slowly);
  await expect(page.getByText("It is shown only once.")).toBeVisible();

  await page.goto("/settings?section=people");
  await button(page, "Add a person").click();
  await page.getByLabel("Name").fill("ada");
  await button(page, "Add and invite").dblclick();
  await expect(page.getByText("It is shown only once.")).toBeVisible();

  const tools = ["launch_process", "token_create", "share_create", "user_create"];
  expect(await Promise.all(tools.map(callsOf))).toEqual([1, 1, 1, 1]);
});

test("keys typed right after T go to the new terminal, and are not shortcuts", async ({ page, porthole }) => {
  await page.goto("/processes");
  await expect(button(page, "New terminal").first()).toBeVisible();
  let letThrough;
  const typed = new Promise((resolve) => (letThrough = resolve));
  await page.route("**/trpc/launch_process*", (route) => typed.then(() => route.continue()));
  await page.keyboard.type("techo not at$((1 + 1))\n");
  letThrough();

  await expect(screen(page)).toContainText("not at2");
  await expect(page.getByRole("dialog")).toHaveCount(0);
  expect((await porthole.call("list_processes")).processes).toHaveLength(1);
});
