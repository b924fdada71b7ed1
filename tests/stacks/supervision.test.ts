import { once } from "node:events";
import { rmSync } from "node:fs";
import { createServer } from "node:http";
import { describe, expect, onTestFinished, test } from "vitest";
import { eventually, StackFolder, untilFile, upStack } from "../support/stacks";
import { isAlive, pidsIn, sharedPorthole } from "../support/system";

const porthole = sharedPorthole();
const saying = (text: string | RegExp) => ({ reason: expect.stringMatching(text) });

describe.concurrent("dependencies", () => {
  test("each condition holds its dependent back, which says for what it waits", async () => {
    await using stack = await upStack(
      porthole,
      `processes:
        job: {command: "${untilFile("finish")}; exit 3", success_exit_codes: [3]}
        db: {command: "${untilFile("open")}; printf 'is \\\\033[1mready\\\\033[0m (1)'; sleep 300", ready_log_line: is ready (1)}
        api: {command: sleep 300, readiness_probe: {exec: {command: test -e healthy}, period_seconds: 0.1, failure_threshold: 999}}
        started: {command: sleep 300, depends_on: {api: {condition: process_started}}}
        ended: {command: sleep 300, depends_on: {job: {condition: process_completed}}}
        succeeded: {command: sleep 300, depends_on: {job: {condition: process_completed_successfully}}}
        logged: {command: sleep 300, depends_on: {db: {condition: process_log_ready}}}
        healthy: {command: sleep 300, depends_on: {api: {condition: process_healthy}}}`,
    );
    await stack.until({
      started: "running",
      ended: { state: "waiting", reason: "Waiting for job to end." },
      succeeded: "waiting",
      logged: saying("db to print its ready line"),
      healthy: saying("api to be healthy"),
    });
    stack.write("open", "");
    await stack.until({ db: "ready", logged: "running", healthy: "waiting", ended: "waiting" });
    stack.write("healthy", "");
    await stack.until({ api: "ready", healthy: "running", succeeded: "waiting" });
    stack.write("finish", "");
    await stack.until({ job: "completed", ended: "running", succeeded: "running" });
  });

  test("a condition that can no longer be met skips the dependent, and a disabled dependency is ignored", async () => {
    await using stack = await upStack(
      porthole,
      `processes:
        job: {command: exit 1}
        db: {command: sleep 300}
        off: {command: sleep 300, disabled: true}
        lost: {command: "true", working_dir: nowhere}
        a: {command: "true", depends_on: {job: {condition: process_completed_successfully}}}
        b: {command: "true", depends_on: {a: {condition: process_started}}}
        c: {command: "true", depends_on: {db: {condition: process_healthy}}}
        d: {command: "true", depends_on: {job: {}, off: {condition: process_started}}}`,
      { wait: true },
    );
    await stack.until({
      job: { state: "failed", reason: "Exited with code 1." },
      lost: { state: "failed", ...saying("nowhere does not exist") },
      a: { state: "skipped", ...saying("job failed") },
      b: { state: "skipped", ...saying("a was skipped") },
      c: { state: "skipped", ...saying("db has no readiness probe") },
      d: "completed",
      off: "disabled",
    });
  });

  test("restarting a service that waits starts it once", async () => {
    await using stack = await upStack(
      porthole,
      `processes:
        db: {command: "${untilFile("go")}; echo accepting; sleep 300", ready_log_line: accepting}
        api: {command: "echo pid $$$$ >> starts; sleep 300", depends_on: {db: {condition: process_log_ready}}}`,
    );
    await Promise.all([stack.control("api", "restart"), stack.control("api", "restart"), stack.up()]);
    stack.write("go", "");
    await eventually(() => expect(stack.lines("starts")).toHaveLength(1));
    await stack.down();
    expect(pidsIn(stack.lines("starts").join()).map(isAlive)).toEqual([false]);
  });

  test("a dependent waits through its dependency's first crash", async () => {
    await using stack = await upStack(
      porthole,
      `processes:
        db:
          command: "test -e tried || { touch tried; exit 1; }; touch ok; sleep 300"
          availability: {restart: on_failure, max_restarts: 3}
          readiness_probe: {exec: {command: "test -e ok"}, period_seconds: 1, failure_threshold: 30}
        api: {command: "sleep 300", depends_on: {db: {condition: process_healthy}}}`,
      { wait: true },
    );
    expect(await stack.services()).toMatchObject({
      db: { state: "ready", restarts: 1 },
      api: { state: "running" },
    });
  });

  test("naming a service brings what it needs, disabled or not, and a namespace brings only its own", async () => {
    const file = `processes:
      db: {command: sleep 300, disabled: true}
      api: {command: sleep 300, namespace: [back, all], depends_on: {db: {condition: process_started}}}
      web: {command: sleep 300, depends_on: {api: {condition: process_started}}}`;
    await using byName = await upStack(porthole, file, { services: ["api"] });
    await byName.until({ db: "running", api: "running", web: "stopped" });
    await using byNamespace = await upStack(porthole, file, { namespaces: ["default"] });
    await byNamespace.until({ db: "disabled", api: "stopped", web: "running" });
    await expect(byName.up({ services: ["wbe"] })).rejects.toThrow(/no service .*wbe.* has db, api, web/);
  });
});

describe.concurrent("probes and restarts", () => {
  test("a probe that keeps failing restarts the service by its policy, and shows its output", async () => {
    await using stack = await upStack(
      porthole,
      `processes:
        api:
          command: "echo x >> starts; sleep 300"
          availability: {restart: always, max_restarts: 2}
          readiness_probe: {exec: {command: "echo not-yet; false"}, period_seconds: 0.3, failure_threshold: 2}`,
    );
    await stack.until({ api: { state: "failed", restarts: 2, ...saying(/not-yet.*all 2 of its restarts/) } });
    expect(stack.lines("starts")).toHaveLength(3);
    expect(await stack.runOf("api")).toMatchObject({
      stop_cause: expect.stringContaining("readiness probe"),
    });
  });

  test("each replica has its own number, in its variables and its probe", async () => {
    await using stack = await upStack(
      porthole,
      `processes:
        w:
          replicas: 3
          environment: ["SLOT={{.PC_REPLICA_NUM}}"]
          command: "test $$SLOT = 1 || touch slot$$SLOT; sleep 300"
          readiness_probe: {exec: {command: "test -e slot{{.PC_REPLICA_NUM}}"}, period_seconds: 0.2, failure_threshold: 999}
        after: {command: "true", depends_on: {w: {condition: process_healthy}}}`,
    );
    await stack.until({
      "w-0": "ready",
      "w-1": "starting",
      "w-2": "ready",
      after: { reason: "Waiting for w-1 to be healthy." },
    });
    await stack.control("w", "stop");
    await stack.until({ "w-0": "stopped", "w-1": "stopped", "w-2": "stopped", after: "skipped" });
  });

  test("an HTTP probe sends its headers, follows a redirect, and keeps watching", async ({
    onTestFinished: finished,
  }) => {
    let status = 503;
    const server = createServer((request, response) => {
      if (request.url === "/health") response.writeHead(302, { location: "/real" }).end();
      else response.writeHead(request.headers["x-key"] === "k" ? status : 401).end("warming up");
    }).listen(0, "127.0.0.1");
    finished(() => server.close());
    await once(server, "listening");
    await using stack = await upStack(
      porthole,
      `processes:
        api:
          command: sleep 300
          readiness_probe:
            http_get: {port: ${server.address().port}, path: health, headers: {x-key: k}}
            period_seconds: 0.1
            failure_threshold: 999`,
    );
    await stack.until({ api: { state: "starting", ...saying("got status 503, not 200: warming up") } });
    status = 200;
    await stack.until({ api: "ready" });
    status = 500;
    await stack.until({ api: { state: "running", ...saying("500") } });
  });

  test("a crash loop is shown, leaves no children behind, and ends a wait", async () => {
    const file = `processes:
      api: {command: "sleep 300 >/dev/null 2>&1 & echo pid $! >> pids; exit 2", availability: {restart: on_failure}}`;
    await using stack = await upStack(porthole, file, { wait: true });
    await stack.until({ api: { state: "restarting", crash_loop: true, ...saying(/code 2.*crash loop/) } });
    expect(pidsIn(stack.lines("pids").join()).slice(0, 2).map(isAlive)).toEqual([false, false]);
    const { processes } = await porthole.call("stack_list_runs", { stack_id: stack.id, service: "api" });
    expect(processes.length).toBeGreaterThanOrEqual(3);
  });

  test("a run that never gets ready counts towards a crash loop, however long it lasts", async () => {
    const file = `processes:
      api:
        command: "echo x >> starts; test $$(wc -l < starts) = 3 || exit 1; sleep 10.5; exit 2"
        ready_log_line: never
        availability: {restart: always, backoff_seconds: 0.5}`;
    await using stack = await upStack(porthole, file, { wait: true });
    expect((await stack.services()).api).toMatchObject({ crash_loop: true, ...saying("code 2") });
  });

  test("between two runs, stopping the last one stops the service, and up takes an edit", async () => {
    const fileWith = (command: string) => `processes:
      api: {command: ${command}, ready_log_line: open, availability: {restart: always, backoff_seconds: 300}}`;
    await using stack = await upStack(porthole, fileWith("exit 1"));
    await stack.until({ api: "restarting" });
    const { process_id: first } = await stack.runOf("api");
    expect((await porthole.cli(["ps"])).stderr).toMatch(/^api in \S+ \(restarting\): Exited with code 1/m);

    stack.write("process-compose.yaml", fileWith("exit 2"));
    await stack.up();
    await stack.until({ api: { state: "restarting", ...saying("code 2") } });
    expect(await porthole.call("kill_process", { process_id: first })).toMatchObject({ success: false });
    const { process_id } = await stack.runOf("api");
    expect(await porthole.call("kill_process", { process_id })).toEqual({ success: true });
    expect((await stack.services()).api).toMatchObject({ state: "stopped", reason: "Stopped by owner." });
  });

  test("exit_on_failure stops the rest, and says why", async () => {
    await using stack = await upStack(
      porthole,
      `processes:
        db: {command: sleep 300}
        check: {command: exit 1, availability: {restart: exit_on_failure}, depends_on: {db: {condition: process_started}}}`,
    );
    await stack.until({ check: "failed", db: { state: "stopped", ...saying("check failed") } });
  });
});

describe.concurrent("stopping", () => {
  test("dependents stop first, each in its own way, and a stubborn one is forced", async () => {
    const loop = "echo up; while :; do sleep 0.05; done";
    await using stack = await upStack(
      porthole,
      `processes:
        db:
          command: "echo up; ${untilFile("quit")}; echo db >> order"
          ready_log_line: up
          shutdown: {command: touch quit}
        api:
          command: "trap 'sleep 0.3; echo api >> order; exit' USR1; ${loop}"
          ready_log_line: up
          shutdown: {signal: 10, parent_only: true}
          depends_on: {db: {condition: process_log_ready}}
        web:
          command: "trap 'echo web >> order' TERM; ${loop}"
          ready_log_line: up
          shutdown: {timeout_seconds: 1}
          depends_on: {api: {condition: process_log_ready}}`,
      { wait: true },
    );
    const stopping = stack.down();
    await stack.until({ db: { state: "ready", stopping: true } });
    expect((await stopping).services.map(({ state }) => state)).toEqual(["stopped", "stopped", "stopped"]);
    expect(stack.lines("order")).toEqual(["web", "api", "db"]);
    expect(await stack.runOf("web")).toMatchObject({ forced: true, stopped_by: "owner" });
    expect(await stack.runOf("db")).toMatchObject({ forced: false, end_reason: "stopped" });
  });

  test("a daemon runs on after its launcher, until its liveness probe fails or it is shut down", async () => {
    await using stack = await upStack(
      porthole,
      `processes:
        db:
          command: touch alive; echo start >> log
          is_daemon: true
          liveness_probe: {exec: {command: test -e alive}, period_seconds: 0.1, failure_threshold: 2}
          availability: {restart: on_failure}
          shutdown: {command: echo stop >> log}`,
    );
    await stack.until({ db: "running" });
    await porthole.run("rm alive", { working_directory: stack.directory });
    await stack.until({ db: { state: "running", restarts: 1 } });
    await stack.down();
    await stack.down();
    expect(stack.lines("log")).toEqual(["start", "stop", "start", "stop"]);
  });

  test("kill_process stops a service for good, and restart_process keeps it supervised", async () => {
    const file = "processes: {api: {command: sleep 300, availability: {restart: always}}}";
    await using stack = await upStack(porthole, file, { wait: true });
    const first = await stack.runOf("api");
    expect(first).toMatchObject({ name: "api", managed_by: { type: "stack", id: stack.id, part: "api" } });
    const { process_id } = await porthole.call("restart_process", { process_id: first.process_id });
    expect(isAlive(first.pid)).toBe(false);
    await stack.until({ api: { state: "running", process_id } });
    await porthole.call("kill_process", { process_id });
    await stack.until({ api: { state: "stopped", reason: "Stopped by owner.", process_id } });
  });
});

test("an edited file is pending until a restart, and a broken one stops nothing", async () => {
  const fileWith = (word: string, more = "") =>
    `processes:\n  api: {command: "echo ${word} >> log; sleep 300"}\n${more}`;
  await using stack = await upStack(porthole, fileWith("old", "  gone: {command: sleep 300}\n"), {
    wait: true,
  });
  const [before, gone] = [await stack.runOf("api"), await stack.runOf("gone")];
  expect((await stack.status()).pending).toBe(false);

  stack.write("process-compose.yaml", "processes:\n  api: [\n");
  expect((await stack.status()).file_error).toMatch(/line \d: bad YAML/);
  await expect(stack.control("api", "restart")).rejects.toThrow("bad YAML");
  stack.write("process-compose.yaml", fileWith("new", "  added: {command: sleep 300}\n"));
  expect(await stack.status()).toMatchObject({
    pending: true,
    services: [{ pending: true }, { pending: true }],
  });

  await stack.up({ wait: true });
  expect(Object.keys(await stack.services())).toEqual(["api", "added"]);
  expect([before.pid, gone.pid].map(isAlive)).toEqual([true, false]);
  expect((await stack.control("api", "restart", { wait: true })).pending).toBe(false);
  await expect.poll(() => stack.lines("log")).toEqual(["old", "new"]);
});

test("two ups at once make one stack, and a later one does not repeat a finished job", async () => {
  await using stack = new StackFolder(
    porthole,
    `processes:
      job: {command: echo job >> log}
      api: {command: "echo api >> log; sleep 300", depends_on: {job: {condition: process_completed}}}`,
  );
  const [first, second] = await Promise.all([stack.up({ wait: true }), stack.up({ file: stack.directory })]);
  expect(second.stack_id).toBe(first.stack_id);
  await stack.up({ wait: true });
  await expect.poll(() => stack.lines("log")).toEqual(["job", "api"]);
  await stack.down();
  await stack.up();
  await expect.poll(() => stack.lines("log")).toEqual(["job", "api", "job", "api"]);
});

test("up and down show progress, and up fails if a service does", async () => {
  const stack = new StackFolder(
    porthole,
    `processes:
      db: {command: "sleep 0.4; echo $COLOUR; sleep 300", ready_log_line: teal}
      api: {command: sleep 300, depends_on: {db: {condition: process_log_ready}}}
      broken: {command: exit 3, disabled: true, colour: red}`,
  );
  onTestFinished(() => porthole.cli(["down", "-f", stack.file]));
  const up = await porthole.cli(["up", "-f", stack.file], { env: { COLOUR: "teal" } });
  expect(up).toMatchObject({
    code: 0,
    stderr: expect.stringContaining("line 4: processes.broken.colour is not supported"),
  });
  expect(up.stdout).toMatch(/api +waiting +Waiting for db[^]*db +ready[^]*api +running/);
  const failed = await porthole.cli(["up", "-f", stack.file, "broken"]);
  expect(failed).toMatchObject({ code: 1, stderr: expect.stringContaining("Not up: broken.") });
  rmSync(stack.directory, { recursive: true });
  expect((await porthole.cli(["down", "-f", stack.file])).stdout).toMatch(/db +stopped[^]*is down\.\n$/);
});

test("an HTTP probe's timeout need not be a whole number of milliseconds", async () => {
  const { port } = new URL(porthole.url);
  await using stack = await upStack(
    porthole,
    `processes:
      api: {command: sleep 300, readiness_probe: {http_get: {port: ${port}, path: /healthz}, timeout_seconds: 2.01}}`,
    { wait: true, max_wait_seconds: 5 },
  );
  expect((await stack.services()).api).toMatchObject({ state: "ready" });
});

test("a wait for some services counts what they depend on, and no other", async () => {
  await using stack = await upStack(
    porthole,
    `processes:
      bad: {command: exit 1, availability: {restart: always}}
      db: {command: "sleep 1; echo open; sleep 300", ready_log_line: open}
      api: {command: sleep 300, replicas: 2, depends_on: {db: {condition: process_log_ready}}}`,
    { services: ["bad"] },
  );
  await stack.until({ bad: { crash_loop: true } });
  const chosen = { services: ["api"], wait: true };
  const up = await porthole.call("stack_up", { file: stack.file, ...chosen });
  const { services } = await porthole.call("stack_status", { stack_id: stack.id, ...chosen });
  expect(services.map(({ name, state }) => [name, state])).toEqual([
    ["db", "ready"],
    ["api-0", "running"],
    ["api-1", "running"],
  ]);
  expect(up.services.slice(1)).toEqual(services);
});

test("a wait covers a dependency that a running service has gained in its file", async () => {
  await using stack = await upStack(porthole, "processes: {api: {command: sleep 300}}", { wait: true });
  stack.write(
    "process-compose.yaml",
    `processes:
      db: {command: "sleep 1; echo open; sleep 300", ready_log_line: open}
      api: {command: sleep 300, depends_on: {db: {condition: process_log_ready}}}`,
  );
  const { services } = await stack.up({ services: ["api"], wait: true });
  expect(services.find(({ name }) => name === "db").state).toBe("ready");
});
