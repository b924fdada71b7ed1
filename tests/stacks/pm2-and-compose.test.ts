import { chmodSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { eventually, StackFolder, upStack } from "../support/stacks";
import { freePort, sharedPorthole } from "../support/system";

const porthole = sharedPorthole();
const ecosystem = (...apps: object[]) => ({ "ecosystem.json": JSON.stringify({ apps }) });
const LOG = 'const log = (line) => require("fs").appendFileSync("log", line + "\\n");';

describe.concurrent("pm2", () => {
  test("env_NAME is chosen with --env, and kept until another is chosen", async () => {
    await using stack = new StackFolder(porthole, {
      "ecosystem.config.js": `module.exports = {apps: [{
        name: "job", script: "echo $MODE $BASE >> log", autorestart: false, env: {MODE: "dev", BASE: 1}, env_prod: {MODE: "prod"},
      }]}`,
    });
    expect(await porthole.cli(["up", "--env", "prod"], { cwd: stack.directory })).toMatchObject({ code: 0 });
    const runs = (count: number) => eventually(() => expect(stack.lines("log")).toHaveLength(count));
    stack.id = (await porthole.call("stack_discover", { directory: stack.directory })).stacks[0].stack_id;
    await stack.until({ job: "completed" });
    await stack.control(undefined, "restart");
    await runs(2);
    await stack.until({ job: "completed" });
    expect(await stack.inspect()).toMatchObject({ format: "pm2", env_name: "prod", env_names: ["prod"] });
    await stack.up({ env_name: "" });
    await runs(3);
    expect(stack.lines("log")).toEqual(["prod 1", "prod 1", "dev 1"]);
  });

  test("a cluster shares its port, restarts when a worker dies, and each worker gets SIGINT once", async () => {
    const port = await freePort();
    await using stack = await upStack(porthole, {
      ...ecosystem({
        script: "web.js",
        instances: 2,
        wait_ready: true,
        listen_timeout: 600_000,
        kill_timeout: 30_000,
        port,
      }),
      "web.js": `${LOG} const me = process.env.NODE_APP_INSTANCE;
process.on("SIGINT", () => { log("stop " + me); process.exit(); });
require("http").createServer((request, response) => {
  response.setHeader("connection", "close").end(me, () => request.url === "/die" && process.exit(3));
}).listen(process.env.PORT, "127.0.0.1", () => process.send("ready"));`,
    });
    await stack.until({ web: "ready" });
    const get = async (path = "") => (await fetch(`http://127.0.0.1:${port}/${path}`)).text();
    const answered = new Set();
    await eventually(async () => expect(answered.add(await get()).size).toBe(2));

    const dead = await get("die");
    await stack.until({ web: { state: "ready", restarts: 1 } });
    expect(stack.lines("log")).toEqual([`stop ${1 - Number(dead)}`]);
    await stack.down();
    expect(stack.lines("log").slice(1).toSorted()).toEqual(["stop 0", "stop 1"]);
  });

  test("shutdown_with_message sends a message in place of the signal", async () => {
    await using stack = await upStack(porthole, {
      ...ecosystem({
        script: "app.js",
        wait_ready: true,
        listen_timeout: 600_000,
        shutdown_with_message: true,
        kill_timeout: 30_000,
      }),
      "app.js": `${LOG} process.on("message", (message) => { log(message); process.exit(); }); process.send("ready");`,
    });
    await stack.until({ app: "ready" });
    await stack.down();
    expect(stack.lines("log")).toEqual(["shutdown"]);
  });

  test("max_restarts and stop_exit_codes end the restarts", async () => {
    await using stack = await upStack(
      porthole,
      ecosystem(
        { name: "crash", script: "exit 1", max_restarts: 3, min_uptime: "1h" },
        { name: "done", script: "test -e once || { touch once; exit 1; }", stop_exit_codes: [0] },
      ),
    );
    await stack.until({
      crash: { state: "failed", restarts: 2, reason: expect.stringContaining("3 runs in a row") },
      done: { state: "completed", restarts: 1 },
    });
  });
});

test("pm2's watch keeps to its depth, and an option that is not honoured is named", async () => {
  const watching = (name: string, watch_options: object) => ({
    name,
    script: "sleep 300",
    watch: true,
    watch_options,
  });
  const apps = [
    watching("flat", { depth: 0, usePolling: true, persistent: true }),
    watching("deep", { depth: "Infinity" }),
  ];
  await using stack = await upStack(porthole, { ...ecosystem(...apps), "sub/a": "" }, { wait: true });
  expect((await stack.status()).warnings).toEqual([
    expect.stringMatching(/ignored: watch_options.usePolling\.$/),
  ]);
  stack.write("sub/a", "changed");
  const { flat } = await stack.until({ deep: { state: "running", changed_file: "sub/a" } });
  expect(flat.changed_file).toBeUndefined();
  stack.write("top", "");
  await stack.until({ flat: { changed_file: "top" } });
});

describe.concurrent("Docker Compose", () => {
  const COMPOSE = "services:\n  db: {image: postgres}\n";
  const DOCKER = `trap 'echo stopping >> log; until test -e stopped; do /bin/sleep 0.02; done; echo stopped >> log; exit 130' TERM
echo "$@" >> log; while :; do /bin/sleep 0.02; done`;

  /** The PATH has only this folder's own docker, if any. */
  function withDocker(docker: string | undefined, files: Record<string, string>) {
    const stack = new StackFolder(porthole, files);
    if (docker) {
      stack.write("bin/docker", `#!/bin/sh\n${docker}`);
      chmodSync(join(stack.directory, "bin/docker"), 0o755);
    }
    return Object.assign(stack, { input: { environment: { PATH: join(stack.directory, "bin") } } });
  }

  test("is one service, which is given time to stop, and an edit is pending", async () => {
    await using stack = withDocker(DOCKER, {
      "compose.yaml": COMPOSE,
      "compose.override.yaml": "volumes: {}",
    });
    expect(await stack.up({ ...stack.input, file: stack.directory })).toMatchObject({
      format: "docker-compose",
      overrides: [join(stack.directory, "compose.override.yaml")],
      services: [{ name: "compose", command: "docker compose up" }],
      warnings: [],
    });
    await eventually(() => expect(stack.lines("log")).toEqual(["compose up"]));
    stack.write("compose.override.yaml", "volumes: {data: {}}");
    await stack.until({ compose: { pending: true } });

    const down = stack.down();
    await eventually(() => expect(stack.lines("log")).toContain("stopping"));
    stack.write("stopped", "");
    await down;
    expect(stack.lines("log")).toEqual(["compose up", "stopping", "stopped"]);
  });

  test("takes a new value in .env as an edit, but not a comment or a new order", async () => {
    const files = { "compose.yaml": COMPOSE, ".env": "A=1\nB=2" };
    await using stack = withDocker("echo started >> log; exec /bin/sleep 300", files);
    // A stop that comes before Docker has started misses it, and waits out the whole grace.
    const untilStarts = (count: number) => eventually(() => expect(stack.lines("log")).toHaveLength(count));
    await stack.up({ ...stack.input, wait: true });
    await untilStarts(1);
    stack.write(".env", "# Ports\r\nB=2\r\nA=1\r\n");
    expect(await stack.status()).toMatchObject({ pending: false, warnings: [] });
    stack.write(".env", "A=1\nB=3");
    expect(await stack.changes()).toEqual({ compose: "restart" });
    writeFileSync(join(stack.directory, ".env"), "B=caf\u00e9", "latin1");
    expect(await stack.apply()).toMatchObject({ pending: false });
    await untilStarts(2);
  });

  test("names the files that Docker would not find by itself", async () => {
    const stack = withDocker(DOCKER, { "dev stack.yml": COMPOSE, "more.yml": "", "compose.yaml": COMPOSE });
    const { services } = await stack.inspect({
      ...stack.input,
      overrides: [join(stack.directory, "more.yml")],
    });
    expect(services[0].command).toBe("docker compose -f 'dev stack.yml' -f more.yml up");
  });

  test("says that Docker is missing", async () => {
    const stack = withDocker(undefined, { "docker-compose.yml": COMPOSE });
    expect(await stack.inspect(stack.input)).toMatchObject({
      services: [{ disabled: true }],
      warnings: [expect.stringContaining("Docker is not installed")],
    });
  });

  test.each([
    ["exit 1", true],
    ['test "$2" = version', false],
  ])("blames a missing plugin only if it is missing (%s)", async (docker, isMissing) => {
    await using stack = withDocker(docker, { "compose.yml": COMPOSE });
    await stack.up(stack.input);
    await stack.until({ compose: "failed" });
    expect((await stack.outputOf("compose")).includes("without its compose plugin")).toBe(isMissing);
  });
});
