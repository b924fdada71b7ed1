import { spawn } from "node:child_process";
import { once } from "node:events";
import { connect } from "node:net";
import { describe, expect, test } from "vitest";
import { writeCertificate } from "../support/certificate";
import { eventually, StackFolder, untilFile, upStack } from "../support/stacks";
import { freePort, sharedPorthole } from "../support/system";

const porthole = sharedPorthole();
const saying = (text: string | RegExp) => ({ reason: expect.stringMatching(text) });
const SERVER = `require("http").createServer((_, response) => response.end()).listen(PORT, "127.0.0.1", () => console.log("open"))`;
const often = { period_seconds: 0.1, failure_threshold: 999, timeout_seconds: 20 };
const needs = (name: string) => ({ depends_on: { [name]: { condition: "process_healthy" } } });

/** A `db` on a port that only its files name, and a `migrate` that waits for it. */
function checkout(port: number, db: object, more = {}) {
  const processes = { db, migrate: { command: "echo ran >> migrated", ...needs("db") }, ...more };
  return {
    "process-compose.yaml": JSON.stringify({ processes }),
    "server.cjs": SERVER.replace("PORT", String(port)),
    "check.sh": `curl -fsS http://127.0.0.1:${port}/`,
  };
}

const PROBES = {
  "an address": (port) => ({ http_get: { port } }),
  "a name for this box": (port) => ({ http_get: { host: "localhost", port } }),
  "the wildcard address": (port) => ({ http_get: { host: "0.0.0.0", port } }),
  "a command with the port": (port) => ({ exec: { command: `: < /dev/tcp/127.0.0.1/${port}` } }),
  "a script that hides the port": () => ({ exec: { command: "sh check.sh" } }),
};

/** A server that is none of Porthole's, under a name of its own. */
async function outsider(name: string, port: number) {
  const script = `process.title = "${name}"; ${SERVER.replace("PORT", String(port))}`;
  const child = spawn(process.execPath, ["-e", script], { stdio: ["ignore", "pipe", "inherit"] });
  await once(child.stdout, "data");
  return { [Symbol.dispose]: () => void child.kill() };
}

describe.concurrent("another's answer", () => {
  test.for(Object.entries(PROBES))("does not make a second checkout ready, with %s", async ([, probe]) => {
    const port = await freePort();
    const db = {
      command: `${untilFile("go")}; node server.cjs`,
      readiness_probe: { ...probe(port), ...often },
    };
    await using first = await upStack(porthole, { ...checkout(port, db), go: "" });
    const { db: holder } = await first.until({ db: "ready", migrate: "completed" });

    await using second = await upStack(porthole, checkout(port, db));
    const named = saying(
      `port ${port} is held by "db" \\(process ${holder.process_id}\\).* in ${first.directory}`,
    );
    await second.until({ db: { state: "starting", ...named } });
    second.write("go", "");
    await second.until({ db: { state: "failed", ...named }, migrate: "skipped" });
    expect(second.lines("migrated")).toEqual([]);
  });

  test.for(["a command with the port", "a script that hides the port"])(
    "does not count where the service has that port at another address, with %s",
    async (kind) => {
      const port = await freePort();
      const db = { command: "node server.cjs", readiness_probe: { ...PROBES[kind](port), ...often } };
      await using first = await upStack(porthole, checkout(port, db));
      await first.until({ db: "ready" });

      const files = checkout(port, db);
      const beside = (text: string) => text.replace("127.0.0.1", "127.0.0.2");
      await using second = await upStack(porthole, { ...files, "server.cjs": beside(files["server.cjs"]) });
      await eventually(async () => expect(await second.outputOf("db")).toContain("open"));
      const failures = async () =>
        Number(/failure (\d+)/.exec((await second.services()).db.reason)?.[1] ?? 0);
      const before = await failures();
      await eventually(async () => expect(await failures()).toBeGreaterThan(before + 1));
      await second.until({ db: saying(`port ${port} is held by "db"`), migrate: "waiting" });

      for (const name of ["check.sh", "process-compose.yaml"]) second.write(name, beside(files[name]));
      await second.apply();
      await second.until({ db: "ready", migrate: "completed" });
    },
  );

  test("does not count where the probe also asks a port that the service has got", async () => {
    const [shared, own] = [await freePort(), await freePort()];
    const ask = (port: number) => `: < /dev/tcp/127.0.0.1/${port}`;
    const db = (command: string) => ({
      command: "node server.cjs",
      readiness_probe: { exec: { command }, ...often },
    });
    await using first = await upStack(porthole, checkout(shared, db(ask(shared))));
    await first.until({ db: "ready" });
    await using second = await upStack(porthole, checkout(own, db(`${ask(own)} && ${ask(shared)}`)));
    await second.until({ db: saying(`port ${shared} is held by "db"`), migrate: "waiting" });
  });

  test("from a plain run does not count, until the service has the port itself", async () => {
    const port = await freePort();
    const db = {
      command: `${untilFile("go")}; node server.cjs`,
      readiness_probe: { exec: { command: "sh check.sh" }, ...often },
    };
    await using stack = new StackFolder(porthole, checkout(port, db));
    const launch = { command: "node server.cjs", name: "mine", working_directory: stack.directory };
    const { process_id } = await porthole.call("launch_process", { ...launch, wait_for_port: port });
    await stack.up();
    await stack.until({ db: saying(`port ${port} is held by "mine"`), migrate: "waiting" });
    await porthole.call("kill_process", { process_id });
    stack.write("go", "");
    await stack.until({ db: "ready", migrate: "completed" });
  });

  test("from another run does not count, though a new port outside Porthole is reached too", async () => {
    const [port, newPort] = [await freePort(), await freePort()];
    const db = { command: "sleep 300", readiness_probe: { exec: { command: "sh both.sh" }, ...often } };
    const both = `curl -fsS http://127.0.0.1:${newPort}/ && sh check.sh`;
    await using stack = new StackFolder(porthole, { ...checkout(port, db), "both.sh": both });
    const launch = { command: "node server.cjs", name: "theirs", working_directory: stack.directory };
    const { process_id } = await porthole.call("launch_process", { ...launch, wait_for_port: port });
    await stack.up();
    await stack.until({ db: saying("exited with code 7") });
    using _new = await outsider("other", newPort);
    await stack.until({ db: saying(`port ${port} is held by "theirs"`), migrate: "waiting" });
    await porthole.call("kill_process", { process_id });
  });

  test("from a service of the same stack counts only for a probe that is meant to ask it", async () => {
    const port = await freePort();
    const get = { http_get: { port }, ...often };
    const more = {
      rival: { command: "sleep 300", readiness_probe: get, ...needs("db") },
      worker: { command: "sleep 301", readiness_probe: { exec: { command: "sh check.sh" }, ...often } },
      behind: { command: "sleep 302", readiness_probe: get },
    };
    const db = {
      command: "node server.cjs",
      readiness_probe: get,
      depends_on: { behind: { condition: "process_started" } },
    };
    await using stack = await upStack(porthole, checkout(port, db, more));
    await stack.until({
      rival: { state: "starting", ...saying('held by "db"') },
      worker: "ready",
      behind: "ready",
    });
  });

  test("from a program outside Porthole does not count for a service that would serve the port", async () => {
    const port = await freePort();
    using _rival = await outsider("node", port);
    const readiness_probe = { http_get: { port }, ...often };
    await using quick = await upStack(
      porthole,
      checkout(port, { command: "node server.cjs", readiness_probe }),
    );
    await using slow = await upStack(
      porthole,
      checkout(port, { command: `sleep 300; serve --port ${port}`, readiness_probe }),
    );
    await quick.until({
      db: { state: "failed", ...saying(`code 1.*port ${port} is held by node`) },
      migrate: "skipped",
    });
    await slow.until({
      db: { state: "starting", ...saying("held by node.*failure ([3-9]\\d|\\d{3}) ") },
      migrate: "waiting",
    });
  });

  test("from Docker counts for the service that it has opened the port for, and for no other", async () => {
    const port = await freePort();
    const db = { command: `sleep 300 # -p ${port}:80`, readiness_probe: { http_get: { port }, ...often } };
    await using first = await upStack(porthole, checkout(port, db));
    await first.until({ db: saying("no answer") });
    using _proxy = await outsider("docker-proxy", port);
    await first.until({ db: "ready", migrate: "completed" });

    await using second = await upStack(porthole, checkout(port, db));
    await second.until({ db: saying(`held by docker-proxy for "db" .* in ${first.directory}`) });
    await first.down();
    await second.until({ db: "ready" });
  });

  test("from Docker counts for neither of two checkouts that start at once, until one has given up", async () => {
    const port = await freePort();
    const db = { command: `${untilFile("lost")}; false`, readiness_probe: { http_get: { port }, ...often } };
    const late = { ...db, readiness_probe: { ...db.readiness_probe, initial_delay_seconds: 300 } };
    await using other = await upStack(porthole, checkout(port, late));
    await using stack = await upStack(porthole, checkout(port, db));
    await Promise.all([
      other.until({ db: { process_id: expect.any(String) } }),
      stack.until({ db: saying("no answer") }),
    ]);
    using _proxy = await outsider("docker-proxy", port);
    await stack.until({ db: saying(`may have been opened for "db" in ${other.directory}`) });
    other.write("lost", "");
    await stack.until({ db: "ready" });
  });

  test("is not suspected of a probe that only looks at a file", async () => {
    const port = await freePort();
    const db = {
      command: "node server.cjs > log 2>&1; echo busy > log; sleep 300",
      readiness_probe: { exec: { command: "test -e log && grep -q -e open -e busy log" }, ...often },
    };
    await using first = await upStack(porthole, checkout(port, db));
    await first.until({ db: "ready" });
    await using second = await upStack(porthole, checkout(port, db));
    await second.until({ db: "ready" });
  });

  test("is not seen in the traffic of a busy neighbour", async () => {
    const port = await freePort();
    const db = { command: "sleep 300", readiness_probe: { exec: { command: "sleep 0.05" }, ...often } };
    await using stack = new StackFolder(porthole, checkout(port, db));
    const launch = { command: "node server.cjs", working_directory: stack.directory, wait_for_port: port };
    const { process_id } = await porthole.call("launch_process", launch);
    const traffic = setInterval(
      () =>
        connect(port, "127.0.0.1")
          .on("error", () => {})
          .end(),
      10,
    );
    await stack.up();
    await stack.until({ db: "ready" }).finally(() => clearInterval(traffic));
    await porthole.call("kill_process", { process_id });
  });
});

describe.concurrent("a probe", () => {
  test("passes over https with a certificate that the server has signed itself", async () => {
    const port = await freePort();
    const db = {
      command: "node tls.cjs",
      readiness_probe: { http_get: { scheme: "https", port }, ...often },
    };
    await using stack = new StackFolder(porthole, checkout(port, db));
    const [key, cert] = [`${stack.directory}/key.pem`, `${stack.directory}/cert.pem`];
    writeCertificate({ key, cert }, "DNS:shop.test");
    const files = `{ key: fs.readFileSync("${key}"), cert: fs.readFileSync("${cert}") }`;
    stack.write(
      "tls.cjs",
      `const fs = require("fs"); require("https").createServer(${files}, (_, response) => response.end()).listen(${port}, "127.0.0.1")`,
    );
    await stack.up();
    await stack.until({ db: "ready" });
  });

  test("runs as the service's command does", async () => {
    const report = (name: string) =>
      `echo x > /dev/stderr && echo x > /dev/stdout && { pwd; echo $$0 $$-; trap; env | grep -Ev '^(_|OLDPWD|PORTHOLE_PROCESS_ID)=' | sort; } > ${name}.part && mv ${name}.part ${name}`;
    const processes = {
      api: {
        command: `${report("service")}; echo > written; sleep 300`,
        environment: ["a.b=c"],
        readiness_probe: { exec: { command: `test -e written && ${report("probe")}` }, ...often },
      },
      signalled: { command: "sleep 300", readiness_probe: { exec: { command: "kill -40 $$$$" }, ...often } },
    };
    await using stack = await upStack(porthole, JSON.stringify({ processes }));
    await stack.until({ api: "ready", signalled: { state: "starting", ...saying("signal 40") } });
    expect(stack.lines("probe")).toEqual(stack.lines("service"));
    expect(stack.lines("probe")).toContain("a.b=c");
  });
});
