import { rmSync } from "node:fs";
import { expectAccessible } from "../support/appearance";
import { button, expect, runHeader, runRows, testOnSharedServer as test } from "../support/browser";
import { git, makeWorktrees } from "../support/worktrees";

test("worktrees are told apart and narrowed to, and one that has gone is cleared", async ({
  page,
  porthole,
}) => {
  const files = { Procfile: "web: sleep 300 # $PORTHOLE_PORT_DB" };
  const [main, linked] = makeWorktrees(porthole.project, "shop", files, ["fix-cart"]);
  await porthole.call("stack_up", { file: main, wait: true });
  const { ports, moved_ports } = await porthole.call("stack_up", { file: linked, wait: true });
  const filter = page.getByRole("combobox", { name: "Project and branch" });

  await page.goto("/processes");
  await expect(runRows(page)).toHaveText([/web\s*shop\s*fix-cart/, /web\s*shop\s*main/]);
  await filter.selectOption({ label: "shop@fix-cart" });
  await expect(page).toHaveURL(/project=shop&branch=fix-cart/);
  await page.reload();
  await expect(runRows(page)).toHaveText([/fix-cart/]);
  await porthole.launch("sleep 301", { working_directory: main });
  await porthole.launch("sleep 302", { working_directory: linked });
  await expect(runRows(page)).toHaveText([/sleep 302/, /web/]);
  await runRows(page).last().click();
  await expect(runHeader(page)).toContainText(/shop\s*fix-cart/);

  await page.goto("/stacks");
  const stacks = page.getByRole("listbox", { name: "Stacks" }).getByRole("option");
  await expect(stacks).toHaveText([/main/, /fix-cart/]);
  git(main, "checkout", "-b", "next");
  await expect(stacks).toHaveText([/next/, /fix-cart/]);
  await filter.selectOption({ label: "shop@fix-cart" });
  await expect(stacks).toHaveText([/fix-cart/]);
  await expect(page.getByRole("list", { name: "Ports" }).getByRole("listitem")).toHaveText([
    `DB ${ports.DB}`,
    `web ${moved_ports[0].to} (5000 was taken)`,
  ]);

  rmSync(linked, { recursive: true });
  await expect(stacks).toHaveText([/Its folder has gone/]);
  await expectAccessible(page);
  await button(page, "Clear the stack").click();
  await expect(page.getByText("No stacks match")).toBeVisible();
  await filter.selectOption({ label: "All projects" });
  await expect(stacks).toHaveText([/next/]);
});

test("a branch that is too long for its row keeps its end in view", async ({ page, porthole }) => {
  const branches = ["1", "2"].map(
    (end) => `feature/checkout-redesign-with-the-new-cart-and-payment-form-v${end}`,
  );
  const [, ...linked] = makeWorktrees(porthole.project, "blog", { Procfile: "web: sleep 300" }, branches);
  for (const file of linked) await porthole.call("stack_up", { file, wait: true });
  await page.goto("/stacks");
  const branch = page.getByRole("listbox", { name: "Stacks" }).getByText(branches[1]);
  // The page may still be settling, and move between the two measurements.
  await expect(async () => {
    const [text, frame] = [await branch.boundingBox(), await branch.locator("..").boundingBox()];
    expect(text.x).toBeLessThan(frame.x);
    expect(text.x + text.width).toBeCloseTo(frame.x + frame.width, 0);
  }).toPass({ timeout: 15_000 });
});
