import { expect, test, vi } from "vitest";
import { newChat, scriptedAgent } from "../support/chats";
import { lockDatabase } from "../support/database";
import { startPorthole } from "../support/porthole";
import { upStack } from "../support/stacks";
import { addPerson } from "../support/team";

const config = JSON.stringify({ acpAgents: { plain: scriptedAgent() } });

test("a change that was answered has its audit entry, though the server is killed at the answer", async () => {
  await using porthole = await startPorthole();
  const names = ["ada", "bo", "cy"];
  for (const name of names) {
    await porthole.call("user_create", { name, role: "admin" });
    await porthole.crash();
    await porthole.start();
  }
  const { entries } = await porthole.call("audit_list", { tool: "user_create" });
  expect(entries.map(({ outcome, details }) => [outcome, details.name]).toReversed()).toEqual(
    names.map((name) => ["ok", name]),
  );
});

test("on a locked database a change fails, says that nothing changed, and has changed nothing", async () => {
  await using porthole = await startPorthole({ config });
  const stack = await upStack(porthole, "processes:\n  web:\n    command: sleep 600\n", { wait: true });
  const chat = await newChat(porthole, "acp:plain");
  const { user_id, token_id } = await addPerson(porthole, "ada", "operator");
  const [stack_id, chat_id] = [stack.id, chat.id];
  const changes = {
    stack_down: { stack_id },
    stack_remove: { stack_id },
    stack_control: { stack_id, service: "web", action: "restart" },
    agent_send: { chat_id, text: "hello" },
    agent_update_chat: { chat_id, shared: true },
    agent_delete_chat: { chat_id },
    agent_new_chat: { engine_id: "acp:plain" },
    token_revoke: { token_id },
    token_create: { label: "new" },
    user_update: { user_id, role: "admin" },
    user_remove: { user_id },
    view_save: { name: "mine", tiles: [] },
  };
  const state = async () => ({
    services: await stack.services(),
    chats: await porthole.call("agent_list_chats"),
    items: (await chat.timeline()).items,
    users: (await porthole.call("user_list")).users.map(({ name, role }) => [name, role]),
    tokens: (await porthole.call("token_list")).tokens.map(({ label }) => label),
    views: await porthole.call("view_list"),
  });
  const before = await state();

  {
    using _lock = lockDatabase(porthole);
    const answers = await Promise.all(
      Object.entries(changes).map(async ([tool, input]) => {
        const { status, body } = await porthole.tryCall(tool, input);
        return [tool, status, body.error?.message.split(".")[0]];
      }),
    );
    expect(answers).toEqual(Object.keys(changes).map((tool) => [tool, 503, "Nothing was changed"]));
    expect(await state()).toEqual(before);
  }

  await stack.down();
  await chat.send("hello");
  await porthole.crash();
  await porthole.start();
  expect((await stack.services()).web.state).toBe("stopped");
  expect((await chat.timeline()).items[0]).toMatchObject({ kind: "user", text: "hello" });
});

test("the audit trail says that a script failed, and names the person who was changed or removed", async () => {
  await using porthole = await startPorthole({ config });
  const allow = async () => {
    const { approval_id } = await vi.waitUntil(
      async () => (await porthole.call("approval_list")).approvals[0],
      15_000,
    );
    await porthole.call("approval_decide", { approval_id, option_id: "allow_always" });
  };
  await porthole.call("exec_save_settings", { enabled: true });
  await Promise.all([porthole.call("exec_execute_script", { code: "throw new Error('no')" }), allow()]);
  await porthole.tryCall("exec_execute_script", { code: "for (;;);", timeout_ms: 100 });
  const { user_id } = await addPerson(porthole, "ada", "operator");
  await porthole.call("user_update", { user_id, role: "viewer" });
  await porthole.call("user_remove", { user_id });

  const entriesOf = async (tool: string) => (await porthole.call("audit_list", { tool })).entries;
  expect(await entriesOf("exec_execute_script")).toMatchObject([
    { outcome: "failed" },
    { outcome: "failed" },
  ]);
  for (const tool of ["user_update", "user_remove"])
    expect(await entriesOf(tool)).toMatchObject([{ outcome: "ok", details: { person: "ada" } }]);
});

test.each(["locked", "without a server"])(
  "a shutdown that is %s also stops a service between two runs",
  async (how) => {
    await using porthole = await startPorthole();
    const service = "{command: exit 1, availability: {restart: always, backoff_seconds: 600}}";
    const stack = await upStack(porthole, `processes: {job: ${service}}`);
    const { process_id } = (await stack.until({ job: "restarting" })).job;
    {
      using _lock = lockDatabase(porthole);
      expect((await porthole.tryCall("kill_process", { process_id })).status).toBe(503);
      if (how === "without a server") await porthole.crash();
      expect((await porthole.cli(["shutdown"])).code).toBe(0);
    }
    await porthole.start();
    await stack.until({ job: { state: "stopped", process_id } });
  },
);
