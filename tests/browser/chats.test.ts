import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expectPresentable } from "../support/appearance";
import { button, expect, signIn, testOnSharedServer as test } from "../support/browser";
import { newChat, scriptedAgent } from "../support/chats";
import { PIXEL } from "../support/png";
import { addPerson } from "../support/team";
import { makeWorktrees } from "../support/worktrees";

const field = (page, label: string) => page.getByLabel(label, { exact: true });
const region = (page, name: string) => page.getByRole("region", { name });
const attached = (page) => page.getByRole("img", { name: /^attached image/ });

async function chatWith(porthole, ...traits: string[]) {
  const key = traits.join("") || "plain";
  await porthole.call("agent_save_acp", { key, ...scriptedAgent("traceless", ...traits), name: key });
  return newChat(porthole, `acp:${key}`);
}

/** Pastes or drops a PNG of noise, which does not compress. */
function bring(page, how: "paste" | "drop", side = 20) {
  return field(page, "Message").evaluate(
    async (box, [type, length]) => {
      const canvas = new OffscreenCanvas(length, length);
      const noise = new Uint8ClampedArray(length * length * 4).map((_, at) =>
        at % 4 === 3 ? 255 : Math.random() * 256,
      );
      canvas.getContext("2d").putImageData(new ImageData(noise, length), 0, 0);
      const data = new DataTransfer();
      data.items.add(new File([await canvas.convertToBlob()], "shot.png", { type: "image/png" }));
      const init = { bubbles: true, cancelable: true, clipboardData: data, dataTransfer: data };
      box.dispatchEvent(type === "paste" ? new ClipboardEvent(type, init) : new DragEvent(type, init));
    },
    [how, side],
  );
}

test("an agent's own command shows its output and its exit code", async ({ page, porthole }) => {
  const chat = await chatWith(porthole);
  await page.goto(`/agents?chat=${chat.id}`);
  const _meta = { terminal_output_delta: { data: "<b>No rule</b>\n" }, terminal_exit: { exit_code: 2 } };
  await chat.send("updates", [{ isNew: true, title: "make", kind: "execute", status: "completed", _meta }]);
  await expect(page.getByRole("button", { name: /make/, expanded: true })).toContainText("Exit code 2");
  await expect(page.getByRole("figure", { name: "Output" })).toContainText("<b>No rule</b>");
});

test("a turn's changes are read and reverted, and a later edit takes a second yes", async ({
  page,
  porthole,
}) => {
  const chat = await chatWith(porthole);
  const file = join(chat.directory, "a.txt");
  writeFileSync(file, "one\n-- two\n");
  await page.goto(`/agents?chat=${chat.id}`);
  await chat.ask("shell", { command: "sed -i s/two/three/ a.txt; echo new > b.txt" });
  const changes = region(page, "Changes of turn 1");
  await expect(changes).toContainText(/2 files changed\s*\+2 −1/);
  await changes.getByRole("button", { name: /^a\.txt/ }).click();
  await expect(changes.getByRole("figure", { name: "a.txt" })).toHaveText("1one2−-- two2+-- three");
  await expectPresentable(page);

  await button(changes, "Revert b.txt").click();
  await button(page.getByRole("dialog"), "Revert").click();
  await expect(changes.getByRole("button", { name: /^b\.txt/ })).toContainText("Reverted");
  writeFileSync(file, "mine\n");
  await button(changes, "Revert the turn").click();
  await button(page.getByRole("dialog"), "Revert").click();
  await expect(page.getByRole("dialog")).toContainText("Later edits would be lost in a.txt");
  expect(readFileSync(file, "utf8")).toBe("mine\n");
  await button(page, "Force the revert").click();
  // While the dialog is open, every button behind it counts as hidden.
  await expect(page.getByRole("dialog")).toBeHidden();
  await expect(button(changes, "Revert the turn")).toBeHidden();
  expect(readFileSync(file, "utf8")).toBe("one\n-- two\n");
});

test("images are pasted, dropped and attached, and a refusal or a reload loses nothing", async ({
  page,
  porthole,
}) => {
  await chatWith(porthole, "images");
  const chat = await chatWith(porthole);
  await page.goto(`/agents?chat=${chat.id}`);
  await bring(page, "paste", 1100);
  await bring(page, "drop");
  await page.locator("input[type=file]").setInputFiles([
    { name: "misnamed.jpg", mimeType: "image/jpeg", buffer: Buffer.from(PIXEL.data, "base64") },
    { name: "notes.pdf", mimeType: "application/pdf", buffer: Buffer.from("%PDF") },
  ]);
  await expect(page.getByText("notes.pdf is not a PNG")).toBeVisible();
  await expect(attached(page)).toHaveCount(3);
  await button(page, "Remove attached image 2").click();
  await field(page, "Message").fill("look");
  await button(page, "Send").click();
  await expect(page.getByText("plain does not take images")).toBeVisible();
  await expectPresentable(page);

  await page.reload();
  await expect(field(page, "Message")).toHaveValue("look");
  await expect(attached(page)).toHaveCount(2);
  await chat.call("agent_update_chat", { engine_id: "acp:images" });
  await button(page, "Send").click();
  await expect(region(page, "Timeline").getByRole("img", { name: "image 1" })).toHaveJSProperty(
    "naturalWidth",
    1100,
  );
  const [{ images }] = (await chat.until("idle")).items;
  expect(images.map(({ mime_type }) => mime_type)).toEqual(["image/jpeg", "image/png"]);
  await expect(attached(page)).toHaveCount(0);
  await page.reload();
  await expect(field(page, "Message")).toHaveValue("");
});

test("messages are queued, edited, withdrawn, and held by Stop", async ({ page, porthole }) => {
  const chat = await chatWith(porthole);
  await chat.send("stall", { obeys: true });
  await page.goto(`/agents?chat=${chat.id}`);
  const rows = region(page, "Queued messages").getByRole("listitem");
  for (const text of ["one", "two"]) {
    await field(page, "Message").fill(text);
    await button(page, "Queue").click();
    await expect(field(page, "Message")).toHaveValue("");
  }
  await button(rows.last(), "Withdraw").click();
  await expect(rows).toHaveCount(1);
  await button(rows, "Edit").click();
  await field(page, "Queued message").fill("first");
  await expectPresentable(page);
  await button(rows, "Save").click();
  await button(page, "Stop").click();
  await expect(rows).toContainText(/On hold[^]*first/);
  await button(rows, "Send this message").click();
  await expect(region(page, "Timeline")).toContainText("You said: first");
  await chat.until("idle");

  await chat.send("shell", { command: "until test -e go; do sleep 0.02; done" });
  await chat.send("hasty");
  await expect(rows).toHaveText([/hasty/]);
  await button(rows, "Edit").click();
  await field(page, "Queued message").fill("careful");
  writeFileSync(join(chat.directory, "go"), "");
  await button(rows, "Send as a new message").click();
  await expect(region(page, "Timeline")).toContainText("You said: careful");
});

test("a new chat's draft outlasts a reload, and starts in a worktree", async ({ page, porthole }) => {
  await chatWith(porthole);
  const [main] = makeWorktrees(porthole.project, "shop", { a: "1" });
  await page.goto("/agents?chat=new");
  await field(page, "Message").fill("hello");
  await field(page, "Directory").fill(main);
  await page.getByRole("switch", { name: "New worktree" }).click();
  await field(page, "Branch").fill("fix-cart");
  await page.reload();
  await button(page, "Send").click();
  await expect(region(page, "Timeline")).toContainText("You said: hello");
  await expect(page.getByRole("region", { name: "Chat", exact: true }).locator("header")).toContainText(
    "fix-cart",
  );

  const [{ worktree }] = (await porthole.call("agent_list_chats")).chats;
  writeFileSync(join(worktree.path, "a"), "2");
  await button(page, "Delete").click();
  await button(page, "Delete the chat").click();
  await expect(page.getByText("It has changes that are not committed.")).toBeVisible();
  await expect(field(page, "Message")).toHaveValue("");
});

test("the next person at a browser finds no draft", async ({ browser, porthole }) => {
  await chatWith(porthole);
  await using context = await browser.newContext({ baseURL: porthole.url });
  const page = await context.newPage();
  const stored = async () => JSON.stringify(await context.storageState({ indexedDB: true }));
  const draftAs = async (name: string) => {
    await signIn(context, (await addPerson(porthole, name, "operator")).token);
    await page.goto("/agents?chat=new");
    await expect(field(page, "Message")).toHaveValue("");
    await expect.poll(stored).not.toContain("porthole.draft.");
    await field(page, "Message").fill("private");
    await bring(page, "paste");
    await expect.poll(stored).toContain("image/png");
  };
  await draftAs("first");
  await draftAs("second");
  await page.keyboard.press("Control+k");
  await page.getByRole("dialog").getByRole("combobox").fill("Sign out");
  await page.keyboard.press("Enter");
  await page.waitForURL(/signin/);
  expect(await stored()).not.toContain("porthole.draft.");
});
