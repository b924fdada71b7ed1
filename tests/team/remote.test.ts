import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { request } from "node:https";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { afterAll, expect, onTestFinished, test, vi } from "vitest";
import { WebSocket } from "ws";
import { openEndpoints } from "../../server/gateway/endpoints";
import { writeCertificate } from "../support/certificate";
import { startDocumentedNginx } from "../support/nginx";
import { Porthole, startPorthole } from "../support/porthole";
import { findProgram } from "../support/programs";
import { StreamClient } from "../support/stream";
import { freePort } from "../support/system";

const NAME = "box.example.com";
const scratch = mkdtempSync(join(tmpdir(), "porthole-test-"));
const [cert, key] = [join(scratch, "cert.pem"), join(scratch, "key.pem")];
afterAll(() => rmSync(scratch, { recursive: true }));

const issueCertificate = () => writeCertificate({ cert, key }, `DNS:${NAME}`);

/** What a browser at https://NAME:port sends, though the connection goes to loopback. */
function browserAt(port: number) {
  const headers = { host: `${NAME}:${port}`, origin: `https://${NAME}:${port}`, cookie: "" };
  const options = () => ({ headers, servername: NAME, ca: readFileSync(cert), agent: false });
  async function send(path: string, body?: object) {
    const outgoing = request(`https://127.0.0.1:${port}${path}`, {
      ...options(),
      method: body ? "POST" : "GET",
    });
    const [response] = await once(outgoing.end(body && JSON.stringify(body)), "response");
    const [setCookie] = response.headers["set-cookie"] ?? [];
    if (setCookie)
      Object.assign(headers, {
        cookie: setCookie.split(";")[0],
        "porthole-key": response.headers["porthole-key"],
      });
    return { status: response.statusCode, setCookie, text: await text(response) };
  }
  const call = async (tool: string, input: object) =>
    JSON.parse((await send(`/api/tools/${tool}`, input)).text);
  return {
    send,
    call,
    stream: (query: string) =>
      new StreamClient(new WebSocket(`wss://127.0.0.1:${port}/stream?${query}`, options())),
  };
}

async function expectToWork(porthole: Porthole, port: number) {
  const [browser, origin] = [browserAt(port), `https://${NAME}:${port}`];
  await vi.waitFor(() => browser.send("/healthz"), 15_000);
  expect((await browser.send("/api/tools")).status).toBe(401);
  expect(porthole.signInUrl.startsWith(origin)).toBe(true);
  expect((await browser.send(porthole.signInUrl.slice(origin.length))).setCookie).toContain("; Secure");
  expect((await browser.send("/processes")).status).toBe(200);

  const { process_id } = await browser.call("launch_process", {
    command: "echo up; cat",
    show_in_terminal: true,
  });
  using stream = browser.stream(`process=${process_id}&offset=0`);
  await stream.untilText("up");
  stream.type("through\r");
  await stream.untilText("through\r\nthrough");
  expect(
    (await browser.call("write_process_input", { process_id: "x", input_data: "x".repeat(2e6) })).error.code,
  ).toBe("not_found");
  expect((await porthole.call("share_create", { process_ids: [process_id] })).url).toContain(
    `${origin}/login?token=`,
  );
  expect((await porthole.cli(["ps"])).stdout).toContain("echo up; cat");
  expect(porthole.printed).not.toContain("Warning");
  return browser;
}

test("with TLS files it serves HTTPS and WebSockets, and takes up a renewed certificate", async () => {
  issueCertificate();
  const port = await freePort();
  const args = [
    "--port",
    `${port}`,
    "--tls-cert",
    cert,
    "--tls-key",
    key,
    "--public-url",
    `https://${NAME}:${port}`,
  ];
  await using porthole = await startPorthole({ args });
  const browser = await expectToWork(porthole, port);
  issueCertificate();
  await vi.waitFor(() => browser.send("/healthz"), 15_000);
});

test.skipIf(!findProgram("nginx"))("it works behind nginx, configured as the docs say", async () => {
  issueCertificate();
  const port = await freePort();
  await using porthole = await startPorthole({ args: ["--public-url", `https://${NAME}:${port}`] });
  await using _nginx = await startDocumentedNginx(port, porthole.url, { box: scratch, preview: scratch });

  await expectToWork(porthole, port);
  expect((await porthole.call("audit_list", { tool: "sign_in" })).entries).toMatchObject([{ outcome: "ok" }]);
});

test("plain HTTP beyond loopback is a warning", async () => {
  const { warnings, servers } = await openEndpoints(
    { host: "127.0.0.1", port: 0, publicUrl: `http://${NAME}` },
    onTestFinished,
  );
  expect([servers.length, warnings]).toEqual([1, [expect.stringContaining(`plain HTTP on ${NAME}`)]]);
});

test.each([
  [["--public-url", `https://${NAME}/porthole`], "no path"],
  [["--tls-cert", cert], "both --tls-cert and --tls-key"],
  [["--tls-cert", "missing.pem", "--tls-key", "missing.pem"], "Cannot use missing.pem"],
])("serve %j is refused", async (args, message) => {
  await using porthole = new Porthole();
  expect(await porthole.cli(["serve", "--port", "0", ...args])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(message),
  });
});
