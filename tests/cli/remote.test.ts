import { once } from "node:events";
import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { afterAll, describe, expect, test } from "vitest";
import { writeCertificate } from "../support/certificate";
import { Porthole, startPorthole } from "../support/porthole";
import { freePort, sharedPorthole } from "../support/system";

const box = sharedPorthole();
/** Another home, directory and environment, on which no server is started. */
const laptop = new Porthole({ env: { LAPTOP_SECRET: "hunter2" } });
afterAll(() => laptop[Symbol.asyncDispose]());

const toBox = () => ({ PORTHOLE_URL: box.url, PORTHOLE_TOKEN: box.token });
const remote = (args: string[], env = {}) => laptop.cli(args, { env: { ...toBox(), ...env } });
const failure = (message: string) => ({ stdout: "", stderr: expect.stringContaining(message), code: 1 });

async function serve(listener: RequestListener) {
  const server = createServer(listener).listen(0, "127.0.0.1");
  await once(server, "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { url, [Symbol.dispose]: () => void server.close() };
}

test("a run gets the box's project and environment, and this machine's stdin", async () => {
  const command = 'pwd; echo "$HOME [$LAPTOP_SECRET]"; cat; exit 3';
  const args = ["--url", box.url, "run", "--token", box.token, command];
  expect(await laptop.cli(args, { input: "typed\n" })).toEqual({
    stdout: `${box.project}\n${box.userHome} []\ntyped\n`,
    stderr: "",
    code: 3,
  });
});

test("stacks and names are those of the project that is named", async () => {
  const shop = join(box.project, "shop");
  mkdirSync(shop);
  writeFileSync(join(shop, "Procfile"), 'web: echo "secret=[$LAPTOP_SECRET]"; sleep 300\n');
  expect((await remote(["up", "--project", shop])).code).toBe(0);
  await expect.poll(async () => (await remote(["logs", "web"])).stdout).toBe("secret=[]\n");

  const [kill, down, status] = await Promise.all(
    [["kill", "web"], ["down"], ["status", "-f", "shop/Procfile"]].map((args) => remote(args)),
  );
  expect(kill).toEqual(failure("name it with --project or give its id"));
  expect(down).toEqual(failure(`No stack has been brought up from ${box.project}.`));
  expect(status?.stdout).toMatch(/web +running/);
  expect((await remote(["down"], { PORTHOLE_PROJECT: shop })).stdout).toContain(`${shop}/Procfile is down.`);
  expect(readdirSync(laptop.home)).toEqual([]);
});

test("https works once its certificate is trusted, and `open` links to the address that was given", async () => {
  const files = { cert: join(laptop.directory, "cert.pem"), key: join(laptop.directory, "key.pem") };
  writeCertificate(files, "IP:127.0.0.1");
  const port = String(await freePort());
  const tls = ["--tls-cert", files.cert, "--tls-key", files.key];
  await using secure = await startPorthole({
    args: ["--port", port, ...tls, "--public-url", "https://box.example"],
  });
  const env = { PORTHOLE_URL: `https://127.0.0.1:${port}/`, PORTHOLE_TOKEN: secure.token };
  const trusting = { ...env, NODE_EXTRA_CA_CERTS: files.cert };
  const [untrusted, run, open] = await Promise.all([
    remote(["ps"], env),
    remote(["run", "echo over tls"], trusting),
    remote(["open", "--print"], trusting),
  ]);
  expect(untrusted).toEqual(failure("set NODE_EXTRA_CA_CERTS"));
  expect(run).toEqual({ stdout: "over tls\n", stderr: "", code: 0 });
  expect(new URL(open.stdout).origin).toBe(`https://127.0.0.1:${port}`);
});

test("`mcp` acts with an agent's token only, and takes nothing of this machine along", async () => {
  const launchWith = async (token: string) => {
    const cli = laptop.spawnCli(["mcp"], { ...toBox(), PORTHOLE_TOKEN: token });
    const send = (message: object) => cli.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
    const answers = createInterface(cli.stdout)[Symbol.asyncIterator]();
    const clientInfo = { name: "test", version: "1" };
    send({
      id: 1,
      method: "initialize",
      params: { protocolVersion: "2025-06-18", capabilities: {}, clientInfo },
    });
    await answers.next();
    const input = { command: 'echo "$PWD [$LAPTOP_SECRET]"', wait_for_completion: true };
    send({ id: 2, method: "tools/call", params: { name: "launch_process", arguments: input } });
    const { value } = await answers.next();
    cli.stdin.end();
    await once(cli, "exit");
    return value;
  };
  const { token } = await box.call("token_create", { label: "laptop's agent", agent: true });
  const [asAgent, asPerson] = await Promise.all([launchWith(token), launchWith(box.token)]);
  expect(asAgent).toContain(`${box.project} []`);
  expect(asPerson).toContain("needs an agent's token");
});

describe("which server is meant", () => {
  test("the owner's token is never sent to a URL", async () => {
    const seen: unknown[] = [];
    using other = await serve((request, response) => {
      seen.push(request.headers.authorization);
      response.end("{}");
    });
    expect(await box.cli(["up", "--url", other.url])).toEqual(failure("needs a token"));
    await box.cli(["call", "whoami", "--url", other.url, "--token", "given"]);
    expect(seen).toEqual(["Bearer given"]);
  });

  test("--home comes before the variables, and PORTHOLE_TOKEN alone changes nothing", async () => {
    const env = { PORTHOLE_URL: `http://127.0.0.1:${await freePort()}`, PORTHOLE_TOKEN: "another server's" };
    const results = await Promise.all([
      box.cli(["ps", "--home", box.home], { env }),
      box.cli(["ps"], { env: { ...env, PORTHOLE_URL: "" } }),
    ]);
    expect(results).toMatchObject([{ code: 0 }, { code: 0 }]);
  });

  test.each([["serve"], ["shutdown"], ["fleet", "init"]])(
    "`%s` refuses to stand in for the box",
    async (...args) => {
      expect(await remote(args)).toEqual(failure("acts only on the machine that it runs on"));
    },
  );
});

describe("a failure names its cause, and never the token", () => {
  const expectFailure = async (args: string[], message: string) => {
    const result = await remote(args, { PORTHOLE_TOKEN: "s3cret" });
    expect(result).toEqual(failure(message));
    expect(result.stderr).not.toContain("s3cret");
  };

  test.each([
    [["ps"], "does not accept the token"],
    [["ps", "--url", "localhost:7680"], "starts with http:// or https://"],
    [["ps", "--url", ""], "starts with http:// or https://"],
    [["ps", "--url", "http://127.0.0.1:1/login?code=s3cret"], "Try http://127.0.0.1:1."],
    [["status", "--project", "."], "must be an absolute directory on the box"],
    [["doctor", "--token=s3cret"], "takes no --url or --token"],
  ])("%j", expectFailure);

  test("a server that is away is not started", async () => {
    await expectFailure(["up", "--url", `http://127.0.0.1:${await freePort()}`], "Check that it is running.");
    expect(readdirSync(laptop.home)).toEqual([]);
  });

  test.each([
    [502, {}, "cannot reach Porthole (HTTP 502)"],
    [200, {}, "(HTTP 200) is not Porthole's"],
    [302, { location: "/sso?token=s3cret" }, "/sso, and a token is never sent on"],
  ])("a proxy's %i", async (status, headers, message) => {
    using proxy = await serve((_request, response) => response.writeHead(status, headers).end("<p>s3cret"));
    await expectFailure(["ps", "--url", proxy.url], message);
  });
});
