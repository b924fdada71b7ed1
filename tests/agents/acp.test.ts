import { mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { WebSocket } from "ws";
import { newChat, scriptedAgent } from "../support/chats";
import { StreamClient, upgradeStatus } from "../support/stream";
import { eventually } from "../support/stacks";
import { isAlive, sharedPorthole } from "../support/system";
import { addPerson, bearer, callingWith } from "../support/team";

const acpAgents = {
  plain: scriptedAgent(),
  full: scriptedAgent("resume", "http"),
  locked: scriptedAgent("locked"),
  missing: { command: "no-such-agent" },
};
const mcpServers = {
  notes: { command: "sh", args: ["-c", "exit"], env: { KEY: "s3cret" } },
  far: { url: "http://127.0.0.1:1/sse" },
};
const porthole = sharedPorthole({ config: JSON.stringify({ acpAgents, mcpServers }) });

const watch = (id: string, token = porthole.token) =>
  new StreamClient(new WebSocket(`${porthole.url}/chat?id=${id}`, { headers: bearer(token) }));

/** The timeline that a socket's frames add up to. */
function itemsSeenBy({ received }) {
  const items = [];
  for (const frame of received) {
    for (const item of frame.items ?? []) items[item.index] = { ...item };
    if (frame.type === "append") items[frame.index].text += frame.text;
  }
  return items;
}

describe.concurrent("a turn", () => {
  test("every kind of update lands in order, and one process serves the next turn too", async () => {
    const chat = await newChat(porthole, "acp:full");
    expect((await chat.call("agent_get_health")).pid).toBeUndefined();
    await chat.send("tour");
    const { items, controls } = await chat.until("idle");
    expect(items).toMatchObject([
      { kind: "user", text: "tour", by: "owner" },
      { kind: "thought", text: "Thinking." },
      { kind: "agent", text: "Let me look." },
      { kind: "plan", entries: [{ text: "Edit", status: "completed" }] },
      {
        kind: "tool_call",
        text: "Edit a.txt",
        status: "completed",
        diffs: [{ old_text: "a\n", new_text: "b\n" }],
      },
      { kind: "tool_call", status: "failed", output: "no" },
      { kind: "agent", text: "Done." },
    ]);
    expect(controls).toMatchObject({
      commands: [{ name: "review", hint: "branch" }],
      usage: { tokens: 1200, cost: 0.02 },
    });

    await chat.call("agent_set_option", { option_id: "model", value: "large" });
    expect((await chat.timeline()).controls.options).toMatchObject([{ id: "model", value: "large" }]);
    const health = await chat.call("agent_get_health");
    const { pid, prompt } = await chat.ask("inspect", {}, { mentions: ["a b.txt"] });
    expect([pid, prompt[1].uri]).toEqual([health.pid, `file://${chat.directory}/a%20b.txt`]);
    expect(health.memory_bytes).toBeGreaterThan(1e6);
    expect(JSON.stringify(health.protocol_log)).toMatch(/initialize.*session\/new/);
    expect(JSON.stringify(health)).not.toMatch(/s3cret|ph_/);
  });

  test("a watcher that leaves and returns sees each chunk once, and can still answer the request", async () => {
    const chat = await newChat(porthole, "acp:plain");
    using first = watch(chat.id);
    await chat.send("chunks", { count: 20, delayMs: 20, ask: true });
    await first.until(() => itemsSeenBy(first)[1]?.text.includes("5"));
    first.socket.terminate();
    using second = watch(chat.id);

    const approval = await chat.decide("allow_once");
    expect(approval).toMatchObject({
      title: "Scripted asks: Clean up",
      content: [{ kind: "command", text: "rm -r build" }],
    });
    expect(approval.expires_time).toBeUndefined();
    const { items } = await chat.until("idle");
    expect(items[1].text).toBe(Array.from({ length: 20 }, (_, index) => `${index + 1} `).join(""));
    expect(await chat.report()).toEqual({ outcome: "selected", optionId: "my-allow_once" });
    await eventually(() => expect(itemsSeenBy(second)).toEqual(items));
  });

  test("Stop cancels a waiting request, and auto-approval answers without asking", async () => {
    const chat = await newChat(porthole, "acp:plain");
    await chat.send("chunks", { count: 1, ask: true });
    await chat.approval();
    expect(await chat.send("more")).toMatchObject({ queued: true });
    await chat.call("agent_cancel");
    expect([(await chat.timeline()).state, await chat.report()]).toEqual(["idle", { outcome: "cancelled" }]);

    await chat.call("agent_update_chat", { auto_approve: true });
    expect((await chat.ask("chunks", { count: 0, ask: true })).optionId).toBe("my-allow_once");
    await chat.call("agent_set_option", { option_id: "acp.mode", value: "code" });
    expect((await chat.ask("inspect")).mode).toBe("code");
  });

  test.for([true, false])(
    "Stop keeps late words, and ends an agent that ignores it (obeys: %s)",
    async (obeys) => {
      const chat = await newChat(porthole, "acp:plain");
      await chat.send("stall", { obeys });
      const { pids } = await eventually(() => chat.report());
      await chat.call("agent_cancel");
      const { state, items } = await chat.timeline();
      expect([state, items[1].text.endsWith("Late words."), items[2].text]).toEqual([
        "idle",
        obeys,
        "Stopped.",
      ]);
      expect(pids.map(isAlive)).toEqual([obeys, obeys]);
    },
  );

  test("an unknown request is answered with -32601", async () => {
    const chat = await newChat(porthole, "acp:plain");
    expect((await chat.ask("call", { method: "_demo/unknown" })).error.code).toBe(-32601);
  });
});

describe.concurrent("failures", () => {
  test("a crash shows its stderr, and the next message carries the transcript to a new process", async () => {
    const chat = await newChat(porthole, "acp:plain");
    await chat.ask("say", '"the word is ```plum```"');
    await chat.send("crash");
    expect((await chat.until("error")).items.slice(-2)).toMatchObject([
      { kind: "tool_call", status: "cancelled" },
      {
        kind: "error",
        text: "Scripted exited with code 3.",
        output: expect.stringContaining("out of cheese"),
      },
    ]);
    const { prompt } = await chat.ask("inspect");
    expect(prompt[0].text).toMatch(/````\nUser: say[^]*Assistant: "the word is ```plum```"/);
    expect((await chat.timeline()).items.at(-2).text).toContain("could not resume");
    expect((await chat.ask("inspect")).prompt).toHaveLength(1);
  });

  test("a missing command is named, in the chat, the list and a test", async () => {
    const chat = await newChat(porthole, "acp:missing");
    await chat.send("hello");
    const problem = expect.stringContaining("no-such-agent was not found");
    expect((await chat.until("error")).items[1].text).toEqual(problem);
    expect((await porthole.call("agent_list_engines")).engines.at(-1)).toMatchObject({
      status: "error",
      problem,
    });
    expect(await porthole.call("agent_test_engine", { engine_id: "acp:missing" })).toEqual({
      success: false,
      message: problem,
    });
    expect((await porthole.call("agent_test_engine", { engine_id: "acp:plain" })).message).toBe(
      "Connected to scripted 1.0.",
    );
  });

  test.for(["key", "tty"])(
    "an agent that needs a sign-in offers its methods, and works after one (%s)",
    async (method_id) => {
      const chat = await newChat(porthole, "acp:locked");
      await chat.send("hello");
      expect((await chat.until("error")).controls.auth_methods).toMatchObject([{ id: "key" }, { id: "tty" }]);
      await chat.call("agent_authenticate", { method_id });
      expect((await chat.until("idle")).controls.auth_methods).toBeUndefined();
      expect((await chat.ask("inspect")).how).toBe("new");
      if (method_id === "key") return;
      const { items } = await chat.call("agent_get_timeline");
      const [process_id] = items.flatMap(({ process_ids = [] }) => process_ids);
      const restart = () => porthole.call("restart_process", { process_id });
      await expect(restart()).rejects.toThrow("partly hidden");
      // From then on, the database is all that knows of it.
      await eventually(() =>
        expect(() => porthole.read(`runner/journal/${process_id}.json`)).toThrow("ENOENT"),
      );
      await expect(restart()).rejects.toThrow("partly hidden");
    },
  );
});

test("a flood is stopped at the chat's limit, with a watcher that never reads", async () => {
  const chat = await newChat(porthole, "acp:plain");
  using stalled = watch(chat.id);
  await stalled.frame("chat");
  stalled.socket.pause();
  await chat.send("flood");
  const tail = () => chat.call("agent_get_timeline", { offset: 330 });
  await eventually(async () =>
    expect((await tail()).items.at(-1)?.text).toContain("so the agent was stopped"),
  );
  await expect(chat.send("more")).rejects.toThrow("Start a new one");
  await chat.call("agent_delete_chat");
});

describe.concurrent("terminals", () => {
  test.for([
    [{ command: "echo one && echo two | cat" }, { output: "one\ntwo\n", exitStatus: { exitCode: 0 } }],
    [{ command: "printf", args: ["%s", "a b; c"] }, { output: "a b; c" }],
    [{ command: "no-such-program", args: ["x"] }, { exitStatus: { exitCode: 127 } }],
    [{ command: "cat; echo $A$GIT_PAGER", env: [{ name: "A", value: "1" }] }, { output: "1cat\n" }],
    [
      {
        command:
          "git init -q paged && cd paged && git config core.pager less && touch n && git add n && seq 500 > n && git diff",
      },
      { output: expect.stringMatching(/^diff [^]*\+500\n$/), exitStatus: { exitCode: 0 } },
    ],
    [
      { command: "printf 'abc€€'", outputByteLimit: 5 },
      { output: "€", truncated: true },
    ],
    [{ command: "sleep 300", killFirst: true }, { exitStatus: { exitCode: null, signal: "SIGTERM" } }],
    [
      { command: "true", cwd: "/no/such/place" },
      { error: { message: expect.stringContaining("does not exist") } },
    ],
  ])("%j gives %j", async ([params, result]) => {
    expect(await (await newChat(porthole, "acp:plain")).ask("terminal", params)).toMatchObject(result);
  });

  test("a terminal is the chat's run in the list, and a person's stop releases the agent", async () => {
    const chat = await newChat(porthole, "acp:plain");
    await chat.send("terminal", { command: "echo listening; sleep 300" });
    const [process_id] = await eventually(async () => (await chat.timeline()).items[1].process_ids);
    const { process } = await porthole.call("wait_for_process", { process_id, pattern: "listening" });
    expect(process).toMatchObject({
      managed_by: { type: "chat", id: chat.id },
      started_by: { name: "Scripted", kind: "agent" },
    });
    await porthole.call("kill_process", { process_id });
    await chat.until("idle");
    expect((await chat.report()).output).toBe("listening\n");
  });
});

test("files inside the chat's directory are free, and all else needs a person, even with auto-approval", async () => {
  const chat = await newChat(porthole, "acp:plain");
  const inside = (name: string) => join(chat.directory, name);
  const call = (verb: string, params: object) => ({ method: `fs/${verb}_text_file`, params });
  await chat.call("agent_update_chat", { auto_approve: true });
  await chat.ask("call", call("write", { path: inside("new/..notes"), content: "1\r\n2\r\n3" }));
  expect(
    (await chat.ask("call", call("read", { path: inside("new/..notes"), line: 2, limit: 1 }))).result.content,
  ).toBe("2\r\n");
  expect((await chat.ask("call", call("read", { path: inside("none") }))).error.code).toBe(-32002);

  const outside = `${chat.directory}-sibling`;
  mkdirSync(outside);
  writeFileSync(join(outside, "secret"), "hidden");
  symlinkSync(outside, inside("door"));
  symlinkSync(join(outside, "created"), inside("dangling"));
  for (const path of [
    join(outside, "secret"),
    inside("door/secret"),
    `${inside("new")}/../../${outside.split("/").at(-1)}/secret`,
  ]) {
    await chat.send("call", call("read", { path }));
    expect((await chat.decide("reject_once")).title).toContain(`read ${outside}/secret`);
    await chat.until("idle");
    expect((await chat.report()).error.message).toContain("no person allowed it");
  }
  await chat.send("call", call("write", { path: inside("dangling"), content: "new" }));
  expect((await chat.decide("allow_once")).content).toEqual([
    { kind: "diff", label: join(outside, "created"), text: "new" },
  ]);
  await chat.until("idle");
  expect(readFileSync(join(outside, "created"), "utf8")).toBe("new");
});

test("the agent gets Porthole's MCP server alone, with a token of its own that ends with the chat", async () => {
  const [plain, full] = [await newChat(porthole, "acp:plain"), await newChat(porthole, "acp:full")];
  const [overStdio, overHttp] = [
    (await plain.ask("inspect")).mcpServers,
    (await full.ask("inspect")).mcpServers,
  ];
  expect(overStdio).toMatchObject([{ name: "porthole", env: [{ name: "PORTHOLE_TOKEN" }] }]);
  expect(JSON.stringify([overStdio, overHttp])).not.toContain("s3cret");
  expect(overHttp[0].url).toContain(`${porthole.url}/mcp`);
  expect(overHttp[0].url).toMatch(/[=,]ide\b/);

  const agent = callingWith(porthole, overHttp[0].headers[0].value.replace("Bearer ", ""));
  expect(await agent.call("whoami")).toMatchObject({ name: "Scripted", kind: "agent", role: "operator" });
  expect(await agent.statusOf("agent_get_timeline", { chat_id: full.id })).toBe(403);
  const { pid } = await full.call("agent_get_health");
  await full.call("agent_delete_chat");
  expect([await agent.statusOf("whoami"), isAlive(pid)]).toEqual([401, false]);
});

test("a chat and its requests are private until shared, and can be searched and renamed", async () => {
  const [chat, colleague] = [
    await newChat(porthole, "acp:plain"),
    await addPerson(porthole, "colleague", "admin"),
  ];
  await chat.ask("say", '"Ünique [100%]*"');
  const found = async (query: string) =>
    (await porthole.call("agent_list_chats", { query })).chats.map(({ chat_id }) => chat_id);
  await chat.call("agent_update_chat", { title: "Renamed" });
  expect([await found("ünique [100%]*"), await found("renamed"), await found("Ü*e")]).toEqual([
    [chat.id],
    [chat.id],
    [],
  ]);

  await chat.send("chunks", { count: 0, ask: true });
  const { approval_id } = await chat.approval();
  const seen = async () => [
    (await colleague.call("agent_list_chats")).chats.length,
    (await colleague.call("approval_list")).approvals.length,
  ];
  expect(await seen()).toEqual([0, 0]);
  expect(await colleague.statusOf("approval_decide", { approval_id, option_id: "my-allow_once" })).toBe(404);
  expect(await upgradeStatus(`${porthole.url}/chat?id=${chat.id}`, bearer(colleague.token))).toBe(404);

  await chat.call("agent_update_chat", { shared: true });
  expect(await seen()).toEqual([1, 1]);
  using watcher = watch(chat.id, colleague.token);
  await watcher.frame("items");
  expect(await colleague.statusOf("agent_update_chat", { chat_id: chat.id, auto_approve: true })).toBe(403);
  await chat.call("agent_update_chat", { shared: false });
  expect(await watcher.closed).toBe(1008);
  expect(JSON.stringify(await porthole.call("audit_list", { limit: 1000 }))).not.toMatch(
    /Ünique|rm -r build/,
  );
});

describe("an agent that cannot be started", () => {
  test("says that the chat's directory has gone, and works once it is back", async () => {
    const chat = await newChat(porthole, "acp:plain");
    rmSync(chat.directory, { recursive: true });
    await chat.send("hello");
    expect((await chat.until("error")).items.at(-1).text).toContain(
      `The working directory ${chat.directory} does not exist.`,
    );
    expect(JSON.stringify((await chat.timeline()).items)).not.toContain("login shell");
    writeFileSync(chat.directory, "");
    await chat.send("hello");
    expect((await chat.until("error")).items.at(-1).text).toContain(`${chat.directory} is not a directory.`);
    rmSync(chat.directory);
    mkdirSync(chat.directory);
    expect(await chat.ask("inspect")).toHaveProperty("prompt");
  });

  test.each([
    [0o755, "needs an interpreter"],
    [0o644, "is not executable"],
  ])("says what is wrong with a script of the mode %o", async (mode, cause) => {
    const command = join(porthole.directory, `agent-${mode}`);
    writeFileSync(command, "#!/no/such/shell\n", { mode });
    const { test: tried } = await porthole.call("agent_save_acp", {
      key: "odd",
      command,
      test: true,
      dry_run: true,
    });
    expect(tried.message).toContain(`The program ${command} ${cause}`);
    expect(tried.message).not.toMatch(/spawn|ENOENT/);
  });
});
