import { once } from "node:events";
import { lstatSync, readFileSync, renameSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { EVERYTHING, serveEverything } from "../support/everything";
import { connectOverHttp } from "../support/mcp";
import { ROOT, startPorthole } from "../support/porthole";
import { freePort, isAlive, pidsIn, sharedPorthole } from "../support/system";

const MOCK = join(ROOT, "tests", "fixtures", "mcp-server.mjs");

const porthole = sharedPorthole();

const mountOf = async (name: string, server = porthole) =>
  (await server.call("mount_list")).mounts.find((listed) => listed.name === name);
const untilState = (name: string, state: string, server = porthole) =>
  expect.poll(() => mountOf(name, server), { timeout: 30_000 }).toMatchObject({ state });
const reportOf = async (tool: string, input = {}, server = porthole) =>
  JSON.parse((await server.call(tool, input)).content[0].text);

async function mount(name: string, settings: object, state = "connected") {
  await porthole.call("mount_save", { name, ...settings });
  onTestFinished(() => porthole.tryCall("mount_remove", { name }));
  await untilState(name, state);
  return mountOf(name);
}

const mountMock = (name: string, settings = {}) =>
  mount(name, { command: process.execPath, args: [MOCK], ...settings });

test("the reference server's text, images and structured results reach MCP clients unchanged", async () => {
  await mount("all", { command: process.execPath, args: [EVERYTHING] });
  await using client = await connectOverHttp(porthole);
  expect(await client.callTool({ name: "all__echo", arguments: { message: "hi" } })).toEqual({
    content: [{ type: "text", text: "Echo: hi" }],
  });
  const { content } = await client.callTool({ name: "all__get-tiny-image" });
  expect(content).toContainEqual(expect.objectContaining({ type: "image", mimeType: "image/png" }));
  expect(await client.call("all__get-structured-content", { location: "Chicago" })).toHaveProperty(
    "humidity",
  );
  expect((await porthole.tryCall("all__get-sum", { a: "one" })).status).toBe(400);
});

test.each([
  ["streamableHttp", "/mcp", "http"],
  ["sse", "/sse", "sse"],
])("a server on %s is found by its URL alone, and again after it restarts", async (kind, path, transport) => {
  const port = await freePort();
  const first = serveEverything(kind, port);
  expect(await mount("remote", { url: `http://127.0.0.1:${port}${path}` })).toMatchObject({ transport });
  const sum = () => porthole.tryCall("remote__get-sum", { a: 2, b: 3 });
  expect((await sum()).body.content[0].text).toContain("5");

  first.kill("SIGKILL");
  await once(first, "exit");
  expect((await sum()).status).toBe(503);
  await untilState("remote", "failed");
  serveEverything(kind, port);
  await untilState("remote", "connected");
  expect((await sum()).status).toBe(200);
});

test("tools get safe names and the input as given, count as writes, and follow the server's list", async () => {
  const { tools, stderr, server } = await mountMock("mock");
  expect({ stderr, server }).toEqual({ stderr: expect.stringContaining("mock pid"), server: "mock 1.0" });
  for (const name of tools) expect(name).toMatch(/^mock__\w{1,58}$/);
  expect(await reportOf("mock__dotted_name", { note: "hunter2" })).toMatchObject({ name: "dotted.name" });
  expect((await reportOf(tools.at(-1), {})).input).toEqual({});
  const described = (await porthole.call("tool_list")).tools.find(({ name }) => name === "mock__report");
  expect(described).toMatchObject({ effect: "write", role: "operator", plugin_id: "mcp.mock" });
  expect((await porthole.tryCall("mock__refuse")).body.error.message).toContain("out of paper");

  await porthole.call("mock__grow");
  await expect.poll(async () => (await mountOf("mock")).tools).toContain("mock__grown");
  expect(porthole.read("logs/server.log")).not.toContain("hunter2");
});

test("a call that hangs times out, a server that dies comes back, and a removed one is ended", async () => {
  await mountMock("flaky", { timeout_ms: 3000 });
  const hanging = porthole.tryCall("flaky__hang");
  const { pid } = await reportOf("flaky__report");
  expect((await hanging).body.error).toMatchObject({
    code: "unavailable",
    message: expect.stringMatching(/3000 ms/),
  });

  expect((await porthole.tryCall("flaky__exit")).status).toBe(503);
  await untilState("flaky", "connected");
  const again = await reportOf("flaky__report");
  expect(again.pid).not.toBe(pid);
  await porthole.call("mount_remove", { name: "flaky" });
  expect(isAlive(again.pid)).toBe(false);
  expect((await porthole.tryCall("flaky__report")).status).toBe(404);
});

test("removing a mount waits for a program that is slow to end", async () => {
  const script = `trap "" TERM; sleep 300 & echo pid $! >&2; exec ${process.execPath} ${MOCK}`;
  const { stderr } = await mount("slow", { command: "sh", args: ["-c", script] });
  expect(pidsIn(stderr).map(isAlive)).toEqual([true, true]);
  await porthole.call("mount_remove", { name: "slow" });
  expect(pidsIn(stderr).map(isAlive)).toEqual([false, false]);
});

test("a server that is missing, crashes or never answers says why, and is not left running", async () => {
  const headers = [];
  const silent = createServer((request) => headers.push(request.headers["x-key"])).listen(0, "127.0.0.1");
  await once(silent, "listening");
  onTestFinished(() => silent.close().closeAllConnections());
  const url = `http://127.0.0.1:${silent.address().port}/`;
  const shell = (line: string) => ({ command: "sh", args: ["-c", line], timeout_ms: 500 });

  const [missing, crashing, mute, ...stalled] = await Promise.all([
    mount("missing", { command: "no-such-program" }, "failed"),
    mount("crashing", shell("echo 'no API key' >&2; exit 1"), "failed"),
    mount("mute", shell("sleep 300 & echo pid $! >&2; wait"), "failed"),
    mount("stalled", { url, headers: { "x-key": "k" }, timeout_ms: 500 }, "failed"),
    mount("stalled-sse", { url, type: "sse", headers: { "x-key": "k" }, timeout_ms: 500 }, "failed"),
  ]);
  expect(missing.problem).toBe("The program no-such-program was not found.");
  expect(crashing.stderr).toContain("no API key");
  for (const { problem } of [mute, ...stalled])
    expect(problem).toBe("It did not answer within its timeout of 500 ms.");
  expect(new Set(headers)).toEqual(new Set(["k"]));

  await porthole.call("mount_remove", { name: "mute" });
  expect(pidsIn(mute.stderr).map(isAlive)).toEqual([false]);
});

test("config.yaml is followed live, and an edit keeps its comments, other keys, secrets and symlink", async () => {
  const config = [
    "# My servers",
    "theme: dark",
    "mcpServers:",
    "  mock: # the only one",
    `    command: ${process.execPath}`,
    `    args: ${MOCK} 'two words' $HOME *.js`,
    "    env: |",
    "      # a comment",
    "      KEY=s3cret",
    "    autoApprove: [report]",
    "",
  ].join("\r\n");
  await using own = await startPorthole({ config });
  const [link, real] = [join(own.home, "config.yaml"), join(own.directory, "dotfiles.yaml")];
  renameSync(link, real);
  symlinkSync(real, link);
  await untilState("mock", "connected", own);
  const given = { args: ["two words", "$HOME", "*.js"], key: "s3cret" };
  expect(await reportOf("mock__report", {}, own)).toMatchObject(given);
  const { command, args, ...shown } = await mountOf("mock", own);
  expect(JSON.stringify(shown)).not.toContain("s3cret");

  await own.call("mount_save", { name: "mock", command, args, env: { KEY: null }, timeout_ms: 9000 });
  await untilState("mock", "connected", own);
  const { pid, ...report } = await reportOf("mock__report", {}, own);
  expect(report).toMatchObject(given);
  expect(lstatSync(link).isSymbolicLink()).toBe(true);
  const saved = readFileSync(real, "utf8");
  for (const kept of [
    "# My servers\r\n",
    "theme: dark",
    "# the only one",
    "# a comment",
    "autoApprove: [report]",
  ]) {
    expect(saved).toContain(kept);
  }

  writeFileSync(real, `${saved}port: [\r\n`);
  await expect.poll(async () => (await own.call("mount_list")).config_problem).toMatch(/line \d+: /);
  expect((await own.tryCall("mount_remove", { name: "mock" })).status).toBe(400);
  expect(isAlive(pid)).toBe(true);
  writeFileSync(real, `${saved}    disabled: true\r\n`);
  await untilState("mock", "disabled", own);
  await expect.poll(() => isAlive(pid)).toBe(false);
});

test.each([
  [{ name: "a b", command: "x" }, "A mount's name"],
  [{ name: "x" }, "give a command or a url"],
  [{ name: "x", url: "file:///etc/passwd" }, "http or https"],
  [{ name: "x", command: "x", args: "a 'b" }, "quote"],
  [{ name: "x", command: "x", env: { KEY: null } }, "no stored value"],
])("saving %j is refused", async (input, message) => {
  expect((await porthole.tryCall("mount_save", input)).body.error.message).toContain(message);
  expect((await porthole.call("mount_list")).mounts).toEqual([]);
});

test("a 2025 client's cancel reaches the mounted server", async () => {
  await mountMock("patient");
  await using client = await connectOverHttp(porthole);
  const said = async () => JSON.stringify(await mountOf("patient"));
  const cancel = new AbortController();
  client.callTool({ name: "patient__hang" }, { signal: cancel.signal }).catch(() => {});
  await expect.poll(said).toContain("hanging");
  cancel.abort();
  await expect.poll(said).toContain("cancelled");
});
