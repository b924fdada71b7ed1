import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { connect, createServer, type Socket } from "node:net";
import { buffer, text } from "node:stream/consumers";
import { promisify } from "node:util";
import { afterAll, expect, test } from "vitest";
import { Porthole } from "../support/porthole";
import { startApp } from "../support/previews";
import { freePort, sharedPorthole } from "../support/system";
import { addPerson } from "../support/team";

const porthole = sharedPorthole();
const laptop = new Porthole();
afterAll(() => laptop[Symbol.asyncDispose]());

const dial = (port: number) => connect({ port, host: "127.0.0.1", allowHalfOpen: true });

/** An app in this process, whose sockets a test can hold. It is no run, so an admin adds its port. */
async function startBox(onConnection: (socket: Socket) => void) {
  const app = createServer({ allowHalfOpen: true }, onConnection);
  const port = await freePort();
  await once(app.listen(port, "127.0.0.1"), "listening");
  const { preview_id } = await porthole.call("preview_open", { port });
  return {
    app,
    port,
    preview_id,
    env: { PORTHOLE_URL: porthole.url, PORTHOLE_TOKEN: porthole.token },
    tunnels: () => promisify(app.getConnections.bind(app))(),
    stop: () => porthole.crash(),
    start: () => porthole.start(),
    [Symbol.dispose]: () => void app.close(),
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
    cli.locals.map((local) => `Forwarding 127.0.0.1:${local} to port ${box.port}.\n`).join(""),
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
  third.app.on("error", () => {});
  await Promise.all([box.stop(), expectReset(third.client)]);
  await expect(ask(cli.port, "away")).rejects.toThrow(/ECONNRESET|EPIPE|ENOTCONN/);
  await box.start();
  expect(await ask(cli.port, "back")).toBe("back");
  box.app.close();
  await expect(ask(cli.port, "refused")).rejects.toThrow(/ECONNRESET|EPIPE|ENOTCONN/);
  await expect
    .poll(cli.errors)
    .toMatch(/cut off.*\n.*cut off.*\n.*did not answer.*\n.*Nothing on the box listens/);
});

test("a run's port needs no adding, and a connection ends with its token", async () => {
  const { ports } = await startApp(porthole, { name: "db" });
  const { token, token_id } = await addPerson(porthole, "olga", "operator");
  using cli = await forward({ env: { PORTHOLE_URL: porthole.url, PORTHOLE_TOKEN: token } }, `0:${ports[0]}`);
  expect(cli.printed).toContain("(db)");
  const client = dial(cli.port);
  client.write("GET /silent HTTP/1.1\r\nHost: db\r\n\r\n");
  expect(String(await once(client, "data"))).toContain("200 OK");
  await Promise.all([porthole.call("token_revoke", { token_id }), once(client, "error")]);
  const { entries } = await porthole.call("audit_list", { tool: "forward", user: "olga" });
  expect(entries).toMatchObject([{ details: { port: ports[0] } }]);
});

test("a connection to an added port ends when an admin takes that back", async () => {
  using box = await startBox(echo);
  using cli = await forward(box, `0:${box.port}`);
  const client = dial(cli.port);
  client.write("x");
  await once(client, "data");
  await Promise.all([porthole.call("preview_close", { preview_id: box.preview_id }), once(client, "error")]);
  expect((await porthole.fetch(`/api/forward?port=${box.port}`)).status).toBe(403);
});

test("a bad port fails at once", async () => {
  using box = await startBox(echo);
  const results = await Promise.all(
    ["1", "70000", `${box.port}:${box.port}`].map((port) => laptop.cli(["forward", port], { env: box.env })),
  );
  expect(results).toEqual(
    [
      "Nothing on the box listens on port 1.",
      "Expected a port from 1 to 65535",
      `Choose another, or write 0:${box.port}`,
    ].map((message) => ({ stdout: "", stderr: expect.stringContaining(message), code: 1 })),
  );
});
