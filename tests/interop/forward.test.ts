/** A real redis-cli reaches a run's Redis through `porthole forward`, from a machine with only a URL and a token. */
import { execFile } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { writeCertificate } from "../support/certificate";
import { Fleet } from "../support/fleet";
import { startDocumentedNginx } from "../support/nginx";
import type { Porthole } from "../support/porthole";
import { freePort } from "../support/system";

const fleet = new Fleet();
/** It runs no server. */
const laptop = fleet.server({});
let box: Porthole;
let redisPort: number;

beforeAll(async () => {
  box = await (await fleet.start()).addBox("ada");
  redisPort = await freePort();
  const process_id = await box.launch(`redis-server --bind 127.0.0.1 --port ${redisPort} --save ''`);
  await box.call("wait_for_process", { process_id, pattern: "Ready to accept" });
});
afterAll(() => fleet[Symbol.asyncDispose]());

async function redisCli(port: number, words: string[], input = "") {
  const asking = promisify(execFile)("redis-cli", ["-p", String(port), ...words], { maxBuffer: Infinity });
  asking.child.stdin.on("error", () => {}).end(input);
  return (await asking).stdout.trim();
}

async function expectRedisThrough(flags: string[], env: Record<string, string> = {}) {
  const forward = laptop.spawnCli(["forward", `0:${redisPort}`, ...flags], env);
  onTestFinished(() => void forward.kill());
  let [printed, errors] = ["", ""];
  forward.stdout.on("data", (chunk) => (printed += chunk));
  forward.stderr.on("data", (chunk) => (errors += chunk));
  await expect.poll(() => printed + errors).toMatch(/^Forwarding 127\.0\.0\.1:\d+ /);
  const port = Number(/:(\d+)/.exec(printed)[1]);
  expect(port).not.toBe(redisPort);

  // Larger than a WebSocket frame may be, and than nginx lets the body of a request be.
  const value = randomBytes(3_000_000).toString("hex");
  expect(await redisCli(port, ["-x", "set", "large"], value)).toBe("OK");
  expect((await redisCli(redisPort, ["get", "large"])) === value).toBe(true);
  expect((await redisCli(port, ["get", "large"])) === value).toBe(true);

  // One connection waits while another is used.
  const waiting = redisCli(port, ["blpop", "jobs", "0"]);
  await expect.poll(() => redisCli(port, ["info", "clients"])).toMatch(/^blocked_clients:1\b/m);
  await redisCli(port, ["rpush", "jobs", "build"]);
  expect(await waiting).toBe("jobs\nbuild");

  forward.kill("SIGINT");
  await once(forward, "close");
  expect(errors).toBe("");
}

test("directly", () => expectRedisThrough(["--url", box.url, "--token", box.token]));

test("through nginx, configured as the docs say", async () => {
  const { directory } = box;
  const cert = join(directory, "cert.pem");
  // Only a browser can be told where a name leads. nginx gives an address to its first block, the dashboard's.
  writeCertificate({ cert, key: join(directory, "key.pem") }, "IP:127.0.0.1");
  const port = await freePort();
  await using _nginx = await startDocumentedNginx(port, box.url, { box: directory, preview: directory });
  await expectRedisThrough(["--url", `https://127.0.0.1:${port}`, "--token", box.token], {
    NODE_EXTRA_CA_CERTS: cert,
  });
});

test("through a hub", () =>
  expectRedisThrough(["--url", fleet.hub.url, "--token", fleet.hub.token, "--on", "ada"]));
