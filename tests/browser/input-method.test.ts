import type { Locator } from "@playwright/test";
import { expect, testOnSharedServer as test } from "../support/browser";
import { newChat, scriptedAgent } from "../support/chats";

/** What Safari sends for a key that ends a composition. No input method can be driven in a test. */
const pressAsInSafari = (field: Locator, key: string) =>
  field.dispatchEvent("keydown", { key, keyCode: 229, isComposing: false });

test("the Enter that confirms an input method's text sends no message", async ({ page, porthole }) => {
  await porthole.call("agent_save_acp", { key: "scripted", ...scriptedAgent() });
  const chat = await newChat(porthole, "acp:scripted");
  await page.goto(`/agents?chat=${chat.id}`);
  const message = page.getByLabel("Message", { exact: true });
  await message.fill("日本");
  await expect(page.getByRole("button", { name: "Send", exact: true })).toBeEnabled();
  await pressAsInSafari(message, "Enter");
  await page.keyboard.insertText("語");
  await message.press("Enter");
  await expect(page.getByText(/^You said/)).toHaveText(/日本語$/);
});

test("an input method's keys launch nothing, and leave a filter as it is", async ({ page }) => {
  await page.goto("/processes");
  const filter = page.getByPlaceholder("Filter by name");
  await filter.fill("日本");
  await pressAsInSafari(filter, "Escape");
  await page.keyboard.insertText("語");
  await expect(filter).toHaveValue("日本語");

  await page.getByRole("button", { name: /^Launch/ }).click();
  const command = page.getByLabel("Command", { exact: true });
  await command.fill("echo 日本");
  await pressAsInSafari(command, "Enter");
  await page.keyboard.insertText("語");
  await command.press("Enter");
  await expect(page.getByRole("region", { name: "Run", exact: true })).toContainText("echo 日本語");
});
