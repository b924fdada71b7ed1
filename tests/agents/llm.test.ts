import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { parse } from "yaml";
import { newChat, scriptedAgent, TestChat } from "../support/chats";
import { startModelServer } from "../support/model-server";
import { sharedPorthole } from "../support/system";

const model = await startModelServer();
const porthole = sharedPorthole({ config: "# Keep me.\nagents: {max_steps: 5}\nconfigs: []\n" });
const KEY = "sk-dummy-key";
const call = (name: string, input: object) => ({ calls: [{ name, input }] });
const lastRequest = () => JSON.stringify(model.requests.at(-1).body);

beforeAll(async () => {
  for (const provider of ["OpenAI", "anthropic", "google"]) {
    const settings = {
      provider,
      model: "m",
      base_url: model.url,
      api_key: KEY,
      temperature: 0.5,
      max_tokens: 99,
    };
    await porthole.call("agent_save_model", { name: provider.toLowerCase(), ...settings });
  }
  await porthole.call("agent_save_acp", { key: "scripted", ...scriptedAgent(), env: { A: " spaced " } });
});
afterAll(() => model[Symbol.dispose]());

test.each(["openai", "anthropic", "google"])(
  "%s plans, reads, edits and runs, each write with leave",
  async (name) => {
    const chat = await newChat(porthole, `llm:${name}`);
    writeFileSync(join(chat.directory, "a.txt"), "one\r\ntwo\r\n");
    model.replies.push(
      {
        text: "Looking.",
        calls: [
          ...call("update_plan", { entries: [{ text: "Fix", status: "pending" }] }).calls,
          ...call("read_file", { path: "a.txt" }).calls,
        ],
      },
      call("edit_file", { path: "a.txt", old_text: "one\ntwo", new_text: "$&\n2" }),
      call("launch_process", { command: "cat a.txt", wait_for_completion: true }),
      { text: "Done." },
    );
    await chat.send("Fix it");
    expect((await chat.decide("allow_once")).content).toMatchObject([
      { kind: "diff", old_text: "one\r\ntwo\r\n", text: "$&\r\n2\r\n" },
    ]);
    await expect.poll(async () => (await chat.approval()).title).toContain("launch_process");
    expect((await chat.decide("allow_once")).content[0]).toMatchObject({
      kind: "command",
      text: "cat a.txt",
    });

    const { items, controls } = await chat.until("idle");
    expect(items.slice(1)).toMatchObject([
      { kind: "agent", text: "Looking." },
      { kind: "plan" },
      { text: "read_file: a.txt", status: "completed", output: "one\r\ntwo\r\n" },
      { text: "edit_file: a.txt", diffs: [{ new_text: "$&\r\n2\r\n" }] },
      { process_ids: [expect.any(String)], output: expect.stringContaining("$&") },
      { kind: "agent", text: "Done." },
    ]);
    expect(controls.usage.tokens).toBe(15);
    expect(JSON.stringify(model.requests.at(-1).headers)).toContain(KEY);
    expect(lastRequest()).toMatch(/"temperature":0.5/);

    await chat.send("And now?");
    await chat.until("idle");
    expect(lastRequest()).toMatch(/Fix it.*Looking.*read_file.*Done.*And now/);
    expect((await porthole.call("agent_test_engine", { engine_id: `llm:${name}` })).success).toBe(true);
  },
);

test("a rejected write changes nothing, a loop ends at the step limit, and Stop ends a stream", async () => {
  const chat = await newChat(porthole, "llm:openai");
  model.replies.push(
    call("write_file", { path: "b.txt", content: "x" }),
    call("no_such_tool", {}),
    ...Array(3).fill(call("list_files", {})),
  );
  await chat.send("Go");
  await chat.decide("reject_once");
  expect((await chat.until("idle")).items.at(-1).text).toContain("limit of 5 steps");
  expect([existsSync(join(chat.directory, "b.txt")), lastRequest().includes("did not allow")]).toEqual([
    false,
    true,
  ]);

  model.replies.push({ text: "Well", stall: true });
  await chat.send("Again");
  await expect.poll(async () => (await chat.timeline()).items.at(-1).text).toBe("Well");
  await chat.call("agent_cancel");
  expect((await chat.timeline()).items.at(-1).text).toBe("Stopped.");
});

test.each([
  ["openai", 401, `Incorrect API key provided: ${KEY}`, "refused the API key"],
  ["google", 400, "API key not valid. Please pass a valid API key.", "refused the API key"],
  ["anthropic", 429, "Slow down", "rate limit"],
  ["openai", 400, "This model's maximum context length is 8192 tokens.", "no longer fits the context"],
  ["anthropic", 400, "prompt is too long: 300000 tokens > 200000 maximum", "no longer fits the context"],
])("%s's %i is explained", async (name, status, text, explanation) => {
  const chat = await newChat(porthole, `llm:${name}`);
  model.replies.push({ status, text }, { status, text });
  await chat.send("Hello");
  const { items } = await chat.until("error");
  model.replies.length = 0;
  expect(items[1]).toMatchObject({
    text: expect.stringContaining(explanation),
    output: text.replace(KEY, "(the key)"),
  });
});

test("a switch of engines is marked, and each engine knows what the other said", async () => {
  const chat = await newChat(porthole, "llm:openai");
  model.replies.push({ text: "The word is plum." });
  await chat.send("Pick a word");
  await chat.until("idle");
  await chat.call("agent_update_chat", { engine_id: "acp:scripted" });
  expect((await chat.ask("inspect")).prompt[0].text).toContain("Assistant: The word is plum.");
  await chat.call("agent_update_chat", { engine_id: "llm:google" });
  await chat.send("Sum up");
  const switches = (await chat.until("idle")).items.filter(({ kind }) => kind === "switch");
  expect(switches.map(({ text }) => text)).toEqual(["Switched to Scripted.", "Switched to google."]);
  expect(lastRequest()).toMatch(/plum.*inspect.*Sum up/);
});

test("a failure is explained from its command and the end of its output", async () => {
  const { process_id } = await porthole.run("seq 100000; echo 'no ``` module' >&2; exit 4");
  const { chat_id } = await porthole.call("agent_explain_failure", { process_id, engine_id: "llm:openai" });
  const [{ text }] = (await new TestChat(porthole, chat_id, "").until("idle")).items;
  expect(text).toMatch(/exited with code 4\.\n\n````\nseq 100000;[^]*\n100000\n/);
  expect(text).toContain("no ``` module\n");
  expect(text.length).toBeLessThan(9000);
});

test("and from its likely cause, though that is not at the end", async () => {
  const { process_id } = await porthole.run(
    "echo FATAL no database; seq -f 'closing connection %g' 900; exit 1",
  );
  const { chat_id } = await porthole.call("agent_explain_failure", { process_id, engine_id: "llm:openai" });
  const [{ text }] = (await new TestChat(porthole, chat_id, "").until("idle")).items;
  expect(text).toMatch(/The likely cause, at offset 0 .*\n\n`+\nno database\n/);
});

test("settings are stored under AutoDev's keys, keys are write-only, and its config can be imported", async () => {
  await porthole.call("agent_save_model", {
    name: "google",
    provider: "google",
    model: "newer",
    base_url: model.url,
    make_default: true,
  });
  await porthole.call("agent_remove_engine", { engine_id: "llm:anthropic" });
  mkdirSync(join(porthole.userHome, ".autodev"), { recursive: true });
  const theirs = [
    "\ufeffactive: local",
    "configs:",
    "  - {name: openai, provider: openai, model: theirs}",
    "  - {name: local, provider: OLLAMA, model: small, apiKey: '', baseUrl: ''}",
    "  - {name: 007, provider: openai, model: 4.10, apiKey: 12345678901234567890123}",
    "acpAgents:",
    "  codex: {name: Codex, command: codex, args: --acp, env: ''}",
    '  kimi: {name: Kimi, command: kimi, args: acp, env: "# key\\nK=v"}',
    "language: en",
  ];
  writeFileSync(join(porthole.userHome, ".autodev", "config.yaml"), theirs.join("\r\n"));
  expect(await porthole.call("agent_import_autodev")).toEqual({
    imported: ["acp:codex", "acp:kimi", "llm:local", "llm:007"],
    skipped: ["llm:openai"],
    corrections: [expect.stringContaining("now runs codex-acp")],
  });

  const text = readFileSync(join(porthole.home, "config.yaml"), "utf8");
  expect(text).toMatch(/^# Keep me.\n[^]*configs:\n {2}- name: openai\n/);
  expect(parse(text)).toMatchObject({
    active: "google",
    configs: [
      { name: "openai", maxTokens: 99 },
      { name: "google", model: "newer", apiKey: KEY },
      { name: "local" },
      { name: "007", model: "4.10", apiKey: "12345678901234567890123" },
    ],
    acpAgents: {
      scripted: { env: 'A=" spaced "' },
      codex: { command: "codex-acp", args: [] },
      kimi: { args: "acp" },
    },
  });
  const shown = await porthole.call("agent_get_config");
  expect(JSON.stringify(shown)).not.toMatch(new RegExp(`${KEY}|spaced`));
  expect(shown.presets).toHaveLength(8);
  const { engines } = await porthole.call("agent_list_engines");
  expect(engines.map((engine) => engine.engine_id + (engine.default ? "*" : ""))).toEqual([
    "llm:openai",
    "llm:google*",
    "llm:local",
    "llm:007",
    "acp:scripted",
    "acp:codex",
    "acp:kimi",
  ]);
});
