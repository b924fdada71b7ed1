import { cpSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { TestChat } from "../../support/chats";
import type { Secrets } from "../../support/homes";
import { PIXEL } from "../../support/png";
import { type Porthole, ROOT } from "../../support/porthole";
import { PushDevice } from "../../support/push";
import { Receiver } from "../../support/receiver";
import { openStream } from "../../support/stream";
import { addAgent, addLink, addPerson } from "../../support/team";

const NOWHERE = "https://alerts.invalid";

export const CONFIG = `# Nothing here may age out.
retention:
  days: 0
  audit_days: 0
alerts:
  disk_percent: 100
  push_services: [${NOWHERE}]
  webhooks:
    - { url: ${NOWHERE}/topic, format: ntfy, events: [host_offline] }
exec:
  deny: [mkfs]
mcpServers:
  tracker: { command: tracker, args: --read-only, env: { KEY: "007" }, disabled: true }
acpAgents:
  scripted: { name: Scripted, command: node, args: [agent.mjs, resume, images] }
configs:
  - { name: local, provider: ollama, model: qwen3 }
`;

const STACK = `name: shop
processes:
  migrate: { command: echo migrated }
  web:
    command: echo "serving \${GREETING}"; sleep 600 "0.\${PORTHOLE_PORT_WEB}"
    ready_log_line: serving
    depends_on: { migrate: { condition: process_completed_successfully } }
`;

const PLUGIN = `export default {
  activate(porthole) {
    porthole.addTool({ name: "greet", description: "Greet.", effect: "read", run: () => ({ greeting: "Hello" }) });
  },
};
`;

async function until<Value>(find: () => Promise<Value | undefined>): Promise<Value> {
  for (let tries = 0; tries < 300; tries += 1) {
    const found = await find();
    if (found !== undefined) return found;
    await setTimeout(100);
  }
  throw new Error(`This never came: ${String(find)}`);
}

/** Leaves something of every kind that a home stores. A feature that stores more adds its part here. */
export async function useEverything(porthole: Porthole): Promise<Secrets> {
  mkdirSync(join(porthole.home, "plugins"), { recursive: true });
  writeFileSync(join(porthole.home, "plugins", "hello.mjs"), PLUGIN);
  const process_id = await makeRuns(porthole);

  writeFileSync(join(porthole.project, "process-compose.yaml"), STACK);
  const { stack_id } = await porthole.call("stack_up", {
    file: ".",
    environment: { GREETING: "tea" },
    wait: true,
  });
  const { services } = await porthole.call("stack_status", { stack_id });
  const web = services.find(({ name }: { name: string }) => name === "web");
  const { preview_id } = await porthole.call("preview_open", { process_id: web.process_id });
  await addLink(porthole, { preview_id });
  const tiles = [{ process_id }, { name: "build", kind: "chart" }, { stack_id, service: "web", wide: true }];
  const { view_id } = await porthole.call("view_save", { name: "Wall", shared: true, tiles });
  const link = await addLink(porthole, { view_id });

  await makeChat(porthole);
  await addDevice(porthole);
  return { ...(await makeTeam(porthole)), share: link.token };
}

/** Returns the id of the run on a terminal. */
async function makeRuns(porthole: Porthole): Promise<string> {
  await porthole.run("echo kept up", { restart: "on_failure" });
  const build = String.raw`echo "out é $LEVEL"; sleep 0.1; printf 'err \377\n' >&2; exit 3`;
  const built = await porthole.run(build, { name: "build", environment: { LEVEL: "2" } });
  await porthole.call("pin_process", { process_id: built.process_id });
  await porthole.run("sleep 600", { name: "slow", timeout_seconds: 0.2, memory_limit_mb: 500 });

  const prompt = String.raw`printf '\033[32mname?\033[0m '; read name; echo "hello $name"; stty size`;
  const process_id = await porthole.launch(prompt, { name: "prompt", show_in_terminal: true });
  using terminal = await openStream(porthole, process_id, "&offset=0");
  await terminal.untilText("name?");
  terminal.send({ type: "resize", cols: 100, rows: 30 });
  await until(async () => (await porthole.call("get_process_metrics", { process_id })).samples[1]);
  terminal.type("world\r");
  await terminal.frame("exit");
  return process_id;
}

async function makeChat(porthole: Porthole): Promise<void> {
  cpSync(join(ROOT, "tests", "fixtures", "acp-agent.mjs"), join(porthole.project, "agent.mjs"));
  const { chat_id } = await porthole.call("agent_new_chat", { engine_id: "acp:scripted" });
  const chat = new TestChat(porthole, chat_id, porthole.project);
  await chat.send("tour");
  await chat.until("idle");
  await chat.send("chunks", { count: 2, ask: true });
  await chat.decide("allow_once");
  await chat.until("idle");
  await chat.ask("shell", { command: "echo one > kept.txt; echo two > reverted.txt" }, { images: [PIXEL] });
  await chat.call("agent_revert_changes", { paths: ["reverted.txt"] });
  const _meta = { terminal_output_delta: { data: "No rule\n" }, terminal_exit: { exit_code: 2 } };
  await chat.send("updates", [{ isNew: true, title: "make", kind: "execute", _meta }]);
  await chat.until("idle");
  await chat.send("stall", { obeys: true });
  await chat.send("held by the stop", undefined, { images: [PIXEL] });
  await chat.call("agent_cancel");
}

/** Nothing is ever sent to it, since a home that is no hub has no box to go offline. */
async function addDevice(porthole: Porthole): Promise<void> {
  const { subscription } = new PushDevice(Object.assign(new Receiver(), { url: NOWHERE }));
  await porthole.call("alert_prepare_push");
  await porthole.call("alert_save_device", { ...subscription, label: "Phone", events: ["host_offline"] });
}

async function makeTeam(porthole: Porthole): Promise<Omit<Secrets, "share">> {
  const password = "a fixture's password";
  const operator = await addPerson(porthole, "operator", "operator");
  await operator.call("account_set_password", { password });
  const body = JSON.stringify({ name: "operator", password });
  const signedIn = await fetch(`${porthole.url}/login`, { method: "POST", body });
  const viewer = await addPerson(porthole, "viewer", "viewer");
  const revoked = await addAgent(porthole, "revoked");
  await porthole.call("token_revoke", { token_id: revoked.token_id });

  const agent = await addAgent(porthole, "bot", operator.user_id);
  const stopping = agent.call("kill_process", { process_id: await porthole.launch("sleep 600") });
  const { approval_id } = await until(async () => (await porthole.call("approval_list")).approvals[0]);
  await porthole.call("approval_decide", { approval_id, option_id: "allow_once" });
  await stopping;
  await viewer.tryCall("launch_process", { command: "true" });

  return {
    password,
    operator: operator.token,
    viewer: viewer.token,
    agent: agent.token,
    revoked: revoked.token,
    cookie: signedIn.headers.get("set-cookie")?.split(";")[0] ?? "",
    key: signedIn.headers.get("porthole-key") ?? "",
    invite: viewer.invite_url.split("code=")[1] ?? "",
  };
}
