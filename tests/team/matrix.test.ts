import { join } from "node:path";
import { beforeAll, describe, expect, test, vi } from "vitest";
import { subscribe } from "../support/events";
import { ROOT } from "../support/porthole";
import { upStack } from "../support/stacks";
import { openStream, upgradeStatus } from "../support/stream";
import { sharedPorthole } from "../support/system";
import { APP, portsOf } from "../support/previews";
import { addAgent, addLink, addPerson, bearer } from "../support/team";
import { CALLERS, RULES, TOOL_DOORS } from "./who-may";

const SECRET = "planted-secret";
const mock = {
  command: process.execPath,
  args: [join(ROOT, "tests", "fixtures", "mcp-server.mjs")],
  env: { KEY: SECRET },
};
const config = JSON.stringify({
  configs: [{ name: "model", provider: "openai", model: "m", apiKey: SECRET, baseUrl: "http://127.0.0.1:1" }],
  mcpServers: { mock, remote: { url: "http://127.0.0.1:1", headers: { key: SECRET }, disabled: true } },
});
const porthole = sharedPorthole({ config, args: ["--log-level", "debug"], env: { SERVER_KEY: SECRET } });

let chat = "";
const tokens = { nobody: "ph_unknown" };
let [tools, shared, other, stack] = [[], "", "", undefined];

beforeAll(async () => {
  const environment = { KEY: SECRET };
  shared = await porthole.launch('echo shown; sleep 300 "$(test "$KEY" && echo 1)"', {
    environment,
    wait_for_pattern: "shown",
  });
  other = await porthole.launch("echo hidden-run; sleep 300", {
    environment,
    name: "hidden-run",
    wait_for_pattern: "run",
  });
  const service = "processes: {hidden-service: {command: 'sh -c \"sleep 300; :\" ${TOKEN}'}}";
  stack = await upStack(
    porthole,
    { "process-compose.yaml": service, ".env": `TOKEN=${SECRET}` },
    { wait: true },
  );

  ({ chat_id: chat } = await porthole.call("agent_new_chat", { engine_id: "llm:model" }));
  await porthole.call("agent_update_chat", { chat_id: chat, shared: true });
  tokens.link = (await addLink(porthole, { process_ids: [shared] })).token;
  tokens.agent = (await addAgent(porthole, "bot")).token;
  for (const role of ["viewer", "operator", "admin"])
    tokens[role] = (await addPerson(porthole, `a ${role}`, role)).token;
  await vi.waitUntil(async () => (await porthole.call("mount_list")).mounts[0].state === "connected", 30_000);
  tools = (await porthole.call("tool_list")).tools.filter(
    ({ name }) => !name.includes("__") || name === "mock__report",
  );
});

const ruleOf = (name: string) => RULES.find((rule) => rule.tools.includes(name));

/** Input that reaches the check on a run or stack. Any other gets a field that no tool takes, so nothing runs. */
function inputFor({ input_schema: { properties = {} }, effect }, process_id: string) {
  const limits = {
    ...("max_wait_seconds" in properties && { max_wait_seconds: 0 }),
    ...("query" in properties && { query: "n" }),
  };
  if (effect === "read" && "process_id" in properties) return { process_id, ...limits };
  if (effect === "read" && "stack_id" in properties) return { stack_id: stack.id };
  return { no_such_field: true };
}

const post = (path: string, caller: string, body: object, headers = {}) =>
  porthole.fetch(path, {
    method: "POST",
    body: JSON.stringify(body),
    headers: { ...bearer(tokens[caller]), "content-type": "application/json", ...headers },
  });

/** Each gives the error's code, if there is one. */
const DOORS = {
  async HTTP(caller, tool, input) {
    return (await (await post(`/api/tools/${tool.name}`, caller, input)).json()).error?.code;
  },
  async "tRPC by name"(caller, tool, input) {
    const { error } = await (await post("/trpc/anyTool", caller, { name: tool.name, input })).json();
    return error?.data?.porthole_code ?? error?.code;
  },
  async tRPC(caller, tool, input) {
    if (tool.name.includes("__")) return DOORS["tRPC by name"](caller, tool, input);
    const query = `/trpc/${tool.name}?input=${encodeURIComponent(JSON.stringify(input))}`;
    const response =
      tool.effect === "read"
        ? porthole.fetch(query, { headers: bearer(tokens[caller]) })
        : post(`/trpc/${tool.name}`, caller, input);
    const { error } = await (await response).json();
    return error?.data?.porthole_code ?? error?.code;
  },
  async MCP(caller, tool, input) {
    const request = {
      jsonrpc: "2.0",
      id: 1,
      method: "tools/call",
      params: { name: tool.name, arguments: input },
    };
    const response = await post("/mcp", caller, request, { accept: "application/json, text/event-stream" });
    return /"error\\?":\{\\?"code\\?":\\?"(\w+)/.exec(await response.text())?.[1];
  },
};

test("every tool and route has a rule, and every rule a tool or route", async () => {
  expect(tools.map(({ name }) => String(name)).toSorted()).toEqual(
    RULES.flatMap((rule) => rule.tools).toSorted(),
  );
  const namesAt = async (point: string) =>
    (await porthole.call("arch_list_extensions_for_ep", { extension_point_name: point })).extensions.map(
      ({ name }) => name,
    );
  const sockets = (await namesAt("porthole.socketRoutes")).map((path) => `WebSocket ${path}`);
  const routes = [...(await namesAt("porthole.httpRoutes")), ...sockets];
  expect(new Set(routes)).toEqual(new Set([...TOOL_DOORS, ...RULES.flatMap((rule) => rule.routes)]));
});

describe.each(CALLERS)("as %s", (caller) => {
  const refusal = caller === "nobody" ? "unauthenticated" : "forbidden";

  test.each(Object.keys(DOORS))("each tool over %s is allowed or refused as the rules say", async (door) => {
    const outcomes = await Promise.all(
      tools.map(async (tool) => {
        const code = await DOORS[door](caller, tool, inputFor(tool, shared));
        return [tool.name, code === "forbidden" || code === "unauthenticated" ? code : "allowed"];
      }),
    );
    // Over MCP everyone is an agent, with no more than their own rights.
    const may = ({ callers }) => callers.includes(caller) && (door !== "MCP" || callers.includes("agent"));
    expect(outcomes).toEqual(tools.map(({ name }) => [name, may(ruleOf(name)) ? "allowed" : refusal]));
  });

  test("each route is allowed or refused as the rules say", async () => {
    const headers = bearer(tokens[caller]);
    const [listening] = await portsOf(porthole, await porthole.launch(APP, { name: "app" }));
    for (const { routes, callers } of RULES) {
      for (const route of routes) {
        const [method, path] = route
          .replace(",HEAD", "")
          .replace(":id", shared)
          .replace("/stack-log", `/stack-log?stack=${stack.id}`)
          .replace(/\/stream$/, `/stream?process=${shared}`)
          .replace("/forward", `/forward?port=${listening}`)
          .split(" ");
        const status =
          method === "GET"
            ? (await porthole.fetch(path, { headers })).status
            : await upgradeStatus(porthole.url + path.replace("/chat", `/chat?id=${chat}`), headers);
        // Whoever may fetch screenshots is told that there is none with that id.
        const allowed = method !== "GET" ? 101 : route.includes("/screenshots/") ? 404 : 200;
        expect([route, status]).toEqual([
          route,
          callers.includes(caller) ? allowed : caller === "nobody" ? 401 : 403,
        ]);
      }
    }
  });
});

test.each(["link", "viewer"])(
  "a %s cannot type, resize, take the keyboard or probe a port",
  async (caller) => {
    using viewer = await openStream(porthole, shared, "", tokens[caller]);
    viewer.type("x");
    viewer.send({ type: "resize", cols: 10, rows: 10 });
    viewer.send({ type: "keyboard", action: "take" });
    await viewer.until(() => viewer.frames("error").length === 3);
    expect(viewer.frames("error").map(({ code }) => code)).toEqual(["forbidden", "forbidden", "forbidden"]);
    expect(await DOORS.HTTP(caller, { name: "wait_for_process" }, { process_id: shared, port: 1 })).toBe(
      "forbidden",
    );
  },
);

/** All that a caller can read, from every tool and route, of both runs. */
async function allReadableBy(caller: string) {
  const inputs = (tool) => [
    {},
    { include_terminated: true },
    { query: "n" },
    inputFor(tool, shared),
    inputFor(tool, other),
  ];
  const calls = tools
    .filter(({ effect }) => effect === "read")
    .flatMap((tool) => inputs(tool).map((input) => post(`/api/tools/${tool.name}`, caller, input)));
  const paths = RULES.flatMap(({ routes }) => routes).flatMap((route) => route.split(/GET\S* /).slice(1));
  const gets = paths.flatMap((path) =>
    [shared, other].map((id) => porthole.fetch(path.replace(":id", id), { headers: bearer(tokens[caller]) })),
  );
  return (await Promise.all([...calls, ...gets].map(async (response) => (await response).text()))).join("\n");
}

test("a link reveals nothing outside its scope, through any tool, route, stream or event", async () => {
  await using subscription = await subscribe(porthole, tokens.link);
  const readable = await allReadableBy("link");
  expect(readable).toContain("shown");
  for (const hidden of [
    other,
    "hidden-run",
    "hidden-service",
    stack.id,
    "memory_total",
    "a viewer",
    SECRET,
  ]) {
    expect(readable).not.toContain(hidden);
  }
  for (const id of [other, "unknown"]) {
    expect(await upgradeStatus(`${porthole.url}/stream?process=${id}`, bearer(tokens.link))).toBe(403);
  }

  await porthole.run("true");
  await stack.control("hidden-service", "restart", { wait: true });
  await porthole.call("kill_process", { process_id: shared });
  await expect.poll(() => subscription.events.map(({ data }) => data?.end_reason)).toContain("stopped");
  expect(new Set(subscription.events.map(({ resource }) => resource.id))).toEqual(new Set([shared]));
});

test("a planted secret reaches no viewer, no log and no audit entry", async () => {
  await porthole.call("write_process_input", { process_id: other, input_data: SECRET });
  await porthole.call("mount_save", { name: "remote", url: "http://127.0.0.1:1", headers: { key: SECRET } });
  await porthole.call("mock__report", { key: SECRET });
  await porthole.call("account_set_password", { password: SECRET });
  await porthole.fetch("/login", {
    method: "POST",
    body: JSON.stringify({ name: SECRET, password: SECRET }),
  });

  const readable = await allReadableBy("viewer");
  expect(readable).toContain("${TOKEN}");
  const audit = await (await porthole.fetch("/api/audit.jsonl")).text();
  expect(audit).toContain("account_set_password");
  await porthole.stop();
  for (const text of [readable, audit, porthole.read("logs/server.log")]) {
    for (const secret of [SECRET, ...Object.values(tokens)]) expect(text).not.toContain(secret);
  }
});
