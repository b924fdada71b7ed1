import { mkdtempSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { expect, onTestFinished, test, vi } from "vitest";
import { newChat, scriptedAgent, TestChat } from "../support/chats";
import { sharedPorthole } from "../support/system";
import { callingWith } from "../support/team";
import { mountsOf, onHttp, onStdio } from "./support";

const acpAgents = { stdio: scriptedAgent(), http: scriptedAgent("http") };
const porthole = sharedPorthole({ config: JSON.stringify({ acpAgents }) });
const mounts = mountsOf(porthole);
const asRecord = (list) => Object.fromEntries(list.map(({ name, value }) => [name, value]));

/** Connects as the agent would, to the server that it was given. */
async function connectTo({ url, headers, command, args, env }) {
  const client = new Client({ name: "agent", version: "1" });
  await client.connect(
    url
      ? new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers: asRecord(headers) } })
      : new StdioClientTransport({ command, args, env: asRecord(env) }),
  );
  onTestFinished(() => client.close());
  return client;
}

async function agentOfNewChat() {
  // Outside the server's own project.
  const working_directory = mkdtempSync(join(porthole.directory, "chat-"));
  const { chat_id } = await porthole.call("agent_new_chat", { engine_id: "acp:http", working_directory });
  const chat = new TestChat(porthole, chat_id, working_directory);
  const [{ headers }] = (await chat.ask("inspect")).mcpServers;
  return { chat, agent: callingWith(porthole, asRecord(headers).Authorization.replace("Bearer ", "")) };
}

test.each(["stdio", "http"])(
  "an agent with %s gets every mount through Porthole, and the ui tools",
  async (kind) => {
    await mounts.add("near", { ...onStdio(), cwd: "/usr/share" });
    await mounts.add("far", { url: (await onHttp()).url });
    const { mcpServers } = await (await newChat(porthole, `acp:${kind}`)).ask("inspect");
    expect(mcpServers).toHaveLength(1);

    const client = await connectTo(mcpServers[0]);
    const names = (await client.listTools()).tools.map(({ name }) => name);
    expect(names).toEqual(expect.arrayContaining(["near__do", "far__do", "ui_attach"]));
    expect(JSON.parse((await client.callTool({ name: "near__do" })).content[0].text).cwd).toBe("/usr/share");
    expect((await client.callTool({ name: "far__do" })).isError).toBeUndefined();
    expect((await client.callTool({ name: "mount_list" })).content[0].text).toContain("forbidden");
  },
);

test("a session waits for a mount that is still connecting, and names one that is too late", async () => {
  const gate = join(porthole.directory, "gate");
  await mounts.add("slow", onStdio({ gate }), "connecting");
  await mounts.add("late", onStdio({ gate: `${gate}-never` }), "connecting");
  const chat = await newChat(porthole, "acp:http");
  await chat.send("inspect", {});
  await expect
    .poll(async () => JSON.stringify(await chat.call("agent_get_health")))
    .toContain("agentCapabilities");
  writeFileSync(gate, "");
  const { items } = await chat.until("idle");
  expect(items.filter(({ kind }) => kind === "notice").map(({ text }) => text)).toEqual([
    "The MCP server late is still connecting, so this chat may not have its tools.",
  ]);
  expect((await mounts.find("slow")).tools).toEqual(["slow__do"]);
});

test("a chat's agent looks at the page of its own run, and of its preview", async () => {
  const { chat, agent } = await agentOfNewChat();
  const script = `require("http").createServer((request, response) => response.setHeader("content-type", "text/html")
    .end("<title>At " + request.url + "</title>")).listen(0, "127.0.0.1", () => console.log("ready"))`;
  writeFileSync(join(chat.directory, "app.cjs"), script);
  const { process_id } = await agent.call("launch_process", {
    command: `${process.execPath} ${chat.directory}/app.cjs`,
  });
  await expect
    .poll(async () => JSON.stringify(await agent.call("read_process_output", { process_id })))
    .toContain("ready");

  expect((await agent.call("ui_attach", { process_id })).title).toBe("At /");
  const { url } = await agent.call("preview_open", { process_id });
  expect((await agent.call("ui_attach", { url: `${url}cart?item=1` })).title).toBe("At /cart?item=1");
});

test("through the dashboard's page it is still an agent of its own project", async () => {
  writeFileSync(join(porthole.project, "Procfile"), "web: cat\n");
  const { stack_id } = await porthole.call("stack_up", { file: porthole.project, wait: true });
  const { chat, agent } = await agentOfNewChat();
  const find = async (xpath: string) => (await agent.call("ui_find_by_xpath", { xpath })).matches;

  await agent.call("ui_navigate", { url: `/stacks?id=${stack_id}` });
  const stop = await vi.waitUntil(async () => (await find("//*[@aria-label='Stop the stack']"))[0], 15_000);
  await agent.call("ui_click", { component_id: stop.id });
  const approval = await vi.waitUntil(
    async () => (await porthole.call("approval_list")).approvals[0],
    15_000,
  );
  expect(approval).toMatchObject({
    requester: { kind: "agent" },
    title: expect.stringContaining("outside its own project"),
  });
  expect(approval.content[0].text).toBe(chat.directory);
  expect(await find("//button[contains(., 'Allow')]")).toEqual([]);
});
