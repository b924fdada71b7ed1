import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { newChat, scriptedAgent, TestChat } from "../support/chats";
import { openDatabase } from "../support/database";
import { followLink } from "../support/sessions";
import { sharedPorthole } from "../support/system";
import { addPerson } from "../support/team";

const KEY = "sk-planted-in-config";
const acpAgents = {
  plain: scriptedAgent(),
  http: scriptedAgent("http"),
  leaky: { command: "sh", args: ["-c", 'echo "bad key $KEY" >&2; exit 1'], env: { KEY } },
};
const porthole = sharedPorthole({ config: JSON.stringify({ acpAgents }) });
const write = (path: string) => ({ method: "fs/write_text_file", params: { path, content: "new" } });

test("deleting a chat stops the terminals that an earlier agent of it left", async () => {
  const chat = await newChat(porthole, "acp:plain");
  const created = await chat.ask("call", { method: "terminal/create", params: { command: "sleep 300" } });
  const status = async () =>
    (await porthole.call("get_process", { process_id: created.result.terminalId })).status;
  await chat.call("agent_restart");
  expect(await status()).toBe("RUNNING");
  await chat.call("agent_delete_chat");
  expect(await status()).toBe("FAILED");
});

test("the shared chat of someone who is now a viewer runs nothing in their name", async () => {
  const person = await addPerson(porthole, "demoted", "operator");
  const { chat_id } = await person.call("agent_new_chat", { engine_id: "acp:plain" });
  await person.call("agent_update_chat", { chat_id, shared: true });
  await porthole.call("user_update", { user_id: person.user_id, role: "viewer" });
  const chat = new TestChat(porthole, chat_id, porthole.project);
  await expect(chat.send("terminal", { command: "true" })).rejects.toThrow("may no longer run things");
});

test("a configured secret that an agent prints stays out of its chat", async () => {
  const chat = await newChat(porthole, "acp:leaky");
  await chat.send("hello");
  expect((await chat.until("error")).items[1].output).toBe("bad key (hidden)\n");
});

test("an agent's terminals, writes and automatic approvals are in the audit trail", async () => {
  const chat = await newChat(porthole, "acp:plain");
  await chat.call("agent_update_chat", { auto_approve: true });
  await chat.ask("terminal", { command: "true" });
  await chat.ask("call", write(join(chat.directory, "a.txt")));
  await chat.ask("chunks", { count: 0, ask: true });
  const { entries } = await porthole.call("audit_list", { door: "chat" });
  expect(entries.filter(({ credential_id }) => credential_id === chat.id)).toMatchObject([
    { tool: "approval", outcome: "ok", details: { decision: "automatic" } },
    { tool: "chat_write_file", user: "Scripted", details: { path: join(chat.directory, "a.txt") } },
    { tool: "chat_terminal", details: { process_id: expect.any(String) } },
  ]);
});

test("a file that is not UTF-8 is not rewritten from its damaged text", async () => {
  const chat = await newChat(porthole, "acp:plain");
  const [path, bytes] = [join(chat.directory, "old.txt"), Buffer.from("café", "latin1")];
  writeFileSync(path, bytes);
  expect((await chat.ask("call", write(path))).error?.message).toContain("not UTF-8");
  expect(readFileSync(path)).toEqual(bytes);
});

test("a request that has both a diff and a command shows both", async () => {
  const chat = await newChat(porthole, "acp:plain");
  const content = [{ type: "diff", path: "/a.txt", newText: "b" }];
  const toolCall = { toolCallId: "t", content, rawInput: { command: "make clean" } };
  const options = [{ optionId: "no", kind: "reject_once", name: "No" }];
  await chat.send("call", { method: "session/request_permission", params: { toolCall, options } });
  expect((await chat.decide("reject_once")).content).toMatchObject([
    { kind: "command", text: "make clean" },
    { kind: "diff", text: "b" },
  ]);
});

test("the last of very many usage reports is kept", async () => {
  const chat = await newChat(porthole, "acp:plain");
  await chat.send("usage", 10_000);
  expect((await chat.until("idle")).controls.usage.tokens).toBe(10_000);
});

test("a sign-in made with a chat's token ends with the token, after a crash too", async () => {
  const chat = await newChat(porthole, "acp:http");
  const token = (await chat.ask("inspect")).mcpServers[0].headers[0].value.replace("Bearer ", "");
  const { session } = await followLink(`${porthole.url}/login?token=${token}`);
  const status = async () => (await porthole.tryCall("whoami", {}, session)).status;
  expect(await status()).toBe(200);
  await porthole.crash();
  await porthole.start();
  expect(await status()).toBe(401);
});

test("a removed person's shared chats stay, and their private ones go", async () => {
  const leaver = await addPerson(porthole, "leaver", "operator");
  const start = async () => (await leaver.call("agent_new_chat", { engine_id: "acp:plain" })).chat_id;
  const [shared, hidden] = [new TestChat(porthole, await start(), ""), await start()];
  await leaver.call("agent_update_chat", { chat_id: shared.id, shared: true });
  await shared.send("a teammate's words");
  await shared.until("idle");

  await porthole.call("user_remove", { user_id: leaver.user_id });
  await porthole.stop();
  await porthole.start();
  const { items, chat } = await shared.timeline();
  expect([items[0].text, chat.owner.name]).toEqual(["a teammate's words", "a former member"]);
  expect((await porthole.tryCall("agent_send", { chat_id: shared.id, text: "more" })).status).toBe(403);
  using database = openDatabase(porthole);
  expect(database.prepare("SELECT id FROM Chat").pluck().all()).not.toContain(hidden);
});
