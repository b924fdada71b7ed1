import { expect, test } from "vitest";
import { startPorthole } from "../support/porthole";
import { freePort, sharedPorthole } from "../support/system";
import { mountsOf, onHttp } from "./support";

const porthole = sharedPorthole();
const mounts = mountsOf(porthole);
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
