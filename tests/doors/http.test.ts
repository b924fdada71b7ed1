import { once } from "node:events";
import { mkdirSync } from "node:fs";
import { request } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { Readable } from "node:stream";
import { json, text } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { createTRPCClient, httpBatchLink } from "@trpc/client";
import { expect, test } from "vitest";
import { subscribe } from "../support/events";
import { sharedPorthole } from "../support/system";

const porthole = sharedPorthole();

async function post(path: string, body, headers = {}) {
  const response = await porthole.fetch(path, { method: "POST", body, headers, duplex: "half" });
  return { status: response.status, ...(await response.json()).error };
}

test("the tool list has each tool's plugin, effect and schemas", async () => {
  const { tools } = await (await porthole.fetch("/api/tools")).json();
  expect(tools.find(({ name }) => name === "kill_process")).toMatchObject({
    plugin_id: "porthole.processes",
    effect: "write",
    input_schema: { required: ["process_id"], additionalProperties: false },
    output_schema: { required: ["success"] },
  });
});

test("an idle connection is kept for longer than a client or a proxy keeps it", async () => {
  expect((await porthole.fetch("/healthz")).headers.get("keep-alive")).toBe("timeout=75");
});

test("a dot may stand for an underscore in a tool's name, and the body may be empty", async () => {
  expect(await post("/api/tools/list.processes", "")).toEqual({ status: 200 });
});

test.each([
  ["/api/tools/launch_process", '{"command": "hunter2', 400, /^The request body is not valid JSON at/],
  ["/api/tools/launch_process", "[]", 400, /expected object, received array/],
  ["/api/tools/nope", "{}", 404, /no tool named "nope"/],
  ["/api/nope", "{}", 404, /no route/],
  ["/api/tools", "{}", 400, /takes GET, not POST/],
])("POST %s with %s is a clear %i", async (path, body, status, message) => {
  const answer = await post(path, body);
  expect(answer).toMatchObject({ status, message: expect.stringMatching(message) });
  expect(answer.message).not.toContain("hunter2");
});

test.each(["/api/tools/launch_process", "/mcp", "/trpc/launch_process"])(
  "%s refuses a 100 MB body, whether or not its length is declared",
  async (path) => {
    const headers = { "content-type": "application/json", accept: "application/json, text/event-stream" };
    const megabyte = Buffer.alloc(1024 * 1024, " ");
    const chunks = Array.from({ length: 100 }, () => megabyte);
    expect((await post(path, Buffer.concat(chunks), headers)).status).toBe(413);
    expect((await post(path, Readable.from(chunks), headers)).status).toBe(413);
    expect((await porthole.fetch("/healthz")).status).toBe(200);
  },
);

test.each(["/api/tools/launch_process", "/mcp", "/trpc/launch_process"])(
  "%s lets a client finish sending a body that is too large, and then read the refusal",
  async (path) => {
    // Node's own clients stop sending once they have an answer.
    const { host, hostname, port } = new URL(porthole.url);
    const socket = connect(Number(port), hostname);
    const head = [
      `POST ${path} HTTP/1.1`,
      `Host: ${host}`,
      `Authorization: Bearer ${porthole.token}`,
      "Content-Type: application/json",
      "Transfer-Encoding: chunked",
    ];
    const megabytes = Array.from({ length: 50 }, () => `100000\r\n${" ".repeat(0x10_00_00)}\r\n`);
    await pipeline([`${head.join("\r\n")}\r\n\r\n`, ...megabytes, "0\r\n\r\n"], socket);
    expect(await text(socket)).toMatch(/^HTTP\/1.1 413 /);
  },
);

test("headers fill the call's context", async () => {
  const project = join(porthole.project, "café");
  mkdirSync(project);
  const response = await porthole.fetch("/api/tools/launch_process", {
    method: "POST",
    body: JSON.stringify({ command: "pwd", wait_for_completion: true }),
    headers: {
      "x-porthole-project": Buffer.from(project).toString("latin1"),
      "x-request-id": "request-7",
      "x-porthole-session": "session-8",
    },
  });
  expect((await response.json()).stdout).toBe(`${project}\n`);
  expect(response.headers.get("x-request-id")).toBe("request-7");
  await expect.poll(() => porthole.read("logs/server.log")).toMatch(/request-7.*session-8/);
});

test.each([
  ["x-porthole-project", "relative"],
  ["x-porthole-metadata", '{"count": 1}'],
])("a bad %s header is named", async (header, value) => {
  const answer = await post("/api/tools/whoami", "{}", { [header]: value });
  expect(answer).toMatchObject({ status: 400, message: expect.stringContaining(header) });
});

test("tRPC serves the same tools, with the same errors", async () => {
  const headers = { authorization: `Bearer ${porthole.token}` };
  const trpc = createTRPCClient({ links: [httpBatchLink({ url: `${porthole.url}/trpc`, headers })] });
  const { process_id } = await trpc.launch_process.mutate({ command: "echo hi", wait_for_completion: true });
  expect((await trpc.read_process_output.query({ process_id })).stdout).toBe("hi\n");

  const { error } = (await porthole.tryCall("get_process", { process_id: "nope" })).body;
  await expect(trpc.get_process.query({ process_id: "nope" })).rejects.toMatchObject({
    message: error.message,
    data: { code: "NOT_FOUND", porthole_code: "not_found" },
  });
  // A GET can be forged by a link, so it may never write.
  const input = encodeURIComponent('{"command":"true"}');
  expect((await porthole.fetch(`/trpc/launch_process?input=${input}`)).status).toBe(405);
});

test("a subscriber is told of the changes that it may see, and of no others", async () => {
  const { token } = await porthole.call("token_create", { label: "bot", agent: true });
  await using subscription = await subscribe(porthole, token);
  const { events } = subscription;

  await porthole.call("token_create", { label: "for people's eyes" });
  const { process_id } = await porthole.run("exit 3");
  const latest = () => events.findLast(({ resource }) => resource.id === process_id);
  await expect.poll(latest).toMatchObject({ type: "process.changed", data: { exit_code: 3 } });
  expect(events.map(({ type }) => type)).not.toContain("token.changed");
});

test("a call that offers HTTP/2, as Java's client does, is answered like any other", async () => {
  const offer = { connection: "Upgrade, HTTP2-Settings", upgrade: "h2c", "http2-settings": "" };
  const launch = async (token: string) => {
    const headers = { ...offer, authorization: `Bearer ${token}` };
    const call = request(`${porthole.url}/api/tools/launch_process`, { method: "POST", headers });
    call.end(JSON.stringify({ command: "echo hello", wait_for_completion: true }));
    return json((await once(call, "response"))[0]);
  };
  expect(await launch(porthole.token)).toMatchObject({ stdout: "hello\n" });
  expect(await launch("wrong")).toMatchObject({ error: { code: "unauthenticated" } });
});

test("a long request id may be cut in the middle of a character", async () => {
  const id = "a".repeat(199) + Buffer.from("😀").toString("latin1");
  expect((await porthole.tryCall("list_processes", {}, { "x-request-id": id })).status).toBe(200);
});
