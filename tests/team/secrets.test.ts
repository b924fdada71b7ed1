import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { newChat, scriptedAgent } from "../support/chats";
import { subscribe } from "../support/events";
import { StackFolder, upStack } from "../support/stacks";
import { sharedPorthole } from "../support/system";
import { addAgent, addLink, addPerson, bearer } from "../support/team";

const SECRET = "hunter2hunter2";
const COMMAND = `API_KEY=${SECRET} sh -c 'sleep 300; :' --password ${SECRET} postgres://app:${SECRET}@db`;
const MASKED = "API_KEY=*** sh -c 'sleep 300; :' --password *** postgres://app:***@db";
const porthole = sharedPorthole({ config: JSON.stringify({ acpAgents: { plain: scriptedAgent() } }) });

/** The answers of every tool that only reads, with no input and with each of these. */
async function allThatIsShownTo(caller, ...inputs: object[]) {
  const { tools } = await (await porthole.fetch("/api/tools", { headers: bearer(caller.token) })).json();
  const shown = {
    metrics: await (await porthole.fetch("/metrics", { headers: bearer(caller.token) })).text(),
  };
  for (const { name } of tools.filter(({ effect, toolset }) => effect === "read" && toolset !== "arch")) {
    const limit = name === "wait_for_process" ? { max_wait_seconds: 0 } : {};
    const answers = [{}, ...inputs].map((input) => caller.tryCall(name, { ...input, ...limit }));
    shown[name] = JSON.stringify(await Promise.all(answers));
  }
  return shown;
}

const placesWith = (text: string, shown: object) =>
  Object.keys(shown).filter((name) => shown[name].includes(text));

test("a command's secrets are hidden from viewers, guests and other agents, and no filter finds them", async () => {
  const viewer = await addPerson(porthole, "viewer", "viewer");
  const [author, other] = [await addAgent(porthole, "author"), await addAgent(porthole, "other")];
  await using events = await subscribe(porthole, other.token);
  const { process_id } = await author.call("launch_process", { command: COMMAND });
  const guest = await addLink(porthole, { process_ids: [process_id] });
  const found = async (caller, query: string) => (await caller.call("list_processes", { query })).processes;

  for (const caller of [viewer, guest, other]) {
    const shown = await allThatIsShownTo(caller, { process_id });
    expect(placesWith(SECRET, shown)).toEqual([]);
    expect(placesWith(MASKED, shown)).toEqual(expect.arrayContaining(["get_process", "list_processes"]));
    expect(await found(caller, "API_KEY=h")).toEqual([]);
    expect(await found(caller, "API_KEY=")).toHaveLength(1);
  }
  await expect.poll(() => JSON.stringify(events.events)).toContain(MASKED);
  expect(JSON.stringify(events.events)).not.toContain(SECRET);
  for (const caller of [porthole, author])
    expect(await found(caller, SECRET)).toMatchObject([{ command: COMMAND }]);
  await porthole.call("kill_process", { process_id });
});

test("an agent does not learn a command's secrets by restarting it", async () => {
  const agent = await addAgent(porthole, "restarter");
  const { process_id } = await agent.call("restart_process", { process_id: await porthole.launch(COMMAND) });
  await agent.call("kill_process", { process_id });
  expect((await agent.call("get_process", { process_id })).command).toBe(MASKED);
});

test("a probe's output and the variables in names reach neither viewers, guests nor /metrics", async () => {
  const viewer = await addPerson(porthole, "watcher", "viewer");
  await using events = await subscribe(porthole, viewer.token);
  await using stack = await upStack(
    porthole,
    `name: shop-\${KEY}
processes:
  db-\${KEY}:
    command: sleep 300
    readiness_probe: {exec: {command: "echo refused $KEY; exit 1"}, failure_threshold: 1}
  web-\${STAGE:-dev}:
    command: TOKEN=${SECRET} sleep 300
    depends_on: {db-${SECRET}: {condition: process_completed}}
`,
    { environment: { KEY: SECRET } },
  );
  const { "db-${KEY}": db } = await stack.until({ "db-${KEY}": "failed", "web-dev": "running" });
  expect(db.reason).toContain(`refused ${SECRET}`);
  const { process_id } = db;

  for (const caller of [viewer, await addLink(porthole, { process_ids: [process_id] })]) {
    const shown = await allThatIsShownTo(caller, { process_id }, { stack_id: stack.id }, { only: "ended" });
    expect(placesWith(SECRET, shown)).toEqual([]);
    expect(shown.get_process).toContain("The readiness probe exited with code 1. An operator can see more.");
  }
  const metrics = await (await porthole.fetch("/metrics")).text();
  expect([metrics.includes("web-dev"), metrics.includes(SECRET)]).toEqual([true, false]);
  await expect.poll(() => JSON.stringify(events.events)).toContain("An operator can see more");
  expect(JSON.stringify(events.events)).not.toContain(SECRET);
  expect((await stack.control(`db-${SECRET}`, "stop")).name).toBe("shop-${KEY}");
});

test("a stack's stored variables serve others only to start the same files", async () => {
  await using stack = new StackFolder(porthole, {
    "process-compose.yaml": "processes: {web: {command: 'echo ${KEY}'}}",
    "spy.yaml": "processes: {'x-${KEY}': {command: 'echo ${KEY}'}}",
  });
  await stack.up({ environment: { KEY: SECRET }, wait: true });
  const { file } = stack;
  const overrides = [join(stack.directory, "spy.yaml")];
  for (const other of [await addPerson(porthole, "teammate", "operator"), await addAgent(porthole, "spy")]) {
    for (const input of [{ file }, { file, overrides }])
      expect(JSON.stringify(await other.call("stack_inspect", input))).not.toContain(SECRET);
    expect(await other.statusOf("stack_up", { file, overrides })).toBe(409);
    await other.call("stack_up", { file, wait: true });
    expect(await stack.outputOf("web")).toBe(`${SECRET}\n`);
  }
  expect((await stack.inspect()).services[0].command).toBe(`echo ${SECRET}`);
});

test("a viewer of a shared chat is not shown the secrets in its agent's commands", async () => {
  const viewer = await addPerson(porthole, "reader", "viewer");
  const chat = await newChat(porthole, "acp:plain");
  await chat.call("agent_update_chat", { shared: true });
  const command = `API_KEY=${SECRET} true`;
  const content = [{ type: "content", content: { type: "text", text: JSON.stringify({ command }) } }];
  await chat.ask("tool", { title: command, rawInput: { command, environment: { DB: SECRET } }, content });
  const { items } = await viewer.call("agent_get_timeline", { chat_id: chat.id });
  const call = items.find(({ kind }) => kind === "tool_call");
  expect(call).toMatchObject({ text: "API_KEY=*** true", input: expect.stringContaining("API_KEY=***") });
  expect(JSON.stringify(call)).not.toContain(SECRET);
});

test("the environment of a removed run or stack is in no file of the home", async () => {
  const environment = { KEY: "only-in-the-environment" };
  const filesWithIt = () =>
    readdirSync(porthole.home, { recursive: true, withFileTypes: true })
      .filter(
        (entry) =>
          entry.isFile() && readFileSync(join(entry.parentPath, entry.name)).includes(environment.KEY),
      )
      .map(({ name }) => name);
  const { process_id } = await porthole.run("true", { environment });
  const stack = await upStack(porthole, "processes: {job: {command: 'true ${KEY}'}}", {
    environment,
    wait: true,
  });
  const job = await stack.runOf("job");
  expect(filesWithIt()).not.toEqual([]);

  await porthole.call("stack_remove", { stack_id: stack.id });
  for (const id of [process_id, job.process_id]) await porthole.call("remove_process", { process_id: id });
  await expect.poll(filesWithIt).toEqual([]);
});

test("an agent finds a stack's secrets neither in its file's commands nor among the box's processes", async () => {
  // Agents may read the output of probes, in which an earlier test has put the usual one.
  const secret = "swordfish";
  const file = `processes: {web: {command: "TOKEN=${secret} sh -c 'sleep 300; :' \${KEY}"}}`;
  await using stack = await upStack(porthole, file, { environment: { KEY: secret }, wait: true });
  const { process_id } = await stack.runOf("web");
  const metrics = async () => JSON.stringify(await porthole.call("get_process_metrics", { process_id }));
  await expect.poll(metrics).toContain(secret);
  const shown = await allThatIsShownTo(
    await addAgent(porthole, "curious"),
    { process_id },
    { file: stack.file },
  );
  expect(placesWith(secret, shown)).toEqual([]);
  expect(placesWith("TOKEN=***", shown)).toContain("stack_inspect");
});
