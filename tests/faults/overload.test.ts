import { once } from "node:events";
import { readFileSync } from "node:fs";
import { beforeAll, expect, test } from "vitest";
import { WebSocket } from "ws";
import { sharedPorthole } from "../support/system";
import { addLink, bearer } from "../support/team";

const porthole = sharedPorthole();
const MAX_PEAK_MB = 700;
const peakMb = () =>
  Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${porthole.server.pid}/status`, "utf8"))[1]) / 1024;
const times = (count: number, make) => Array.from({ length: count }, (_, index) => make(index));
let read, link;

beforeAll(async () => {
  const { process_id } = await porthole.run("seq 700000");
  read = { process_id, max_bytes: 4 * 1024 * 1024, format: "raw" };
  link = await addLink(porthole, { process_ids: [process_id] });
});

const count = (text: string, part: string) => text.split(part).length - 1;
const post = (path: string, body: unknown) =>
  porthole.fetch(path, {
    method: "POST",
    body: JSON.stringify(body),
    headers: {
      ...bearer(link.token),
      "content-type": "application/json",
      accept: "application/json, text/event-stream",
    },
  });

test("an MCP batch of large reads is answered in part, and the rest is refused", async () => {
  const params = { name: "read_process_output", arguments: read };
  const answer = await (
    await post(
      "/mcp",
      times(100, (id) => ({ jsonrpc: "2.0", id, method: "tools/call", params })),
    )
  ).text();
  expect(count(answer, '"structuredContent"')).toBeGreaterThan(0);
  expect(count(answer, '"structuredContent"') + count(answer, "rate_limited")).toBe(100);
  expect(peakMb()).toBeLessThan(MAX_PEAK_MB);
});

test("so is a tRPC batch", async () => {
  const input = Object.fromEntries(
    times(100, (index) => [index, { name: "read_process_output", input: read }]),
  );
  const answers = await (await post(`/trpc/${times(100, () => "anyTool").join()}?batch=1`, input)).json();
  expect(new Set(answers.map(({ error }) => error?.data.porthole_code))).toEqual(
    new Set([undefined, "rate_limited"]),
  );
  expect(peakMb()).toBeLessThan(MAX_PEAK_MB);
});

test("a socket that does not read holds up only its own credential, and gets every answer once it does", async () => {
  const socket = new WebSocket(`${porthole.url}/trpc`, { headers: bearer(link.token) });
  await once(socket, "open");
  socket.pause();
  const answers = [];
  socket.on("message", (data: Buffer) => answers.push(data.length > 4_000_000));
  socket.send(
    JSON.stringify(
      times(30, (id) => ({ id, method: "query", params: { path: "read_process_output", input: read } })),
    ),
  );
  expect((await porthole.call("read_process_output", read)).has_more).toBe(true);
  socket.resume();
  await expect.poll(() => answers).toEqual(times(30, () => true));
  socket.terminate();
  expect(peakMb()).toBeLessThan(MAX_PEAK_MB);
});

test("many calls at once are all answered, and those that wait hold up no others", async () => {
  const process_id = await porthole.launch("read -r _");
  const waits = times(100, () => porthole.call("wait_for_process", { process_id }));
  const reads = await Promise.all(
    times(20, async () => (await porthole.call("read_process_output", read)).has_more),
  );
  expect(reads).toEqual(times(20, () => true));
  await porthole.call("write_process_input", { process_id, input_data: "\n" });
  expect((await Promise.all(waits)).map(({ outcome }) => outcome)).toEqual(times(100, () => "exited"));
});
