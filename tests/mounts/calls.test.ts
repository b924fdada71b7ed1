import { describe, expect, test } from "vitest";
import { connectOverHttp, connectOverStdio } from "../support/mcp";
import { bearer } from "../support/team";
import { sharedPorthole } from "../support/system";
import { mountsOf, onStdio, TRANSPORTS } from "./support";

const porthole = sharedPorthole();
const mounts = mountsOf(porthole);
const IMAGE = { type: "image", data: "aGk=", mimeType: "image/png" };
const said = (text: string) => ({ type: "text", text });
const failure = { isError: true, content: [said("no paper"), IMAGE], structuredContent: { tray: 2 } };
const counting = { name: "count", outputSchema: { type: "object", properties: { n: { type: "number" } } } };

describe.each([
  ["/mcp, 2025", () => connectOverHttp(porthole)],
  ["/mcp, 2026", () => connectOverHttp(porthole, { newest: true })],
  ["porthole mcp", () => connectOverStdio(porthole)],
])("a client of %s", (_door, connect) => {
  test("hears of progress, and gets an error result whole", async () => {
    await mounts.add("m", onStdio());
    await using client = await connect();
    const heard = [];
    const onprogress = (progress) => heard.push(progress);
    expect(
      (await client.callTool({ name: "m__do", arguments: { steps: 3 } }, { onprogress })).isError,
    ).toBeUndefined();
    expect(heard).toEqual([1, 2, 3].map((progress) => ({ progress, message: `step ${progress}` })));

    for (const steps of [0, 1]) {
      const input = { steps, reply: { result: failure } };
      expect(await client.callTool({ name: "m__do", arguments: input }, { onprogress })).toMatchObject(
        failure,
      );
    }
  });

  test("cancels the call on the mounted server", async () => {
    await mounts.add("m", onStdio());
    await using client = await connect();
    const cancel = new AbortController();
    const options = { signal: cancel.signal, onprogress: () => cancel.abort() };
    await expect(
      client.callTool({ name: "m__do", arguments: { steps: 1, wait_ms: 60_000 } }, options),
    ).rejects.toThrow("aborted");
    await expect.poll(async () => (await mounts.find("m")).stderr).toContain("heard notifications/cancelled");
  });
});

test("a mounted tool's answer to a 2026 client starts at once, as a stream that is kept alive", async () => {
  await mounts.add("m", onStdio());
  const _meta = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": {},
  };
  const params = { name: "m__do", arguments: { wait_ms: 600_000 }, _meta };
  const response = await fetch(`${porthole.url}/mcp`, {
    method: "POST",
    headers: {
      ...bearer(porthole.token),
      accept: "application/json, text/event-stream",
      "content-type": "application/json",
      "mcp-protocol-version": "2026-07-28",
      "mcp-method": "tools/call",
      "mcp-name": "m__do",
    },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params }),
  });
  expect(response.headers.get("content-type")).toBe("text/event-stream");
  await response.body.cancel();
});

test("progress extends the timeout, even for a caller who does not hear of it", async () => {
  await mounts.add("m", { ...onStdio(), timeout_ms: 3000 });
  const [working, silent] = await Promise.all([
    porthole.tryCall("m__do", { steps: 40, step_ms: 100 }),
    porthole.tryCall("m__do", { wait_ms: 60_000 }),
  ]);
  expect([working.status, silent.status]).toEqual([200, 503]);
});

test.each(TRANSPORTS)(
  "over %s a large result passes, and one past the limit fails alone",
  async (_name, serve) => {
    await mounts.add("m", await serve());
    const { pid } = await mounts.report("m__do");
    expect((await porthole.call("m__do", { megabytes: 12 })).content[0].text).toHaveLength(12 << 20);
    for (const id_last of [false, true]) {
      const { error } = (await porthole.tryCall("m__do", { megabytes: 65, id_last })).body;
      expect(error).toEqual({ code: "too_large", message: expect.stringContaining("limit of 64 MB") });
    }
    expect((await mounts.report("m__do")).pid).toBe(pid);
  },
);

test.each(TRANSPORTS)("over %s a result with nulls or an unknown block is read", async (_name, serve) => {
  await mounts.add("m", await serve());
  const content = [{ ...said("hi"), annotations: null }, { type: "video" }];
  const reply = { error: null, result: { content, structuredContent: null, isError: null, _meta: null } };
  expect(await porthole.call("m__do", { reply })).toEqual({
    content: [said("hi"), said('{"type":"video"}')],
  });
  expect(await porthole.call("m__do", { reply: { result: { content: null } } })).toEqual({ content: [] });
});

test("a result that has only structured content has it as text too", async () => {
  await mounts.add("m", onStdio());
  const result = { content: [], structuredContent: { tray: 2 } };
  expect((await porthole.call("m__do", { reply: { result } })).content).toEqual([said('{"tray":2}')]);
  const { error } = (await porthole.tryCall("m__do", { reply: { result: { ...result, isError: true } } }))
    .body;
  expect(error.message).toBe('m__do failed: {"tray":2}');
});

test.each([
  [{ field: "path" }, 'Invalid params ({"field":"path"})'],
  ["no path", "Invalid params (no path)"],
  [null, "Invalid params"],
])("a JSON-RPC error's data %j is passed on", async (data, message) => {
  await mounts.add("m", onStdio());
  const reply = { error: { code: -32_602, message: "Invalid params", data } };
  expect((await porthole.tryCall("m__do", { reply })).body.error).toEqual({ code: "invalid_input", message });
});

test.each(["no paper", { message: "no paper" }, { code: "EMPTY", message: "no paper" }])(
  "an error in the form %j is read",
  async (error) => {
    await mounts.add("m", onStdio());
    const { body } = await porthole.tryCall("m__do", { reply: { error } });
    expect(body.error).toEqual({ code: "internal", message: "no paper" });
  },
);

test("a program's death ends its calls, even while a child of it holds its output open", async () => {
  const { command, args } = onStdio();
  await mounts.add("m", {
    command: "sh",
    args: ["-c", 'sleep 600 & exec "$@"', "sh", command, ...args],
    timeout_ms: 600_000,
  });
  const running = porthole.tryCall("m__do", { wait_ms: 600_000 });
  await expect.poll(async () => (await mounts.find("m")).stderr).toContain("heard tools/call");
  process.kill((await mounts.report("m__do")).pid, "SIGKILL");
  expect((await running).body.error.message).toContain("It closed the connection.");
  await expect.poll(async () => (await porthole.tryCall("m__do")).status, { timeout: 30_000 }).toBe(200);
});

test("over HTTP an error result comes with its error", async () => {
  await mounts.add("m", onStdio());
  expect((await porthole.tryCall("m__do", { reply: { result: failure } })).body.error).toEqual({
    code: "internal",
    message: "m__do failed: no paper",
    result: { content: failure.content, structured_content: { tray: 2 } },
  });
});

test("output that breaks its schema is the server's fault, and is still shown", async () => {
  await mounts.add("m", onStdio({ tools: [counting] }));
  const errorOf = async (reply: object) => (await porthole.tryCall("m__count", { reply })).body.error;
  expect(await errorOf({ result: { content: [], structuredContent: { n: 1 } } })).toBeUndefined();
  expect(await errorOf({ result: { content: [IMAGE], structuredContent: { n: "one" } } })).toMatchObject({
    code: "internal",
    message: "m__count ran, but the server's result breaks its own output schema: data/n must be number.",
    result: { content: [{ type: "text" }, IMAGE, said('{"n":"one"}')] },
  });
  expect((await errorOf({ result: { content: [] } })).message).toContain("no structured content");

  for (const [side, code] of [
    ["Output", "internal"],
    ["Input", "invalid_input"],
  ]) {
    const message = `${side} validation error: n`;
    expect((await errorOf({ error: { code: -32_602, message } })).code).toBe(code);
    expect((await errorOf({ result: { isError: true, content: [said(message)] } })).code).toBe(code);
  }
});
