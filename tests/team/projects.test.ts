import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { beforeAll, expect, test, vi } from "vitest";
import { newChat, scriptedAgent } from "../support/chats";
import { upStack } from "../support/stacks";
import { sharedPorthole } from "../support/system";
import { addAgent, addPerson, bearer } from "../support/team";
import { makeWorktrees } from "../support/worktrees";

const porthole = sharedPorthole({ config: JSON.stringify({ acpAgents: { http: scriptedAgent("http") } }) });
let mine: string, theirs: string, token: string, stack_id: string, process_id: string;

const from = (project: string, tool: string, input: object) =>
  porthole.tryCall(tool, input, { ...bearer(token), "x-porthole-project": project });

async function decided(option_id: string, call: ReturnType<typeof from>) {
  const approval = await vi.waitUntil(
    async () => (await porthole.call("approval_list")).approvals[0],
    15_000,
  );
  await porthole.call("approval_decide", { approval_id: approval.approval_id, option_id });
  return { ...approval, status: (await call).status };
}

beforeAll(async () => {
  const files = { "process-compose.yaml": "name: shop\nprocesses: {web: {command: cat}}" };
  [mine, theirs] = makeWorktrees(porthole.project, "shop", files, ["fix"]);
  ({ token } = await addAgent(porthole, "bot"));
  // One token serves all the sessions of a client, so having started it gives no right to it.
  const { body } = await from(theirs, "stack_up", { file: ".", wait: true });
  [stack_id, process_id] = [body.stack_id, body.services[0].process_id];
});

test.each<[string, () => object, string]>([
  ["kill_process", () => ({ process_id }), "stop the service web"],
  ["restart_process", () => ({ process_id }), "restart the service web"],
  ["write_process_input", () => ({ process_id, input_data: "\u0003" }), "type into the service web"],
  ["stack_control", () => ({ stack_id, service: "web", action: "stop" }), "stop web of the stack shop@fix"],
  ["stack_control", () => ({ stack_id, action: "restart" }), "restart the stack shop@fix"],
  ["stack_down", () => ({ stack_id }), "stop the stack shop@fix"],
  ["stack_apply", () => ({ stack_id }), "apply an edit to the stack shop@fix"],
  ["stack_remove", () => ({ stack_id }), "remove the stack shop@fix"],
])("from another worktree, %s needs a person", async (tool, input, action) => {
  expect(await decided("reject_once", from(mine, tool, input()))).toMatchObject({
    title: `bot wants to ${action} in ${theirs}, outside its own project`,
    status: 403,
  });
  expect((await porthole.call("get_process", { process_id })).status).toBe("RUNNING");
});

test("a folder that holds several checkouts is the project of none", async () => {
  for (const project of ["/", dirname(theirs)])
    expect((await decided("reject_once", from(project, "stack_down", { stack_id }))).status).toBe(403);
});

test("a chat's agent cannot claim another project", async () => {
  const chat = await newChat(porthole, "acp:http");
  const authorization = (await chat.ask("inspect")).mcpServers[0].headers[0].value;
  const call = porthole.tryCall("stack_down", { stack_id }, { authorization, "x-porthole-project": theirs });
  const { status, content } = await decided("reject_once", call);
  expect([status, content[0].text]).toEqual([403, chat.directory]);
});

test("starting needs a person only if it would stop something, and shows no variable", async () => {
  expect((await from(mine, "stack_up", { file: theirs })).status).toBe(200);
  writeFileSync(join(theirs, "process-compose.yaml"), "name: shop\nprocesses: {api: {command: cat}}");
  const start = from(mine, "stack_control", { stack_id, action: "start" });
  expect((await decided("reject_once", start)).status).toBe(403);
  const asked = await decided(
    "allow_once",
    from(mine, "stack_up", { file: theirs, environment: { KEY: "hush" } }),
  );
  expect(asked).toMatchObject({
    title: expect.stringContaining("stop web of the stack shop@fix, and replace the variables of that stack"),
    status: 200,
  });
  expect(JSON.stringify(asked)).not.toContain("hush");
});

test("in its own project it does not ask, from a subfolder or through a link either", async () => {
  const [subfolder, link] = [join(theirs, "src"), join(porthole.project, "link")];
  mkdirSync(subfolder);
  symlinkSync(theirs, link);
  expect((await from(subfolder, "stack_control", { stack_id, action: "restart" })).status).toBe(200);
  expect((await from(link, "stack_remove", { stack_id })).status).toBe(200);
});

test("replacing another project's variables or overrides needs a person", async () => {
  const files = {
    "process-compose.yaml": "processes: {web: {command: cat}}",
    "more.yaml": "environment: [A=1]",
  };
  await using stack = await upStack(porthole, files);
  const up = (input: object) => from(mine, "stack_up", { file: stack.file, ...input });
  for (const [what, input] of Object.entries({
    variables: { environment: { KEY: "mine" } },
    overrides: { overrides: [join(stack.directory, "more.yaml")] },
  }))
    expect(await decided("reject_once", up(input))).toMatchObject({
      title: expect.stringContaining(`replace the ${what} of the stack`),
      status: 403,
    });
  expect((await up({})).body).toMatchObject({ pending: false, overrides: [] });
});

test("so does starting a service whose end would stop another project's stack", async () => {
  await using stack = await upStack(
    porthole,
    `processes:
      web: {command: cat}
      check: {command: "true", disabled: true, availability: {exit_on_end: true}}
      report: {command: "true", disabled: true, depends_on: {check: {condition: process_completed}}}
      lint: {command: "true", disabled: true}`,
  );
  const start = (service: string) =>
    from(mine, "stack_control", { stack_id: stack.id, service, action: "start" });
  const up = (service: string) => from(mine, "stack_up", { file: stack.file, services: [service] });
  for (const call of [() => start("check"), () => up("check"), () => up("report")])
    expect(await decided("reject_once", call())).toMatchObject({
      title: expect.stringContaining("start check, whose end can stop the stack"),
      status: 403,
    });
  expect((await start("lint")).status).toBe(200);
  await stack.down();
  expect((await up("check")).status).toBe(200);
});

test("its user's named or supervised run in another worktree needs a person, who is asked once", async () => {
  const [user, other] = [
    await addPerson(porthole, "ann", "operator"),
    await addPerson(porthole, "bob", "operator"),
  ];
  const agent = await addAgent(porthole, "ann's bot", user.user_id);
  const launch = async (by, more: object) =>
    (await by.call("launch_process", { command: "cat", working_directory: theirs, ...more })).process_id;
  const kill = (id: string, project = mine) =>
    porthole.tryCall(
      "kill_process",
      { process_id: id },
      { ...bearer(agent.token), "x-porthole-project": project },
    );

  for (const [by, more, words] of [
    [user, { name: "dev" }, `stop the process dev in ${theirs}, outside`],
    [user, { restart: "always" }, "outside its own project"],
    [other, { name: "bobs" }, "started by bob"],
  ] as const)
    expect(await decided("allow_once", kill(await launch(by, more)))).toMatchObject({
      title: expect.stringContaining(words),
      status: 200,
    });
  for (const [by, more, project] of [
    [user, {}, mine],
    [user, { name: "near" }, theirs],
    [agent, { name: "own", restart: "always" }, mine],
  ] as const)
    expect((await kill(await launch(by, more), project)).status).toBe(200);
});
