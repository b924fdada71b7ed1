import { existsSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { newChat, scriptedAgent, TestChat } from "../support/chats";
import { PIXEL } from "../support/png";
import { startPorthole } from "../support/porthole";
import { sharedPorthole } from "../support/system";
import { addPerson } from "../support/team";

const acpAgents = {
  plain: scriptedAgent(),
  seeing: scriptedAgent("images"),
  absent: { command: "no-such-agent" },
};
const config = JSON.stringify({ acpAgents });
const porthole = sharedPorthole({ config });
const PIXEL_BLOCK = { type: "image", mimeType: "image/png", data: PIXEL.data };

const textsOf = async (chat: TestChat, wanted: string) =>
  (await chat.timeline()).items.filter(({ kind }) => kind === wanted).map(({ text }) => text);
const queueOf = async (chat: TestChat) =>
  (await chat.timeline()).queue.map(({ text, held }) => ({ text, held }));

/** Begins a turn, and gives the way to end it. */
async function keepBusy(chat: TestChat, then = "true") {
  await chat.send("shell", { command: `until test -e go; do sleep 0.02; done; ${then}` });
  return () => writeFileSync(join(chat.directory, "go"), "");
}

describe("the queue", () => {
  test("messages go in order after the turn, as they were edited", async () => {
    const chat = await newChat(porthole, "acp:plain");
    const finish = await keepBusy(chat);
    const [one, two] = [await chat.send("one"), await chat.send("two"), await chat.send("three")];
    expect(one).toEqual({ queued: true, message_id: expect.any(String) });
    await chat.call("agent_edit_queued", { message_id: one.message_id, text: "first" });
    await expect(chat.call("agent_edit_queued", { message_id: one.message_id, text: " " })).rejects.toThrow(
      "empty",
    );
    await chat.call("agent_withdraw_queued", { message_id: two.message_id });
    finish();
    expect((await chat.until("idle")).queue).toEqual([]);
    expect((await textsOf(chat, "agent")).slice(1)).toEqual(["You said: first", "You said: three"]);
    await expect(chat.call("agent_withdraw_queued", { message_id: one.message_id })).rejects.toThrow(
      "not queued",
    );
    expect(await chat.send("four")).toEqual({ queued: false });
  });

  test("a file whose name is edited out of a message is no longer mentioned", async () => {
    const chat = await newChat(porthole, "acp:plain");
    await chat.send("stall", { obeys: true });
    const { message_id } = await chat.send("See @.env and @a", undefined, { mentions: [".env", "a", "b"] });
    await chat.call("agent_edit_queued", { message_id, text: "See @a" });
    const [{ mentions }] = (await chat.timeline()).queue;
    expect(mentions).toEqual([join(chat.directory, "a"), join(chat.directory, "b")]);
  });

  test("messages that are sent at once each get one turn", async () => {
    const chat = await newChat(porthole, "acp:plain");
    const texts = Array.from({ length: 10 }, (_, number) => `m${number}`);
    await Promise.all(texts.map((text) => chat.send(text)));
    await chat.until("idle");
    expect((await textsOf(chat, "agent")).toSorted()).toEqual(texts.map((text) => `You said: ${text}`));
  });

  test("Stop holds the queue, and a held message goes only when it is sent", async () => {
    const chat = await newChat(porthole, "acp:plain");
    await chat.send("stall", { obeys: true });
    const { message_id } = await chat.send("later");
    await chat.call("agent_cancel");
    await chat.ask("inspect");
    expect(await queueOf(chat)).toEqual([{ text: "later", held: true }]);
    await chat.call("agent_send_queued", { message_id });
    expect((await chat.until("idle")).items.at(-1).text).toBe("You said: later");
    expect(await queueOf(chat)).toEqual([]);
  });

  test("so does a failed turn, and a full queue refuses more", async () => {
    const chat = await newChat(porthole, "acp:plain");
    const fail = await keepBusy(chat, "exit 1");
    for (let count = 0; count < 20; count += 1) await chat.send("later");
    await expect(chat.send("more")).rejects.toThrow("20 messages are queued");
    fail();
    expect((await chat.until("error")).queue.filter(({ held }) => held)).toHaveLength(20);
  });

  test("only its author edits a message, the owner may withdraw it, and it does not outlast their access", async () => {
    const chat = await newChat(porthole, "acp:plain");
    const guest = await addPerson(porthole, "guest", "operator");
    await chat.call("agent_update_chat", { shared: true });
    const finish = await keepBusy(chat);
    const queued = async () => ({
      message_id: (await guest.call("agent_send", { chat_id: chat.id, text: "hi" })).message_id,
    });
    const [first, { message_id }] = [await queued(), await chat.send("mine"), await queued()];
    expect((await guest.tryCall("agent_withdraw_queued", { chat_id: chat.id, message_id })).status).toBe(403);
    await expect(chat.call("agent_edit_queued", { ...first, text: "forged" })).rejects.toThrow("author");
    await chat.call("agent_withdraw_queued", first);
    await chat.call("agent_update_chat", { shared: false });
    finish();
    expect((await chat.until("idle")).items.at(-1).text).toContain("guest may no longer write");
    expect(await queueOf(chat)).toEqual([{ text: "hi", held: true }]);
  });

  test.each(["SIGTERM", "SIGKILL"] as const)("it is held, with its images, after a %s", async (signal) => {
    await using server = await startPorthole({ config });
    const chat = await newChat(server, "acp:seeing");
    await chat.send("stall", { obeys: true });
    const { message_id } = await chat.send("inspect", {}, { images: [PIXEL] });
    await server.stop(signal);
    await server.start();
    expect(await queueOf(chat)).toEqual([{ text: "inspect {}", held: true }]);
    await chat.call("agent_send_queued", { message_id });
    await chat.until("idle");
    expect((await chat.report()).prompt.at(-1)).toEqual(PIXEL_BLOCK);
  });
});

describe("images", () => {
  const pngOf = (bytes: number) => ({
    ...PIXEL,
    data: Buffer.concat([Buffer.from(PIXEL.data, "base64")], bytes).toString("base64"),
  });

  test("reach the agent, with or without text, are in no log, and go with the chat", async () => {
    const { chat_id } = await porthole.call("agent_new_chat", { engine_id: "acp:seeing", images: [PIXEL] });
    const chat = new TestChat(porthole, chat_id, porthole.project);
    const [{ image_id }] = (await chat.until("idle")).items[0].images;
    expect((await chat.report()).prompt).toEqual([PIXEL_BLOCK]);
    const { prompt } = await chat.ask("inspect", {}, { images: [PIXEL] });
    expect(prompt).toEqual([{ type: "text", text: "inspect {}" }, PIXEL_BLOCK]);
    await chat.ask("say", "{}", { images: [pngOf(2.5 * 1024 * 1024)] });

    expect(await chat.call("agent_get_image", { image_id })).toEqual(PIXEL);
    await expect(chat.call("agent_get_image", { image_id: "../../../owner.token" })).rejects.toThrow(
      "no such image",
    );
    const stranger = await addPerson(porthole, "stranger", "admin");
    expect((await stranger.tryCall("agent_get_image", { chat_id, image_id })).status).toBe(404);
    const records = JSON.stringify(await porthole.call("audit_list")) + porthole.read("logs/server.log");
    expect(records).not.toContain(PIXEL.data.slice(0, 20));
    await chat.call("agent_delete_chat");
    expect(existsSync(join(porthole.home, "chats", chat_id))).toBe(false);
  });

  test.each([
    [[{ mime_type: "image/svg+xml", data: btoa("<svg/>") }], "mime_type"],
    [[{ ...PIXEL, data: btoa("<html>") }], "Image 1 is not a PNG"],
    [[PIXEL, { ...PIXEL, mime_type: "image/gif" }], "Image 2 is image/png, not image/gif"],
    [[{ ...PIXEL, data: `data:image/png;base64,${PIXEL.data}` }], "base64"],
    [[PIXEL, pngOf(2.5 * 1024 * 1024)], "2.5 MB together"],
    [Array.from({ length: 11 }, () => PIXEL), "10"],
    [[], "must not be empty"],
  ])("bad ones are refused (%#)", async (images, message) => {
    const chat = await newChat(porthole, "acp:seeing");
    await expect(chat.call("agent_send", { images })).rejects.toThrow(message);
    expect((await chat.timeline()).items).toEqual([]);
  });

  test("an engine that takes none refuses the whole message, and no chat is left of a first one", async () => {
    const chat = await newChat(porthole, "acp:plain");
    const [message, refusal] = [
      { text: "look", images: [PIXEL] },
      "Scripted does not take images, so nothing was sent",
    ];
    await expect(chat.call("agent_send", message)).rejects.toThrow(refusal);
    expect((await chat.timeline()).items).toEqual([]);
    const chatIds = async () =>
      (await porthole.call("agent_list_chats")).chats.map(({ chat_id }) => chat_id).toSorted();
    const before = await chatIds();
    await expect(porthole.call("agent_new_chat", { engine_id: "acp:plain", ...message })).rejects.toThrow(
      refusal,
    );
    expect(await chatIds()).toEqual(before);
  });

  test("those of a withdrawn message are deleted", async () => {
    const chat = await newChat(porthole, "acp:seeing");
    await chat.send("stall", { obeys: true });
    const { message_id } = await chat.send("look", undefined, { images: [PIXEL] });
    await chat.call("agent_withdraw_queued", { message_id });
    expect(readdirSync(join(porthole.home, "chats", chat.id, "images"))).toEqual([]);
  });
});

describe("a switch of engines", () => {
  test("hands on the question that the first engine failed to answer, whole", async () => {
    const chat = await newChat(porthole, "acp:absent");
    const question = `Why is the cart empty? ${"log ".repeat(20_000)}`;
    await chat.send(question, undefined, { mentions: ["cart.ts"], images: [PIXEL] });
    await chat.until("error");
    await chat.call("agent_update_chat", { engine_id: "acp:seeing" });
    await chat.send("inspect");
    await chat.until("idle");
    const [earlier, image] = JSON.parse((await textsOf(chat, "agent")).join("")).prompt;
    expect(earlier.text).toMatch(/no answer yet[^]*Why is the cart empty\?[^]*cart\.ts/);
    expect(image).toEqual(PIXEL_BLOCK);
    expect(await textsOf(chat, "notice")).toEqual([]);
  });

  test("gives the transcript with no word of a failure to resume", async () => {
    const chat = await newChat(porthole, "acp:plain");
    await chat.ask("say", '"plum"');
    await chat.call("agent_update_chat", { engine_id: "acp:seeing" });
    expect((await chat.ask("inspect")).prompt[0].text).toContain('Assistant: "plum"');
    expect(await textsOf(chat, "notice")).toEqual([]);
  });
});
