import { expectAccessible } from "../support/appearance";
import { button, expect, expectClipboard, test } from "../support/browser";
import { startJava, startXvfb } from "../support/java";

test("a JVM is attached from the overview, shows its freeze and deadlock, and is detached", async ({
  page,
}) => {
  await using xvfb = await startXvfb();
  await using jvm = await startJava("Patient", { display: xvfb.display });
  await page.goto("/processes");
  const card = page.getByRole("region", { name: "Running IDEs and JVMs" });
  await card
    .getByRole("button", { name: `Attach Patient` })
    .filter({ hasText: `pid ${jvm.pid}` })
    .click();
  await expect(page.getByRole("radio", { name: "Health" })).toBeChecked({ timeout: 50_000 });
  const health = page.getByRole("region", { name: "Health" });
  await expect(health.getByRole("status")).toHaveText("The UI responds");
  await expect(health.getByRole("figure")).toHaveCount(4);

  await jvm.tell("freeze", "frozen");
  await expect(health.getByRole("status")).toHaveText("The UI is frozen");
  const freeze = health.getByRole("list", { name: "Freezes" }).getByRole("listitem").first();
  await expect(freeze.locator("summary")).toContainText(
    /Still frozen.*org\.example\.slow Patient\$Freezer\.run/,
  );
  await freeze.locator("summary").click();
  await expect(freeze.getByRole("figure")).toContainText("Semaphore.acquireUninterruptibly");
  await jvm.tell("thaw", "thawed");
  await jvm.tell("fail", "\nfailed");
  await jvm.tell("deadlock");
  await expect(health.getByRole("list", { name: "Deadlock" })).toContainText("indexer");
  await expect(health.getByRole("list", { name: "Errors" })).toContainText("Saving failed");
  await expectAccessible(page);

  await button(page, "Detach").click();
  await expect(page.getByRole("radio", { name: "Browse" })).toBeChecked();
  await button(page, "IDE: Porthole").click();
  await expect(page.getByRole("menuitem", { name: `Attach to Patient (pid ${jvm.pid})` })).toBeVisible();
});

test("a JVM that refuses gives an option to copy, and one without a window says so in the Inspector", async ({
  page,
  porthole,
}) => {
  await using refusing = await startJava("Bare", { options: ["-XX:+DisableAttachMechanism"] });
  await page.goto("/explorer");
  await button(page, "IDE: Porthole").click();
  await page.getByRole("menuitem", { name: `Attach to Bare (pid ${refusing.pid})` }).click();
  await button(page, "Copy").click({ timeout: 50_000 });
  await expectClipboard(page, `-javaagent:${porthole.home}/jvm/agent.jar=${porthole.home}/jvm`);

  await using plain = await startJava("Bare");
  await page.goto("/inspector");
  await button(page, `Bare pid ${plain.pid} Attach`).click();
  await expect(page.getByText("Bare has no window.")).toBeVisible();
  await expect(button(page, `Bare pid ${plain.pid} · attached`)).toBeVisible();
});
