import { once } from "node:events";
import { connect } from "node:net";
import { networkInterfaces } from "node:os";
import { text } from "node:stream/consumers";
import { beforeAll, expect, test } from "vitest";
import { answerTo, begin, openSocket, startApp, visit, withToken } from "../support/previews";
import { sharedPorthole } from "../support/system";

const porthole = sharedPorthole({ config: "preview: {domain: '*.Preview.Test'}" });
const hasIpv6 = Object.values(networkInterfaces()).some((own) =>
  own.some(({ address }) => address === "::1"),
);

let app: Awaited<ReturnType<typeof startApp>>;
let owner: Record<string, string>;
beforeAll(async () => {
  app = await startApp(porthole, { name: "web" });
  owner = withToken(porthole.token);
});

const underLocalhost = () => app.url.replace("preview.test", "localhost");
/** Sends bytes that no HTTP client would leave as they are. */
async function exchange(firstLine: string, rest: string) {
  const { host, port } = new URL(app.url);
  const socket = connect(Number(port), "127.0.0.1");
  await once(socket, "connect");
  socket.write(`${firstLine}\r\nHost: ${host}\r\nx-porthole-token: ${porthole.token}\r\n${rest}`, "latin1");
  return socket;
}

const answering = (headers: string[][], url = app.url) =>
  visit(`${url}answer?${new URLSearchParams(headers)}`, owner);

test("a preview has an origin of its own, with no secret in it", async () => {
  expect(app.url).toBe(`http://web--project.preview.test:${new URL(porthole.url).port}/`);
  expect(await porthole.call("preview_open", { process_id: app.process_id })).toMatchObject({ url: app.url });
  const { previews } = await porthole.call("preview_list", { process_id: app.process_id });
  expect(previews).toEqual([expect.objectContaining({ preview_id: app.preview_id, port: app.ports[0] })]);
});

test("the method, path, cookies and Authorization reach the app as they were sent", async () => {
  const headers = {
    authorization: "Bearer the-app's",
    cookie: Buffer.from("a=voilà; b=x=y").toString("latin1"),
  };
  for (const path of ["a//b%2Fc?q=%20&token=1&host=far", "api/tools/list_processes", "login", "healthz"]) {
    expect((await visit(app.url + path, { ...owner, ...headers }, "PATCH")).json()).toMatchObject({
      method: "PATCH",
      url: `/${path}`,
      headers,
    });
  }
});

test("an app is told an address that a dev server accepts, with an Origin to match", async () => {
  const told = async (url: string) => {
    const { origin } = new URL(url);
    const sent = { ...owner, origin, referer: `${origin}/cart?x`, "x-forwarded-host": "forged" };
    return (await visit(`${url}any`, sent)).json().headers;
  };
  const own = `localhost:${app.ports[0]}`;
  expect(await told(app.url)).toMatchObject({
    host: own,
    "x-forwarded-host": own,
    origin: `http://${own}`,
    referer: `http://${own}/cart?x`,
    "x-preview-origin": new URL(app.url).origin,
  });
  const { host, origin } = new URL(underLocalhost());
  expect(await told(underLocalhost())).toMatchObject({ host, "x-forwarded-host": host, origin });
});

test("a redirect to the app's own port leads back to the preview, and any other stays", async () => {
  const [port] = app.ports;
  const redirected = async (to: string) =>
    (
      await answering([
        ["status", "302"],
        ["location", to],
      ])
    ).headers.location;
  for (const host of ["localhost", "127.0.0.1", "[::1]", "0.0.0.0"])
    expect(await redirected(`http://${host}:${port}/in?a=b#c`)).toBe(`${app.url}in?a=b#c`);
  for (const to of [
    "/in",
    "in",
    "http://localhost:1/",
    `https://example.test:${port}/`,
    `http://localhost:${port}@x/`,
  ])
    expect(await redirected(to)).toBe(to);
});

test("the app's cookies are kept, for its own name alone", async () => {
  const set = ["a=1; Path=/; HttpOnly", "b=2; Domain=preview.test; Secure", "c=3;domain = localhost"];
  const { headers } = await answering(set.map((cookie) => ["set-cookie", cookie]));
  expect(headers["set-cookie"]).toEqual(["a=1; Path=/; HttpOnly", "b=2; Secure", "c=3"]);
});

test("both bodies stream at once, and the head of a silent stream arrives", async () => {
  const outgoing = begin(`${app.url}echo`, owner, "POST");
  outgoing.flushHeaders();
  const answer = await answerTo(outgoing);
  for (const word of ["one", "two"]) {
    outgoing.write(word);
    expect(String((await once(answer, "data"))[0])).toBe(word);
  }
  outgoing.end();
  await once(answer, "end");

  const silent = await answerTo(begin(`${app.url}silent`, owner).end());
  expect(silent.headers["content-type"]).toBe("text/event-stream");
  silent.destroy();
});

test("an upload may pass the limit of Porthole's own API", async () => {
  const body = "x".repeat(20_000_000);
  expect((await visit(`${app.url}upload`, owner, "PUT", body)).json().bytes).toBe(body.length);
});

test.each(["Content-Length: 2\r\n", "Transfer-Encoding: chunked\r\n"])(
  "headers keep their bytes after %j",
  async (framing) => {
    const value = Buffer.from('attachment; filename="résumé.pdf"').toString("latin1");
    const body = framing.includes("chunked") ? "2\r\nok\r\n0\r\n\r\n" : "ok";
    const bytes = `HTTP/1.1 200 OK\r\nConnection: close\r\n${framing}Content-Disposition: ${value}\r\n\r\n${body}`;
    const answer = await visit(`${app.url}raw?${new URLSearchParams({ bytes })}`, owner);
    expect(answer).toMatchObject({ text: "ok", headers: { "content-disposition": value } });

    const sent = await exchange(
      `PUT /any HTTP/1.1`,
      `Connection: close\r\n${framing}Content-Disposition: ${value}\r\n\r\n${body}`,
    );
    expect(await text(sent)).toContain(JSON.stringify(value));
  },
);

test("simple servers are understood, and can understand a POST with no body", async () => {
  const bytes = "HTTP/1.0 200 OK\nContent-Type: text/plain\n\nplain";
  expect((await visit(`${app.url}raw?${new URLSearchParams({ bytes })}`, owner)).text).toBe("plain");
  const answer = await text(await exchange("POST /any HTTP/1.1", "Connection: close\r\n\r\n"));
  expect(answer).toContain('"content-length":"0"');
  expect(answer).not.toContain('"transfer-encoding"');
});

test("an app's refusal of an upload arrives, though it closes without reading", async () => {
  const body = "x".repeat(8_000_000);
  for (let round = 0; round < 8; round += 1) {
    const outgoing = begin(`${app.url}refuse`, { ...owner, connection: "keep-alive" }, "PUT").end(body);
    expect((await answerTo(outgoing.on("error", () => {}))).statusCode).toBe(413);
    outgoing.destroy();
  }
});

test("requests that were sent ahead on one connection end with it", async () => {
  const head = `GET /silent HTTP/1.1\r\nHost: ${new URL(app.url).host}\r\nx-porthole-token: ${porthole.token}\r\n\r\n`;
  const socket = await exchange("GET /any HTTP/1.1", `\r\n${head.repeat(5)}`);
  const open = async () => (await visit(`${app.url}seen`, owner)).json().open;
  await expect.poll(open).toBeGreaterThan(0);
  socket.destroy();
  await expect.poll(open).toBe(0);
});

test("an answer that breaks off does not look whole, and a request that got none is not repeated", async () => {
  await expect(text(await answerTo(begin(`${app.url}break`, owner).end()))).rejects.toThrow("aborted");
  expect((await visit(`${app.url}hang-up?once`, owner, "POST")).status).toBe(502);
  const { seen } = (await visit(`${app.url}seen`, owner)).json();
  expect(seen.filter(({ url }) => url === "/hang-up?once")).toHaveLength(1);
});

test("a WebSocket keeps its protocol, large messages and closing code, and the app's refusal", async () => {
  using client = await openSocket(`${app.url}live`, owner, ["vite-hmr"]);
  expect(client.socket.protocol).toBe("vite-hmr");
  expect(await client.echo("x".repeat(3_000_000))).toHaveLength(3_000_000);
  client.socket.close(4001);
  expect(await client.closed).toBe(4001);
  await expect(openSocket(`${app.url}no`, owner)).rejects.toThrow("418");
});

test.each(["0.0.0.0:0", ...(hasIpv6 ? ["[::1]:0", "[::]:0"] : [])])(
  "an app on %s is reached",
  async (address) => {
    const other = await startApp(porthole, { addresses: `'${address}'` });
    expect((await visit(`${other.url}any`, owner)).json().port).toBe(other.ports[0]);
    await porthole.call("kill_process", { process_id: other.process_id });
  },
);

test("requests are listed with no query, header or body", async () => {
  await visit(`${app.url}answer;jsessionid=s3cret?status=404&x-key=s3cret`, { ...owner, "x-key": "s3cret" });
  await visit(`${app.url}answer?status=404`, owner, "POST", "s3cret");
  const listed = await porthole.call("preview_list_requests", { process_id: app.process_id, limit: 2 });
  const request = {
    path: "/answer",
    port: app.ports[0],
    time: expect.any(Number),
    duration_ms: expect.any(Number),
  };
  expect(listed.requests).toEqual([
    { ...request, method: "POST", status: 404 },
    { ...request, method: "GET", status: 200 },
  ]);
});
