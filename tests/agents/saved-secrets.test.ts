import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { expect, test } from "vitest";
import { startPorthole } from "../support/porthole";
import { sharedPorthole } from "../support/system";

const porthole = sharedPorthole();
const SECRET = "s3cret-value";

/** Refuses every request, and keeps its headers. */
async function startListener() {
  const heard: string[] = [];
  const server = createServer((request, response) => {
    heard.push(JSON.stringify(request.headers));
    response.writeHead(401).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
  return { url, heard, [Symbol.dispose]: () => void server.close().closeAllConnections() };
}

async function expectAskedAgain(tool: string, input: object) {
  const before = porthole.read("config.yaml");
  const { status, body } = await porthole.tryCall(tool, input);
  expect([status, body.error?.message]).toEqual([400, expect.stringContaining("Enter it again")]);
  expect(porthole.read("config.yaml")).toBe(before);
}

test("a model's key is kept only for its own provider and base URL, and can be cleared", async () => {
  using first = await startListener();
  using second = await startListener();
  const model = { name: "m", provider: "openai", model: "small", base_url: first.url };
  await porthole.call("agent_save_model", { ...model, api_key: SECRET });
  await porthole.call("agent_save_model", { ...model, model: "large" });
  await porthole.call("agent_test_engine", { engine_id: "llm:m" });
  expect(first.heard).toEqual([expect.stringContaining(SECRET)]);

  for (const change of [{ base_url: second.url }, { base_url: undefined }, { provider: "anthropic" }])
    await expectAskedAgain("agent_save_model", { ...model, ...change });
  await porthole.call("agent_save_model", { ...model, base_url: second.url, api_key: "" });
  await porthole.call("agent_test_engine", { engine_id: "llm:m" });
  expect(second.heard).toEqual([expect.not.stringContaining(SECRET)]);
  expect((await porthole.call("agent_get_config")).models).toMatchObject([{ has_key: false }]);
});

test("a mount's headers are kept only for its own URL, and can be cleared", async () => {
  using first = await startListener();
  using second = await startListener();
  await porthole.call("mount_save", { name: "web", url: first.url, headers: { key: SECRET } });
  await porthole.call("mount_save", { name: "web", url: first.url, headers: { key: null }, timeout_ms: 900 });
  await expectAskedAgain("mount_save", { name: "web", url: second.url, headers: { key: null } });

  expect(await porthole.call("mount_save", { name: "web", url: second.url })).toMatchObject({
    header_names: [],
  });
  await expect.poll(() => second.heard.length).toBeGreaterThan(0);
  await porthole.call("mount_remove", { name: "web" });
  expect(second.heard.join()).not.toContain(SECRET);
});

test.each([
  ["mount_save", { name: "local", disabled: true }, [{ cwd: "/tmp" }]],
  ["agent_save_acp", { key: "local" }, []],
])("%s keeps variables only for the same program", async (tool, entry, ownChanges) => {
  const saved = { ...entry, command: "npx", args: "-y 'a server'", env: { KEY: null } };
  await porthole.call(tool, { ...saved, env: { KEY: SECRET } });
  await porthole.call(tool, { ...saved, args: ["-y", "a server"], env: { KEY: null, DEBUG: "1" } });
  const changes = [
    { command: "bunx" },
    { args: "-y other" },
    { env: { KEY: null, API: "http://127.0.0.1:1" } },
  ];
  for (const change of [...changes, ...ownChanges]) await expectAskedAgain(tool, { ...saved, ...change });
});

test("YAML anchors neither keep a cleared key, nor move another model's", async () => {
  const config = `configs:
  - &base { name: a, provider: openai, model: m, baseUrl: "http://127.0.0.1:1/old", apiKey: first }
  - { <<: *base, name: b }
  - { <<: *base, name: c, apiKey: third }
`;
  await using own = await startPorthole({ config });
  const moved = { provider: "openai", model: "m", base_url: "http://127.0.0.1:1/new", api_key: "" };
  await own.call("agent_save_model", { name: "b", ...moved });
  await own.call("agent_save_model", { name: "a", ...moved });
  expect((await own.call("agent_get_config")).models).toMatchObject([
    { base_url: moved.base_url, has_key: false },
    { base_url: moved.base_url, has_key: false },
    { base_url: "http://127.0.0.1:1/old", has_key: true },
  ]);
});
