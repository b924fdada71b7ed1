import { once } from "node:events";
import { createServer, get } from "node:http";
import { buffer } from "node:stream/consumers";
import { brotliDecompressSync, gunzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { WebSocket } from "ws";
import { answerWithProgress } from "../../server/gateway/progress-lines";
import { compressAnswer } from "../../server/kernel/compression";
import { JSON_LINES } from "../../server/kernel/replies";
import { openFarLink } from "../support/far-link";
import { sharedPorthole } from "../support/system";
import { openStream } from "../support/stream";
import { bearer } from "../support/team";

const porthole = sharedPorthole();
const LOG = "seq -f 'compiled module %g of the build' 30000";

/** The bytes as they travel, which `fetch` would decode. */
async function travel(path: string, encoding = "gzip, br") {
  const headers = { ...bearer(porthole.token), "accept-encoding": encoding };
  const [response] = await once(get(porthole.url + path, { headers }), "response");
  return { headers: response.headers, body: await buffer(response) };
}

const query = (tool: string, input = {}) =>
  `/trpc/${tool}?input=${encodeURIComponent(JSON.stringify(input))}`;

test("each script and style of a page comes in the encoding that the browser takes", async () => {
  const html = await (await porthole.fetch("/processes")).text();
  const assets = new Set(html.match(/\/_next\/static\/[\w/.-]+\.(js|css)/g));
  expect(assets.size).toBeGreaterThan(3);
  for (const path of assets) {
    const [plain, gzip, brotli] = await Promise.all(
      ["identity", "gzip", "gzip, br"].map((one) => travel(path, one)),
    );
    expect([plain, gzip, brotli].map(({ headers }) => headers["content-encoding"])).toEqual([
      undefined,
      "gzip",
      "br",
    ]);
    expect(gunzipSync(gzip.body).equals(plain.body)).toBe(true);
    expect(brotliDecompressSync(brotli.body).equals(plain.body)).toBe(true);
    expect(brotli.headers).toMatchObject({
      vary: "Accept-Encoding",
      "content-type": plain.headers["content-type"],
    });
  }
});

test("a run's output and the list of tools are compressed, and arrive whole", async () => {
  const { process_id } = await porthole.run(LOG);
  for (const path of [
    `/api/processes/${process_id}/output`,
    query("read_process_history", { process_id }),
    query("tool_list"),
    "/api/tools",
  ]) {
    const [plain, small] = [await travel(path, "identity"), await travel(path, "gzip")];
    expect(gunzipSync(small.body).equals(plain.body)).toBe(true);
    expect(small.body.length).toBeLessThan(plain.body.length / 3);
  }
});

test("an answer that sets the text of several runs or people side by side is never compressed", async () => {
  const { process_id } = await porthole.run(`${LOG} # ${"long ".repeat(200)}`);
  for (let count = 0; count < 30; count += 1)
    await porthole.call("token_create", { label: `token ${count}` });
  for (const path of [
    query("audit_list"),
    query("search_process_output", { query: "module" }),
    query("log_query", { process_id }),
    `${query("tool_list,audit_list", { 0: {}, 1: {} })}&batch=1`,
  ]) {
    const { headers, body } = await travel(path);
    expect(body.length, `${path} gave ${body.subarray(0, 300).toString()}`).toBeGreaterThan(8192);
    expect(headers["content-encoding"]).toBeUndefined();
  }
});

test("a compressible tool's progress arrives while it still works", async () => {
  let finish = (_output: string) => {};
  const work = new Promise((resolve) => (finish = resolve));
  await using server = createServer((request, response) => {
    compressAnswer(response);
    void answerWithProgress(request, response, (onProgress) => {
      onProgress({ progress: 1 });
      return work;
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  let lines = "";
  const read = async () => {
    const { body } = await fetch(`http://127.0.0.1:${server.address().port}`, {
      headers: { accept: JSON_LINES },
    });
    for await (const text of body.pipeThrough(new TextDecoderStream())) lines += text;
  };
  const reading = read();
  try {
    await expect.poll(() => lines).toBe('{"progress":{"progress":1}}\n');
  } finally {
    finish("done");
  }
  await reading;
  expect(lines).toContain('{"output":"done"}');
});

test("only a run's own stream is compressed, and each of its messages by itself", async () => {
  const id = await porthole.launch("cat");
  const extensionsOf = async (path: string) => {
    const socket = new WebSocket(porthole.url + path, { headers: bearer(porthole.token) });
    const [[response]] = await Promise.all([once(socket, "upgrade"), once(socket, "open")]);
    socket.terminate();
    return response.headers["sec-websocket-extensions"]?.split("; ").toSorted();
  };
  expect(await extensionsOf("/trpc")).toBeUndefined();
  expect(await extensionsOf(`/stream?process=${id}`)).toEqual([
    "client_no_context_takeover",
    "permessage-deflate",
    "server_no_context_takeover",
  ]);
});

test("a viewer who is far away gets every byte, in a fraction of the bytes", async () => {
  const { process_id } = await porthole.run(LOG);
  await using link = await openFarLink(porthole.url);
  using viewer = await openStream({ url: link.url, token: porthole.token }, process_id, "&offset=0");
  await viewer.frame("exit");
  expect(viewer.bytes.equals(await porthole.download(process_id))).toBe(true);
  expect(link.bytesDown()).toBeLessThan(viewer.bytes.length / 3);
});

test("a compressed frame that is corrupt, or unpacks to too much, closes its socket and types nothing", async () => {
  const id = await porthole.launch("cat");
  using corrupt = await openStream(porthole, id);
  const { _socket: connection } = corrupt.socket;
  connection.write(Buffer.from([0xc2, 0x82, 0, 0, 0, 0, 0xff, 0xff]));
  using large = await openStream(porthole, id, "&offset=0");
  large.socket.send(Buffer.alloc(2 * 1024 * 1024, "x"));
  expect([await corrupt.closed, await large.closed]).toEqual([1007, 1009]);

  using bystander = await openStream(porthole, id, "&offset=0");
  bystander.type("only this");
  await bystander.untilText("only this");
  expect(bystander.text).toBe("only this");
});

test("a viewer that answers no ping still gets every byte, and only the first are compressed", async () => {
  const { process_id } = await porthole.run("seq -f 'compiled module %g of the build' 150000");
  using viewer = await openStream(porthole, process_id, "&offset=0", porthole.token, { autoPong: false });
  const { _socket: connection } = viewer.socket;
  await viewer.frame("exit");
  expect(viewer.bytes.equals(await porthole.download(process_id))).toBe(true);
  expect(connection.bytesRead).toBeGreaterThan(viewer.bytes.length / 2);
});
