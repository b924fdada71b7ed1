import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer as createHttpServer, type IncomingMessage } from "node:http";
import { type AddressInfo, connect, createServer, type Server, type Socket } from "node:net";
import { buffer, text } from "node:stream/consumers";
import { afterAll, expect, test } from "vitest";
import { WebSocketServer } from "ws";
import { joinTunnel } from "../../server/system/tunnel";
import { Porthole } from "../support/porthole";

const TOKEN = "the-token";
const laptop = new Porthole();
afterAll(() => laptop[Symbol.asyncDispose]());

async function listen(server: Server, port = 0) {
  await once(server.listen(port, "127.0.0.1"), "listening");
  return (server.address() as AddressInfo).port;
}

const dial = (port: number) => connect({ port, host: "127.0.0.1", allowHalfOpen: true });

/** An app on a port, and a stand-in for the server that forwards that port alone. */
async function startBox(onConnection: (socket: Socket) => void) {
  const app = createServer({ allowHalfOpen: true }, onConnection);
  const port = await listen(app);
  const refusal = JSON.stringify({ error: { code: "not_found", message: "No run holds that port." } });
  const admits = ({ url, headers }: IncomingMessage, path: string) =>
    url === `${path}?port=${port}` && headers.authorization === `Bearer ${TOKEN}` && app.listening;
  const webSockets = new WebSocketServer({ noServer: true });
  const server = createHttpServer((request, response) => {
    if (admits(request, "/api/forward")) response.end(JSON.stringify({ port, name: "db" }));
    else response.writeHead(404).end(refusal);
  });
  server.on("upgrade", (request, socket, head) => {
    if (!admits(request, "/stream/forward"))
      return void socket.end(`HTTP/1.1 404 Not Found\r\n\r\n${refusal}`);
    const tcp = dial(port).once("connect", () =>
      webSockets.handleUpgrade(request, socket, head, (webSocket) => joinTunnel(tcp, webSocket)),
    );
  });
  const serverPort = await listen(server);
  const stop = () => {
    server.close();
    for (const webSocket of webSockets.clients) webSocket.terminate();
  };
  return {
    app,
    port,
    env: { PORTHOLE_URL: `http://127.0.0.1:${serverPort}`, PORTHOLE_TOKEN: TOKEN },
    tunnels: () => webSockets.clients.size,
    stop,
    start: () => listen(server, serverPort),
    [Symbol.dispose]() {
      stop();
      app.close();
    },
  };
}

async function forward(box: { env: Record<string, string> }, ...ports: string[]) {
  const cli = laptop.spawnCli(["forward", ...ports], box.env);
  let errors = "";
  cli.stderr.on("data", (chunk) => (errors += chunk));
  const printed = String(await once(cli.stdout, "data"));
  const locals = Array.from(printed.matchAll(/127\.0\.0\.1:(\d+)/g), ([, port]) => Number(port));
  return {
    printed,
    locals,
    port: Number(locals[0]),
    errors: () => errors,
    [Symbol.dispose]: () => void cli.kill("SIGINT"),
  };
}

const echo = (socket: Socket) => void socket.on("error", () => {}).pipe(socket);
const ask = (port: number, words: string) => text(dial(port).end(words));

test("carries every byte both ways on several ports, and takes a free port if its own is taken", async () => {
  using box = await startBox(echo);
  using cli = await forward(box, String(box.port), `0:${box.port}`);
  expect(cli.printed).toBe(
    cli.locals.map((local) => `Forwarding 127.0.0.1:${local} to port ${box.port} (db).\n`).join(""),
  );
  const bytes = randomBytes(8 << 20);
  const echoes = await Promise.all(cli.locals.map((port) => buffer(dial(port).end(bytes))));
  expect(echoes.map((echoed) => echoed.equals(bytes))).toEqual([true, true]);
  await expect.poll(box.tunnels).toBe(0);
  expect(cli.errors()).toBe(
    `Port ${box.port} is taken on this machine, so a free one is used. To choose it, write LOCAL:${box.port}.\n`,
  );
});

test("an app that has finished sending can still be written to", async () => {
  let heard: Promise<string> | undefined;
  using box = await startBox((socket) => void (heard = text(socket.end("hello"))));
  using cli = await forward(box, `0:${box.port}`);
  const socket = dial(cli.port);
  expect(String(await once(socket, "data"))).toBe("hello");
  await expect.poll(() => socket.readableEnded).toBe(true);
  socket.end("goodbye");
  expect(await heard).toBe("goodbye");
});

test.each(["app", "client"])(
  "the %s is held back while the other does not read, and loses nothing",
  async (sender) => {
    using box = await startBox(() => {});
    using cli = await forward(box, `0:${box.port}`);
    const client = dial(cli.port);
    const [app] = await once(box.app, "connection");
    const [from, to]: [Socket, Socket] = sender === "app" ? [app, client] : [client, app];
    to.end();
    from.resume();

    // Far more than the system's buffers hold along the way.
    const [piece, pieces] = [Buffer.alloc(1 << 20), 96];
    let sent = 0;
    const sending = (async () => {
      for (; sent < pieces; sent++) await new Promise((resolve) => from.write(piece, resolve));
      from.end();
    })();
    let before = -1;
    await expect.poll(() => before === (before = sent) && sent > 0, { interval: 150 }).toBe(true);
    expect(sent).toBeLessThan(pieces);

    let received = 0;
    for await (const chunk of to) received += chunk.length;
    await sending;
    expect(received).toBe(pieces * piece.length);
  },
);

test("a reset is passed on, and a failed connection does not end the command", async () => {
  using box = await startBox(echo);
  using cli = await forward(box, `0:${box.port}`);
  const established = async () => {
    const client = dial(cli.port);
    client.write("x");
    const [[app]] = await Promise.all([once(box.app, "connection"), once(client, "data")]);
    return { client, app };
  };
  const expectReset = (socket: Socket) =>
    expect(once(socket, "end")).rejects.toMatchObject({ code: "ECONNRESET" });

  const first = await established();
  first.client.resetAndDestroy();
  await expectReset(first.app);
  const second = await established();
  second.app.resetAndDestroy();
  await expectReset(second.client);

  const third = await established();
  box.stop();
  await expectReset(third.client);
  await expect(ask(cli.port, "away")).rejects.toThrow(/ECONNRESET|EPIPE|ENOTCONN/);
  await box.start();
  expect(await ask(cli.port, "back")).toBe("back");
  box.app.close();
  await expect(ask(cli.port, "refused")).rejects.toThrow(/ECONNRESET|EPIPE|ENOTCONN/);
  await expect
    .poll(cli.errors)
    .toMatch(/cut off.*\n.*cut off.*\n.*did not answer.*\n.*No run holds that port/);
});

test("a bad port fails at once", async () => {
  using box = await startBox(echo);
  const results = await Promise.all(
    ["1", "70000", `${box.port}:${box.port}`].map((port) => laptop.cli(["forward", port], { env: box.env })),
  );
  expect(results).toEqual(
    [
      "No run holds that port.",
      "Expected a port from 1 to 65535",
      `Choose another, or write 0:${box.port}`,
    ].map((message) => ({ stdout: "", stderr: expect.stringContaining(message), code: 1 })),
  );
});
