import { expectPresentable } from "../support/appearance";
import { button, expect, test } from "../support/browser";
import { startJava } from "../support/java";

test("an admin turns scripts on, writes one in the editor, approves it and sees its result", async ({
  page,
}) => {
  await page.goto("/settings?section=scripts");
  await page.getByRole("switch", { name: "Allow scripts" }).click();
  await expect(page.getByRole("switch", { name: "Allow scripts" })).toBeChecked();
  await page.getByLabel("Deny-list").fill("\nForbidden Word \n");
  await button(page, "Save limits").click();
  await expect(page.getByLabel("Deny-list")).toHaveValue("Forbidden Word");
  await expectPresentable(page);

  await page.getByRole("link", { name: "Open the editor" }).click();
  await page.getByRole("textbox", { name: "code" }).click();
  // N and T are shortcuts elsewhere.
  await page.keyboard.type(
    'const name: string = read("whoami").name;\nconsole.log("not <b>bold</b>");\nname + "!"',
  );
  await button(page, "Run").click();
  const approvals = page.getByRole("region", { name: "Approvals" });
  await expect(approvals).toContainText('const name: string = read("whoami").name;');
  await button(approvals, "Allow once").click();
  const result = page.getByRole("region", { name: "Result" });
  await expect(result).toContainText("owner!");
  await expect(result).toContainText("not <b>bold</b>");
  await expectPresentable(page);

  await page.getByRole("textbox", { name: "code" }).fill("nothing.here");
  await button(page, "Run").click();
  await button(approvals, "Allow once").click();
  await expect(result).toContainText("Reported a failure");
});

test("Kotlin has the editor, and a choice of IDE that attaches it", async ({ page, porthole }) => {
  await using jvm = await startJava("Patient");
  await porthole.call("exec_save_settings", { enabled: true });
  await page.goto("/settings?section=scripts");
  await expect(page.getByLabel("Also denied in Kotlin")).toHaveValue(/ProcessBuilder/);
  await page.getByRole("link", { name: "Write Kotlin" }).click();
  const ide = page.getByRole("combobox", { name: "ide_id" });
  await ide.selectOption({ label: `Attach to Patient (pid ${jvm.pid})` });
  await expect(ide).toHaveValue(/^jvm-/, { timeout: 60_000 });

  const editor = page.getByRole("textbox", { name: "code" });
  await editor.fill('/* a /* nested */ note */ val text = """fun"""');
  await expect(editor.locator("span")).toHaveText(["/* a /* nested */ note */", "val", '"""fun"""']);
  await expectPresentable(page);
  await button(page, "Run").click();
  const approvals = page.getByRole("region", { name: "Approvals" });
  await expect(approvals).toContainText(`run Kotlin inside Patient (pid ${jvm.pid})`);
  await button(approvals, "Reject").click();
  await expect(page.getByRole("region", { name: "Result" })).toContainText("rejected it");
});
