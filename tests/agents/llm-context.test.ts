/** What the built-in engine puts in a model's context: tools, results, images and summaries. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { countTokens } from "gpt-tokenizer/encoding/cl100k_base";
import { beforeAll, expect, test, vi } from "vitest";
import { calling, modelChat, refusing } from "../support/model-chats";
import { PIXEL } from "../support/png";
import { ROOT } from "../support/porthole";
import { sharedPorthole } from "../support/system";

const porthole = sharedPorthole();
const PICTURE = btoa("picture!!");
const tokensOf = (value: unknown) => countTokens(JSON.stringify(value));
const toolNames = (body): string[] => body.tools.map((tool) => tool.function.name);
const numbered = (count: number) =>
  Array.from({ length: count }, (_, line) => `line ${line} of the notes\n`).join("");
const summaries = (items) => items.filter(({ summary }) => summary);
const summarising = (body) => (body.tools ? undefined : { text: "The word is plum." });

beforeAll(async () => {
  const args = [join(ROOT, "tests", "fixtures", "large-mcp-server.mjs")];
  await porthole.call("mount_save", { name: "shop", command: process.execPath, args });
  await vi.waitFor(() => porthole.call("shop__tool_0"), { timeout: 30_000 });
});

test("a greeting takes under half of Ollama's context, and other tools are found, called or named", async () => {
  using model = await modelChat(porthole, { provider: "ollama" });
  await model.turn("hi");
  expect(tokensOf(model.lastBody())).toBeLessThan(1500);
  expect(toolNames(model.lastBody())).toHaveLength(10);

  for (const [query, name] of [
    ["baking loaf", "shop__bakeBread"],
    ["take a screenshot", "screenshot_capture"],
    ["ui_get_tree", "ui_get_tree"],
  ]) {
    await model.turn("Find", [calling("find_tools", { query })]);
    expect(toolNames(model.lastBody())).toContain(name);
  }
  const [listed, refused] = await model.turn("Call", [calling("stack_list"), calling("agent_get_config")]);
  expect([listed.status, refused.status]).toEqual(["completed", "failed"]);
  await model.turn("Run", [
    calling("launch_process", {
      environment: { X: "stack" },
      command: "echo ${X}_status",
      wait_for_completion: true,
    }),
  ]);
  expect(toolNames(model.lastBody())).toContain("stack_status");
  expect(Math.max(...model.requests.map(({ body }) => tokensOf(body)))).toBeLessThan(4096);
});

test("however many tools are used, a request has at most 128, with schemas that the provider takes", async () => {
  using model = await modelChat(porthole, { provider: "openai" }, ({ tools }) =>
    tools.length > 128 || tools.some((tool) => tool.function.parameters.anyOf) ? refusing("No.") : undefined,
  );
  const calls = Array.from({ length: 30 }, (_, page) => ({
    name: "find_tools",
    input: { query: "shop", offset: page * 5 },
  }));
  const items = await model.turn("Go", [{ calls }, calling("shop__bakeBread")]);
  expect(items[0].output).toContain('201 tools match. For more, call find_tools {"query":"shop","offset":5}');
  expect(items.at(-1).text).toBe("Nothing more.");
  const bake = model.lastBody().tools.find((tool) => tool.function.name === "shop__bakeBread");
  expect(Object.keys(bake.function.parameters.properties)).toEqual(["rye", "wheat"]);
});

test("a schema that the provider refuses is sent as text", async () => {
  using model = await modelChat(porthole, { provider: "openai" }, ({ tools }) =>
    tools.some((tool) => tool.function.parameters.properties.rye?.type)
      ? refusing("Invalid schema for function 'shop__bakeBread'")
      : undefined,
  );
  expect(await model.turn("Use shop__bakeBread")).toMatchObject([{ text: "Nothing more." }]);
  expect(model.lastBody().tools.at(-1).function.description).toContain('"rye":{"type":"string"}');
});

test.each([
  ["openai", `"image_url":{"url":"data:image/png;base64,${PICTURE}"}`],
  ["anthropic", `"source":{"type":"base64","media_type":"image/png","data":"${PICTURE}"}`],
  ["google", `"inlineData":{"mimeType":"image/png","data":"${PICTURE}"}`],
])("%s gets a result's image as an image, and no base64 as text", async (provider, image) => {
  using model = await modelChat(porthole, { provider });
  const [{ output }] = await model.turn("Go", [calling("shop__bakeBread")]);
  const sent = JSON.stringify(model.lastBody());
  expect(sent).toContain(image);
  for (const data of ["picture!!", "sound!", "binary"])
    expect(output + sent.replace(image, "")).not.toContain(btoa(data));
  expect(output).toMatch(/^Baked\.[^]*6 bytes were left out here.*audio/);
});

test.each(["openai", "anthropic", "google"])(
  "%s gets a user's image, in later turns too",
  async (provider) => {
    using model = await modelChat(porthole, { provider });
    await model.chat.call("agent_send", { images: [PIXEL] });
    await vi.waitUntil(async () => (await model.chat.timeline()).chat.state === "idle", 30_000);
    expect(JSON.stringify(model.lastBody())).toContain(PIXEL.data);
    await model.turn("And again?");
    expect(JSON.stringify(model.lastBody())).toContain(PIXEL.data);
  },
);

test("the model hears of a revert with the next message", async () => {
  using model = await modelChat(porthole, { provider: "openai" });
  await model.chat.call("agent_update_chat", { auto_approve: true });
  await model.turn("Write", [calling("write_file", { path: "new.txt", content: "a" })]);
  await model.chat.call("agent_revert_changes");
  await model.turn("Next");
  expect(model.lastBody().messages.at(-1)).toMatchObject({
    role: "user",
    content: expect.stringMatching(/new\.txt[^]*Next$/),
  });
});

test("a mounted tool's failure keeps its image", async () => {
  using model = await modelChat(porthole, { provider: "openai" });
  const [call] = await model.turn("Go", [calling("shop__bakeBread", { rye: "burnt" })]);
  expect(call).toMatchObject({ status: "failed", output: expect.stringMatching(/^Error: Baked/) });
  expect(JSON.stringify(model.lastBody())).toContain(`data:image/png;base64,${PICTURE}`);
});

test.each([
  [400, "unknown variant `image_url`, expected `text`"],
  [404, "No endpoints found that support image input"],
  [400, "Invalid content."],
])("an image that is refused with %i %j is left out, and the chat says so", async (status, words) => {
  using model = await modelChat(porthole, { provider: "deepseek" }, (body) =>
    JSON.stringify(body).includes(PICTURE) ? refusing(words, status) : undefined,
  );
  expect((await model.turn("Go", [calling("shop__bakeBread")])).slice(1)).toMatchObject([
    { kind: "notice", text: expect.stringContaining("refused a request with an image") },
    { kind: "agent" },
  ]);
  expect(await model.turn("More")).toMatchObject([{ kind: "agent" }]);
  expect(JSON.stringify(model.lastBody())).toContain("An image was left out");
});

test.each([
  ["lines", numbered(3000)],
  ["CRLF and Chinese", "第一行的文字很长\r\n".repeat(1500)],
  ["one long line", `short\n${"a1,😀".repeat(5000)}\nend`],
])("a file of %s is read whole by following the calls that its pages give", async (_name, text) => {
  using model = await modelChat(porthole, { provider: "openai" }, followingPages("read_file"));
  writeFileSync(join(model.chat.directory, "a.txt"), text);
  const pages = await pagesOf(model, calling("read_file", { path: "a.txt" }));
  expect(pages[0]).toContain(`of ${text.trimEnd().split("\n").length}. For more`);
  expect(pages.map((page) => page.replace(/(\n\(A part|\(Lines) .*$/, "")).join("")).toBe(text);
});

test("and so is a large directory", async () => {
  using model = await modelChat(porthole, { provider: "openai" }, followingPages("list_files"));
  const names = Array.from({ length: 2000 }, (_, index) => `file-${index}.txt`).toSorted();
  for (const name of names) writeFileSync(join(model.chat.directory, name), "");
  const pages = await pagesOf(model, calling("list_files"));
  expect(pages.map((page) => page.replace(/\(Entries .* of 2000\..*$/, "")).join("")).toBe(names.join("\n"));
});

function followingPages(tool: string) {
  return ({ messages }) => {
    const [, input] = new RegExp(`call ${tool} (.*)\\)$`).exec(messages.at(-1).content) ?? [];
    return input ? calling(tool, JSON.parse(input)) : undefined;
  };
}

async function pagesOf(model, first): Promise<string[]> {
  const pages = (await model.turn("Read", [first])).flatMap(({ output }) => output ?? []);
  expect(Math.max(...pages.map((page) => countTokens(page)))).toBeLessThan(5000);
  return pages;
}

test.each([
  [{ provider: "ollama" }, 4096],
  [{ provider: "ollama", max_tokens: 128_000, context_size: 64_000 }, 4096],
  [{ provider: "openai", context_size: 8000 }, 8000],
])("with %j, a long turn is summarised before a request passes %i tokens", async (settings, size) => {
  using model = await modelChat(porthole, settings, summarising);
  writeFileSync(join(model.chat.directory, "a.txt"), numbered(3000));
  const reads = Array(6).fill(calling("read_file", { path: "a.txt" }));
  const noisy = calling("launch_process", { command: "seq 20000", wait_for_completion: true });
  const items = await model.turn("Study the notes", [...reads, noisy, { text: "Done." }]);
  expect(items.filter(({ status }) => status === "completed")).toHaveLength(7);
  expect(summaries(items)[0].summary).toBe("The word is plum.");
  expect(Math.max(...model.requests.map(({ body }) => tokensOf(body)))).toBeLessThan(size);
  const { messages } = model.lastBody();
  expect(messages[1].content).toMatch(/^Study the notes[^]*plum/);
  expect(messages.at(-1).role).toBe("tool");

  await porthole.stop();
  await porthole.start();
  await model.turn("And now?");
  expect(JSON.stringify(model.lastBody().messages)).toMatch(/plum.*Done.*And now/);
  expect((await model.chat.timeline()).items.slice(1, items.length + 1)).toEqual(items);
});

test("an Ollama with a larger context is asked for it, and nothing is left out", async () => {
  using model = await modelChat(porthole, { provider: "ollama" }, summarising);
  model.ollama.contextLength = 32_768;
  expect(await model.turn(numbered(1500))).toMatchObject([{ kind: "agent" }]);
  expect(model.lastBody().messages[1].content).toBe(numbered(1500));
  expect((await model.chat.timeline()).controls.usage.context_size).toBe(32_768);
});

test("Porthole's own answers are fitted to a small context, and keep their call for more", async () => {
  using model = await modelChat(porthole, { provider: "ollama" }, summarising);
  const { process_id } = await porthole.run("seq 1 20000");
  await model.turn("Read", [calling("read_process_output", { process_id, offset: 0 })]);
  const { stdout, next_offset, more } = JSON.parse(model.lastBody().messages.at(-1).content);
  expect(stdout).toHaveLength(next_offset);
  expect(more).toMatchObject([{ input: { offset: next_offset } }]);
  expect(tokensOf(model.lastBody())).toBeLessThan(3700);
});

test("a message that is longer than the context loses its middle, and the chat says so", async () => {
  using model = await modelChat(porthole, { provider: "ollama" }, summarising);
  expect(await model.turn(numbered(3000))).toMatchObject([
    { text: expect.stringContaining("too long") },
    { kind: "agent" },
  ]);
  writeFileSync(join(model.chat.directory, "a.txt"), numbered(3000));
  await model.turn(numbered(3000), [calling("read_file", { path: "a.txt" })]);
  await model.turn(numbered(3000));
  expect(model.lastBody().messages.at(-1).content).toMatch(/line 0 [^]*left out[^]*line 2999 /);
  expect(Math.max(...model.requests.map(({ body }) => tokensOf(body)))).toBeLessThan(3700);
});

test.each([
  [
    "openai",
    "This model's maximum context length is 8000 tokens. However, your messages resulted in 9000 tokens.",
  ],
  ["anthropic", "prompt is too long: 9000 tokens > 8000 maximum"],
  ["google", "The input token count (9000) exceeds the maximum number of tokens allowed (8000)."],
  ["qwen", "Range of input length should be [1, 8000]"],
  ["glm", "Prompt exceeds max length"],
])("%s's refusal of a long chat from a larger model is answered with a summary", async (provider, words) => {
  using large = await modelChat(porthole, { provider: "openai" });
  using small = await modelChat(porthole, { provider }, (body) =>
    tokensOf(body) > 8000 ? refusing(words) : summarising(body),
  );
  for (let turn = 0; turn < 5; turn += 1) await large.turn(`Topic ${turn}\n${numbered(600)}`);
  await large.chat.call("agent_update_chat", { engine_id: small.engine_id });
  expect((await large.turn("Sum up")).at(-1)).toMatchObject({ kind: "agent", text: "Nothing more." });
  expect(JSON.stringify(small.lastBody())).toMatch(/plum.*Sum up/);
  const taken = JSON.stringify(small.requests.filter(({ body }) => tokensOf(body) <= 8000));
  for (let turn = 0; turn < 5; turn += 1) expect(taken).toContain(`Topic ${turn}`);
});

test("a summary that fails loses nothing, and is made at the next message", async () => {
  let isDown = true;
  using model = await modelChat(porthole, { provider: "openai", context_size: 4096 }, (body) =>
    isDown && !body.tools ? refusing("Slow down", 429) : summarising(body),
  );
  await model.turn("Tell", [{ text: numbered(600) }]);
  expect(await model.turn("More", [], "error")).toMatchObject([
    { text: expect.stringContaining("rate limit") },
  ]);
  isDown = false;
  expect(await model.turn("Again")).toMatchObject([{ summary: "The word is plum." }, { kind: "agent" }]);
});
