import { expect, test } from "vitest";
import { startPorthole } from "../support/porthole";
import { freePort, sharedPorthole } from "../support/system";
import { mountsOf, onHttp } from "./support";

const porthole = sharedPorthole();
const mounts = mountsOf(porthole);
const EVENTS = { "content-type": "text/event-stream" };
const HTML = { "content-type": "text/html" };

test.each([
  ["a 500", (response) => response.writeHead(500).end("oops")],
  ["a 403", (response) => response.writeHead(403).end()],
  ["a web page", (response) => response.writeHead(200, HTML).end("<p>")],
  ["a closed connection", (response) => response.destroy()],
  ["nothing", (response) => response.writeHead(202).end()],
])("a server that answers server/discover with %s is greeted in the older way", async (_kind, refuse) => {
  const { url } = await onHttp(
    {},
    { intercept: (method, response) => method === "server/discover" && refuse(response) },
  );
  expect(await mounts.add("m", { url })).toMatchObject({ transport: "http", tools: ["m__do"] });
});

test("a server of the newest protocol is mounted", async () => {
  await using other = await startPorthole();
  await mounts.add("m", { url: `${other.url}/mcp`, headers: { authorization: `Bearer ${other.token}` } });
  expect((await porthole.call("m__list_processes")).structured_content).toMatchObject({ processes: [] });
});

test("calls that find their session expired share a new one, and a removed mount ends its session", async () => {
  const { url, sessions, heard } = await onHttp();
  await mounts.add("m", { url });
  const running = porthole.tryCall("m__do", { wait_ms: 1000 });
  await expect.poll(() => heard.at(-1).method).toBe("tools/call");
  sessions.clear();
  const calls = await Promise.all([running, ...[1, 2, 3].map(() => porthole.tryCall("m__do"))]);
  expect(calls.map(({ status }) => status)).toEqual([200, 200, 200, 200]);
  expect(heard.filter(({ method }) => method === "initialize").map(({ session }) => session)).toEqual([
    undefined,
    undefined,
  ]);

  expect(sessions.size).toBe(1);
  await porthole.call("mount_remove", { name: "m" });
  expect(sessions.size).toBe(0);
});

test("a call that fails in any other way is never sent again", async () => {
  const intercept = (method, response) => method === "tools/call" && response.writeHead(502).end();
  const { url, heard } = await onHttp({}, { intercept });
  await mounts.add("m", { url });
  expect((await porthole.tryCall("m__do")).body.error.message).toContain("HTTP 502 Bad Gateway");
  expect(heard.filter(({ method }) => method === "tools/call")).toHaveLength(1);
});

test("a message may be spread over many lines of an event", async () => {
  const { url } = await onHttp({}, { streams: true, indent: 2 });
  await mounts.add("m", { url });
  expect(await mounts.report("m__do", { steps: 1 })).toMatchObject({ name: "do" });
});

test.each(["end", "destroy"])("a call whose stream is cut by %s() fails at once, and alone", async (cut) => {
  const intercept = (_method, response, { params }) =>
    params?.arguments?.cut && response.writeHead(200, EVENTS).write(": hello\n\n", () => response[cut]());
  await mounts.add("m", { url: (await onHttp({}, { streams: true, intercept })).url, timeout_ms: 600_000 });
  const [dropped, other] = await Promise.all(
    [{ cut }, { wait_ms: 600 }].map((input) => porthole.tryCall("m__do", input)),
  );
  expect(dropped.body.error).toEqual({
    code: "unavailable",
    message: expect.stringContaining("failed. It closed the connection before it answered"),
  });
  expect(other.status).toBe(200);
});

test("a stream whose events have ids is resumed", async () => {
  let id;
  const intercept = (method, response, message) => {
    if (method === "tools/call") {
      id = message.id;
      return response.writeHead(200, EVENTS).end("id: e1\nretry: 10\ndata:\n\n");
    }
    const reply = JSON.stringify({ jsonrpc: "2.0", id, result: { content: [] } });
    return (
      response.req.headers["last-event-id"] === "e1" &&
      response.writeHead(200, EVENTS).end(`data: ${reply}\n\n`)
    );
  };
  await mounts.add("m", { url: (await onHttp({}, { intercept })).url });
  expect(await porthole.call("m__do")).toEqual({ content: [] });
});

test("a call that times out is cancelled, and its socket is let go", async () => {
  let held;
  const intercept = (method, response) => method === "tools/call" && (held = response);
  const { url, heard } = await onHttp({}, { intercept });
  await mounts.add("m", { url, timeout_ms: 2000 });
  expect((await porthole.tryCall("m__do")).body.error.message).toContain("timeout of 2000 ms");
  await expect.poll(() => held.closed).toBe(true);
  expect(heard.map(({ method }) => method)).toContain("notifications/cancelled");
});

test.each([429, 503])("a spell of %i answers does not end the calls that are under way", async (status) => {
  let isBusy = false;
  const { url, heard } = await onHttp(
    {},
    { intercept: (_method, response) => isBusy && response.writeHead(status).end() },
  );
  await mounts.add("m", { url });
  const running = porthole.tryCall("m__do", { wait_ms: 2000 });
  await expect.poll(() => heard.at(-1).method).toBe("tools/call");
  isBusy = true;
  expect((await porthole.tryCall("m__do")).body.error.message).toContain(`HTTP ${status}`);
  await expect.poll(() => heard.at(-1).method).toBe("tools/list");
  expect((await running).status).toBe(200);
});

test("a new session that was refused for a rate limit is asked for again", async () => {
  let isBusy = false;
  const intercept = (method, response) => isBusy && method === "initialize" && response.writeHead(429).end();
  const { url, sessions } = await onHttp({}, { intercept });
  await mounts.add("m", { url });
  sessions.clear();
  isBusy = true;
  expect((await porthole.tryCall("m__do")).body.error.message).toContain("HTTP 429");
  isBusy = false;
  await expect.poll(async () => (await porthole.tryCall("m__do")).status).toBe(200);
});

test("a url's password is sent as Basic authentication, and no key in a url reaches a caller", async () => {
  const intercept = (method, response) =>
    method === "tools/call" && response.writeHead(500).end(`${response.req.url} for bob:p@ss-word`);
  const { url, heard } = await onHttp({}, { intercept });
  const address = `${url.replace("//", "//bob:p%40ss-word@")}/0123456789abcdef01234567?api_key=hush-hush&team=shopkeepers`;
  await mounts.add("m", { url: address });
  expect(heard[0].headers.authorization).toBe(`Basic ${btoa("bob:p@ss-word")}`);
  expect((await porthole.tryCall("m__do")).body.error.message).toContain(
    "(/mcp/***?api_key=***&team=shopkeepers for bob:***)",
  );
});

test.each([
  [404, {}, "", /^It answered HTTP 404 Not Found\. Check that its url/],
  [
    401,
    {},
    '{"error": "invalid_token"}',
    /^It answered HTTP 401 Unauthorized \(invalid_token\)\. Check the token/,
  ],
  [403, {}, "not yours", /^It answered HTTP 403 Forbidden \(not yours\)\. Check the token/],
  [
    500,
    HTML,
    "<html>Oops</html>",
    /^It answered HTTP 500 Internal Server Error\. The fault is on the server's side/,
  ],
  [200, HTML, "<html>Hello</html>", /^It answered with an HTML page, not with MCP/],
  [200, { "content-type": "application/json" }, '{"ok": true}', /^Its answer is no MCP message/],
  [
    302,
    { location: "/login?key=k" },
    "",
    /^It answered HTTP 302 Found \(Redirect to \S+\/login not followed/,
  ],
])("an answer of %i %j is explained", async (status, headers, body, reason) => {
  const { url } = await onHttp(
    {},
    { intercept: (_method, response) => response.writeHead(status, headers).end(body) },
  );
  expect((await mounts.add("m", { url }, "failed")).problem).toMatch(reason);
});

test.each(["http", "sse"])("so is a refused connection, over %s", async (type) => {
  const url = `http://127.0.0.1:${await freePort()}/mcp`;
  expect((await mounts.add("m", { url, type }, "failed")).problem).toMatch(/^The connection was refused/);
});

test("the time limits of Node's own fetch do not cut a call short", async () => {
  // Its five minutes, made short.
  const shorten = `await fetch("data:,"); const key = Symbol.for("undici.globalDispatcher.1");
    globalThis[key] = new globalThis[key].constructor({ headersTimeout: 100, bodyTimeout: 100 });`;
  await using own = await startPorthole({
    env: { NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(shorten)}` },
  });
  await own.call("mount_save", { name: "m", url: (await onHttp({}, { streams: true })).url });
  await mountsOf(own).settled("m");
  const calls = [0, 1].map((steps) => own.tryCall("m__do", { steps, wait_ms: 3000 }));
  expect((await Promise.all(calls)).map(({ status }) => status)).toEqual([200, 200]);
});
