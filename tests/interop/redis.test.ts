/** Two checkouts with a real Redis on one port. The second one's migration must never reach the first one's. */
import { execFileSync, spawn } from "node:child_process";
import { connect } from "node:net";
import { expect, test } from "vitest";
import { startPorthole } from "../support/porthole";
import { eventually, StackFolder, untilFile, upStack } from "../support/stacks";
import { freePort, sharedPorthole } from "../support/system";

const porthole = sharedPorthole();
const often = { period_seconds: 0.2, failure_threshold: 999, timeout_seconds: 20 };
const DAEMON = { is_daemon: true, shutdown: { command: "test ! -e pid || kill $$(cat pid)" } };

const redis = (port: number) => `redis-server --bind 127.0.0.1 --port ${port} --save ''`;
const daemon = (port: number) => `${redis(port)} --daemonize yes --pidfile pid`;
const ask = (port: number, ...words: string[]) =>
  execFileSync("redis-cli", ["-p", String(port), ...words], { encoding: "utf8", stdio: "pipe" }).trim();
const heldIn = ({ directory }: StackFolder, port: number) => ({
  reason: expect.stringMatching(`port ${port} is held by .*"db" .* in ${directory}`),
});

function checkout(port: number, db: object, probe = {}) {
  const readiness_probe = { exec: { command: `redis-cli -p ${port} ping` }, ...often, ...probe };
  const migrate = {
    command: `redis-cli -p ${port} incr migrations`,
    depends_on: { db: { condition: "process_healthy" } },
  };
  return {
    "process-compose.yaml": JSON.stringify({ processes: { db: { ...db, readiness_probe }, migrate } }),
    "ping.sh": `redis-cli -p ${port} ping`,
  };
}

test("up fails in the second checkout, and names the first", async () => {
  const port = await freePort();
  const files = checkout(port, { command: `test -e first || sleep 1; ${redis(port)}` });
  await using first = await upStack(porthole, { ...files, first: "" });
  await first.until({ db: "ready", migrate: "completed" });

  await using second = new StackFolder(porthole, files);
  const { code, stdout } = await porthole.cli(["up"], { cwd: second.directory });
  expect(code).toBe(1);
  expect({ reason: stdout }).toEqual(heldIn(first, port));
  expect(ask(port, "get", "migrations")).toBe("1");
});

test("a daemon is its own checkout's, though the other one asks it first", async () => {
  const port = await freePort();
  const db = { command: `${untilFile("go")}; ${daemon(port)}`, ...DAEMON };
  const probe = { exec: { command: `test -e ask && redis-cli -p ${port} ping` } };
  await using first = await upStack(porthole, checkout(port, db, probe));
  await using second = await upStack(porthole, { ...checkout(port, db, probe), ask: "" });
  await second.until({ db: { reason: expect.stringContaining("refused") } });
  first.write("go", "");
  await second.until({ db: heldIn(first, port), migrate: "waiting" });
  first.write("ask", "");
  second.write("go", "");
  await first.until({ db: "ready", migrate: "completed" });
  expect(ask(port, "get", "migrations")).toBe("1");
});

test("a daemon that is busy with other clients is found behind a script", async () => {
  const port = await freePort();
  const files = checkout(port, { command: daemon(port), ...DAEMON }, { exec: { command: "sh ping.sh" } });
  const visit = () =>
    connect(port, "127.0.0.1")
      .on("error", () => {})
      .end();
  const traffic = setInterval(visit, 10);
  using _traffic = { [Symbol.dispose]: () => clearInterval(traffic) };
  await using first = await upStack(porthole, files);
  await first.until({ db: "ready", migrate: "completed" });
  await using second = await upStack(porthole, files);
  await second.until({ db: heldIn(first, port), migrate: "waiting" });
});

test("a Redis from outside is a rival of one that is yet to start, also after the server restarts", async () => {
  const port = await freePort();
  const rival = spawn("sh", ["-c", `exec ${redis(port)}`], { stdio: "ignore" });
  using _rival = { [Symbol.dispose]: () => void rival.kill() };
  await eventually(() => expect(ask(port, "ping")).toBe("PONG"));
  await using own = await startPorthole();
  await using stack = await upStack(
    own,
    checkout(port, { command: "sleep 300; exec redis-server redis.conf" }),
  );
  const failing = (count: string) => ({
    db: { reason: expect.stringMatching(`held by redis-server.*failure ${count} of`) },
  });
  await stack.until(failing("([2-9]\\d|\\d{3})"));
  await own.crash();
  await own.start();
  await stack.until({ ...failing("\\d"), migrate: "waiting" });
});
