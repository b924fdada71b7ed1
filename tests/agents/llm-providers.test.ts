/** The built-in engine against servers that refuse what the providers refuse. */
import { expect, test } from "vitest";
import {
  anthropicEvents,
  calling,
  chunk,
  googleEvent,
  modelChat,
  refusing,
  toolCall,
} from "../support/model-chats";
import { sharedPorthole } from "../support/system";

const porthole = sharedPorthole();
const PLAN = JSON.stringify({ entries: [{ text: "Look", status: "pending" }] });
const assistants = (body) => body.messages.filter(({ role }) => role === "assistant");
const thinking = (fields: object, ...events: object[]) => ({
  events: [chunk(fields), ...events, chunk({}, "tool_calls")],
});
const needsReasoning = (body) =>
  assistants(body).some((message) => !message.reasoning_content)
    ? refusing("The `reasoning_content` in the thinking mode must be passed back to the API.")
    : undefined;

test.each(["deepseek", "kimi", "glm", "qwen"])(
  "%s gets each answer back whole, in later turns and after a crash",
  async (provider) => {
    using model = await modelChat(porthole, { provider }, needsReasoning);
    await model.turn("Go", [
      thinking(
        { reasoning_content: "First " },
        chunk({ reasoning_content: "look.", content: "Looking." }),
        toolCall(0, "list_files"),
        toolCall(1, "update_plan", PLAN),
        toolCall(2, "list_processes"),
      ),
      thinking({ reasoning_content: "Replan." }, toolCall(0, "update_plan", PLAN)),
      { events: [chunk({ reasoning_content: "Enough.", content: "Done." }, "stop")] },
    ]);
    const before = model.lastBody().messages;
    await porthole.stop("SIGKILL");
    await porthole.start();
    await model.turn("More");

    const { messages } = model.lastBody();
    expect(messages.slice(0, before.length)).toEqual(before);
    expect(messages.map(({ role }) => role).join(" ")).toBe(
      "system user assistant tool tool tool assistant tool assistant user",
    );
    expect(assistants({ messages })).toMatchObject([
      { reasoning_content: "First look.", content: "Looking.", tool_calls: { length: 3 } },
      { reasoning_content: "Replan." },
      { reasoning_content: "Enough.", content: "Done." },
    ]);
    expect(model.requests).toHaveLength(4);
    expect(JSON.stringify(await model.chat.timeline())).not.toContain("memo");
  },
);

test("a call that a crash cut off keeps its reasoning, and gets a result", async () => {
  using model = await modelChat(porthole, { provider: "deepseek" }, needsReasoning);
  await model.chat.call("agent_update_chat", { auto_approve: false });
  const write = toolCall(0, "write_file", '{"path":"a","content":""}');
  await model.turn(
    "Go",
    [thinking({ reasoning_content: "Write." }, write, toolCall(1, "list_files"))],
    "waiting",
  );
  await porthole.stop("SIGKILL");
  await porthole.start();
  await model.turn("Go on");
  expect(model.lastBody().messages.slice(2, 5)).toMatchObject([
    { reasoning_content: "Write." },
    { content: "It did not finish." },
    { content: "It was not run." },
  ]);
});

test.each(["deepseek", "custom-openai-base"])(
  "%s takes over from another model, and gets none of its reasoning",
  async (provider) => {
    using first = await modelChat(porthole, { provider: "openrouter" });
    using second = await modelChat(porthole, { provider }, needsReasoning);
    await first.turn("Go", [
      thinking({ reasoning: "Private." }, toolCall(0, "list_files")),
      { text: "Done." },
    ]);
    await first.chat.call("agent_update_chat", { engine_id: second.engine_id });
    expect(await first.turn("More")).toMatchObject([{ text: "Nothing more." }]);
    expect(JSON.stringify(second.requests)).not.toContain("Private.");
    expect(second.lastBody().messages[3].tool_call_id).toMatch(/^[a-z\d]{9}$/);
  },
);

test("OpenRouter's details are joined into their signed blocks, and Gemini's signature passes a gateway", async () => {
  using model = await modelChat(porthole, { provider: "openrouter" });
  const piece = (more: object) => ({ reasoning_details: [{ type: "reasoning.text", index: 0, ...more }] });
  const sealed = { type: "reasoning.encrypted", data: "xyz", index: 1 };
  const extra_content = { google: { thought_signature: "gem" } };
  await model.turn("Go", [
    thinking(
      piece({ text: "a", signature: "" }),
      chunk(piece({ text: "b" })),
      chunk(piece({ signature: "sig" })),
      chunk({ reasoning: "ab", reasoning_details: [sealed] }),
      toolCall(0, "list_files", "{}", { extra_content }),
    ),
  ]);
  const [message] = assistants(model.lastBody());
  expect(message).toMatchObject({
    reasoning: "ab",
    reasoning_details: [{ text: "ab", signature: "sig" }, sealed],
    tool_calls: [{ extra_content }],
  });
  expect(message).not.toHaveProperty("reasoning_content");
});

test("a provider that refuses its own reasoning field is asked once with it", async () => {
  using model = await modelChat(porthole, { provider: "custom-openai-base" }, (body) =>
    assistants(body).some((message) => "reasoning_content" in message)
      ? refusing("property 'reasoning_content' is unsupported")
      : undefined,
  );
  const look = thinking({ reasoning_content: "Look." }, toolCall(0, "list_files"));
  expect((await model.turn("Go", [look, look, { text: "Done." }])).at(-1).text).toBe("Done.");
  expect(model.requests).toHaveLength(4);
});

test("Anthropic gets its signed blocks back, until a change of tools makes it refuse them", async () => {
  let signedWith: string;
  using model = await modelChat(porthole, { provider: "anthropic" }, ({ tools, messages }) => {
    signedWith ??= JSON.stringify(tools);
    const isStale = signedWith !== JSON.stringify(tools) && JSON.stringify(messages).includes('"sig"');
    return isStale
      ? refusing("Invalid `signature` in `thinking` block. The block is bound to a different conversation.")
      : undefined;
  });
  const blocks = [
    [
      { type: "thinking", thinking: "" },
      { type: "thinking_delta", thinking: "Hm." },
      { type: "signature_delta", signature: "sig" },
    ],
    [{ type: "redacted_thinking", data: "sealed" }],
    [{ type: "tool_use", id: "toolu_1", name: "list_files", input: {} }],
  ];
  await model.turn("Go", [{ events: anthropicEvents(blocks, { stop_reason: "tool_use" }) }]);
  await model.turn("More");
  expect(assistants(model.lastBody())[0].content).toEqual([
    { type: "thinking", thinking: "Hm.", signature: "sig" },
    blocks[1][0],
    blocks[2][0],
  ]);
  const items = await model.turn("Find", [calling("find_tools", { query: "stack" }), { text: "Found." }]);
  expect(items.at(-1).text).toBe("Found.");
});

test("Gemini gets its signatures back on the parts that had them", async () => {
  using model = await modelChat(porthole, { provider: "google", model: "gemini-3-pro" });
  const call = { functionCall: { name: "list_files", args: {} } };
  await model.turn("Go", [
    { events: [googleEvent([{ ...call, thoughtSignature: "sig" }, call], { finishReason: "STOP" })] },
  ]);
  await model.turn("More");
  const { contents } = model.lastBody();
  expect(contents[1].parts.map((part) => part.thoughtSignature)).toEqual(["sig", undefined]);
  expect(contents[2].parts).toHaveLength(2);
});

const partial = [
  [
    { type: "text", text: "" },
    { type: "text_delta", text: "Well" },
  ],
];
test.each([
  [
    "openai",
    "content filter",
    "idle",
    { events: [chunk({ content: "Well" }), toolCall(0, "list_files"), chunk({}, "content_filter")] },
  ],
  ["openai", "refused to answer", "idle", { events: [chunk({ refusal: "I cannot." }), chunk({}, "stop")] }],
  [
    "openai",
    "content filter",
    "error",
    refusing("The response was filtered due to the content management policy."),
  ],
  ["glm", "content filter", "idle", { events: [chunk({}, "sensitive")] }],
  ["openai", "empty answer", "idle", { text: "\n" }],
  ["deepseek", "empty answer", "idle", { events: [chunk({ reasoning_content: "Hm." }, "stop")] }],
  [
    "deepseek",
    "broke off",
    "error",
    { events: [chunk({ content: "Well" }, "insufficient_system_resource")] },
  ],
  ["openai", "broke off", "error", { events: [chunk({ content: "Well" })] }],
  ["openai", "broke off", "error", { events: [chunk({ content: "Well" })], drop: true }],
  ["openai", "broke off", "error", { events: [] }],
  ["openai", "malformed tool call", "error", { events: [chunk({}, "tool_calls")] }],
  [
    "openai",
    "calls were not run",
    "idle",
    { events: [toolCall(0, "write_file", '{"pa'), chunk({}, "length")] },
  ],
  [
    "anthropic",
    "refused to answer. Not that.",
    "idle",
    {
      events: anthropicEvents([], {
        stop_reason: "refusal",
        stop_details: { type: "refusal", explanation: "Not that." },
      }),
    },
  ],
  ["anthropic", "empty answer", "idle", { events: anthropicEvents([], { stop_reason: "end_turn" }) }],
  ["anthropic", "broke off", "error", { events: anthropicEvents(partial) }],
  ["google", "(SAFETY)", "idle", { events: [googleEvent([], { finishReason: "SAFETY" })] }],
  ["google", "(RECITATION)", "idle", { events: [googleEvent([], { finishReason: "RECITATION" })] }],
  ["google", "(OTHER)", "idle", { events: [{ promptFeedback: { blockReason: "OTHER" } }] }],
  [
    "google",
    "malformed tool call",
    "error",
    { events: [googleEvent([], { finishReason: "MALFORMED_FUNCTION_CALL" })] },
  ],
  ["google", "broke off", "error", { events: [googleEvent([{ text: "Well" }])] }],
])("an answer of %s ends with the words %j, and the chat goes on", async (provider, words, state, reply) => {
  using model = await modelChat(porthole, { provider });
  const items = await model.turn("Go", [reply], state);
  expect(items.at(-1).text).toContain(words);
  expect(items.map(({ kind }) => kind)).not.toContain("tool_call");
  expect(await model.turn("Again")).toMatchObject([{ text: "Nothing more." }]);
});

const STREAM = { "content-type": "text/event-stream" };
test.each([
  ["is dropped before its head", "broke off", (response) => response.socket.destroy()],
  [
    "is dropped in an event",
    "broke off",
    (response) => response.writeHead(200, STREAM).write('data: {"a', () => response.socket.end()),
  ],
  [
    "is accepted, and dropped",
    "broke off",
    (response) => response.writeHead(202, STREAM).write(":\n\n", () => response.socket.end()),
  ],
  ["has no content", "broke off", (response) => response.writeHead(204).end()],
  ["is no JSON", "not an answer", (response) => response.writeHead(200, STREAM).end("data: {a\n\n")],
  [
    "is other JSON",
    "not an answer",
    (response) => response.writeHead(200, STREAM).end('data: {"candidates":1}\n\n'),
  ],
  [
    "is a proxy's page",
    "fault on its side",
    (response) => response.writeHead(502, { "retry-after": "0.01" }).end("<h1>"),
  ],
])("an answer that %s is explained without the SDK's words", async (_what, words, respond) => {
  const tried = ["openai", "anthropic", "google"].map(async (provider) => {
    using model = await modelChat(porthole, { provider }, () => ({ respond }));
    const { text, output = "" } = (await model.turn("Go", [], "error")).at(-1);
    expect(text).toContain(words);
    expect(`${text} ${output}`).not.toMatch(/status \d|Failed to process|(validation|parsing) failed/);
  });
  await Promise.all(tried);
});

test("a malformed call is shown with its fault, which the model is told in a history that is well formed", async () => {
  using model = await modelChat(porthole, { provider: "openai" });
  const items = await model.turn("Go", [
    thinking(
      {},
      toolCall(0, "read_file", "{path: a"),
      toolCall(1, "no such.tool"),
      toolCall(2, "update_plan"),
    ),
  ]);
  const faults = [/must be a JSON object.*\{path: a/, /no tool named.*find_tools/, /entries: required/];
  expect(items.slice(0, 3)).toMatchObject(
    faults.map((fault) => ({ status: "failed", output: expect.stringMatching(fault) })),
  );
  const [answer, ...results] = model.lastBody().messages.slice(2);
  expect(answer.tool_calls.map((call) => Object.values(call.function).join(" "))).toEqual([
    "read_file {}",
    "no_such_tool {}",
    "update_plan {}",
  ]);
  expect(results.map(({ content }) => content)).toEqual(items.slice(0, 3).map(({ output }) => output));
});

test.each([
  ["openai", "max_tokens", "Unsupported parameter: 'max_tokens'.", 1, { max_completion_tokens: 9000 }],
  [
    "openai",
    "max_completion_tokens",
    "Unrecognized request argument supplied: max_completion_tokens",
    2,
    { max_tokens: 9000 },
  ],
  [
    "custom-openai-base",
    "max_tokens",
    "'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.",
    2,
    { max_completion_tokens: 9000 },
  ],
  [
    "deepseek",
    "max_tokens",
    "Invalid max_tokens value, the valid range of max_tokens is [1, 8192]",
    2,
    { temperature: 0 },
  ],
  [
    "qwen",
    "max_tokens",
    "This model's maximum context length is 8192 tokens. However, you requested 10000 tokens",
    2,
    {},
  ],
  [
    "openai",
    "temperature",
    "Unsupported value: 'temperature' does not support 0 with this model.",
    2,
    { max_completion_tokens: 9000 },
  ],
  ["kimi", "temperature", "invalid temperature: only 1 is allowed for this model", 2, { max_tokens: 9000 }],
])("%s that refuses %s answers a chat and a test", async (provider, field, words, tries, sent) => {
  using model = await modelChat(porthole, { provider, temperature: 0, max_tokens: 9000 }, (body) =>
    field in body ? refusing(words) : undefined,
  );
  await model.turn("One");
  expect(await model.turn("Two")).toMatchObject([{ text: "Nothing more." }]);
  expect(model.requests).toHaveLength(tries + 1);
  expect(await porthole.call("agent_test_engine", { engine_id: model.engine_id })).toEqual({
    success: true,
    message: "m answered.",
  });
  expect(model.lastBody()).toMatchObject(sent);
});
