import { copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { scriptedAgent } from "../support/chats";
import { modelChat } from "../support/model-chats";
import { ROOT, startPorthole } from "../support/porthole";
import { sharedPorthole } from "../support/system";

const porthole = sharedPorthole();

test("a config as AutoDev writes it is imported, and what cannot work is named", async () => {
  mkdirSync(join(porthole.userHome, ".autodev"), { recursive: true });
  copyFileSync(
    join(ROOT, "tests", "fixtures", "autodev-config.yaml"),
    join(porthole.userHome, ".autodev", "config.yaml"),
  );
  const { imported, skipped, corrections } = await porthole.call("agent_import_autodev");
  expect(imported.join(" ")).toBe("acp:kimi acp:claude llm:work llm:local llm:older mcp:files mcp:web");
  expect(skipped).toEqual(["acp:blank", "llm:copilot", "mcp:unfinished"]);
  expect(corrections.join("\n")).toMatch(
    /blank: left out.*command[^]*copilot: left out.*provider[^]*unfinished: left out/,
  );

  const text = porthole.read("config.yaml");
  expect(text).not.toMatch(/null|maxTokens/);
  const { active, configs, acpAgents, mcpServers } = parse(text);
  expect([active, ...configs.map(({ contextSize }) => contextSize)]).toEqual([
    "work",
    128_000,
    undefined,
    undefined,
  ]);
  expect(acpAgents).toMatchObject({
    kimi: { args: ["acp"] },
    claude: { command: "claude-agent-acp", args: [] },
  });
  expect(mcpServers).toMatchObject({ files: { command: "npx", args: ["-y"] }, web: { timeout: 5000 } });
  expect((await porthole.call("agent_import_autodev")).imported).toEqual([]);
});

test("an import does not replace a mount that is under VS Code's key", async () => {
  const config = JSON.stringify({ servers: { files: { command: "mine", disabled: true } } });
  await using server = await startPorthole({ config });
  mkdirSync(join(server.userHome, ".autodev"), { recursive: true });
  writeFileSync(
    join(server.userHome, ".autodev", "config.yaml"),
    "mcpServers: { files: { command: theirs } }",
  );
  expect(await server.call("agent_import_autodev")).toMatchObject({ imported: [], skipped: ["mcp:files"] });
});

test("a copied maxTokens of 128,000 is not sent, a test saves nothing, and a renamed model keeps its key and chats", async () => {
  using model = await modelChat(porthole, {
    provider: "deepseek",
    api_key: "k3y",
    max_tokens: 128_000,
    make_default: true,
  });
  await model.turn("hi");
  expect(model.lastBody()).not.toHaveProperty("max_tokens");

  const before = porthole.read("config.yaml");
  const previous_name = model.engine_id.slice("llm:".length);
  const settings = {
    name: "renamed",
    previous_name,
    provider: "deepseek",
    model: "new",
    base_url: model.url,
  };
  const trial = { test: true, dry_run: true, make_default: true };
  expect((await porthole.call("agent_save_model", { ...settings, ...trial })).test.message).toBe(
    "new answered.",
  );
  expect(
    (await porthole.call("agent_save_acp", { key: "a", ...scriptedAgent(), ...trial })).test.success,
  ).toBe(true);
  await porthole.call("agent_save_model", { name: "taken", provider: "ollama", model: "m", dry_run: true });
  expect(porthole.read("config.yaml")).toBe(before);

  await porthole.call("agent_save_model", { name: "taken", provider: "ollama", model: "m" });
  expect((await porthole.tryCall("agent_save_model", { ...settings, name: "taken" })).status).toBe(409);
  await porthole.call("agent_save_model", settings);
  expect(porthole.read("config.yaml")).not.toContain(previous_name);
  expect(parse(porthole.read("config.yaml")).active).toBe("renamed");
  await model.turn("Still there?");
  expect(model.requests.at(-1)).toMatchObject({
    headers: { authorization: "Bearer k3y" },
    body: { model: "new" },
  });
});
