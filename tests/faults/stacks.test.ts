import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Porthole, startPorthole } from "../support/porthole";
import { untilFile, upStack } from "../support/stacks";
import { isAlive, runnerPid, sharedPorthole } from "../support/system";

/** Each test leaves it started, with no stack. */
const porthole = sharedPorthole();

const logs = (name: string, then = "sleep 300") => `"echo ${name} >> starts; ${then}"`;

const STACK = `processes:
  migrate: {command: ${logs("migrate", "true")}}
  db: {command: ${logs("db", "sleep 0.2; echo db-ready >> starts; echo accepting; sleep 300")}, ready_log_line: accepting}
  api:
    command: ${logs("api", "trap 'exit 0' TERM; sleep 300 & wait")}
    depends_on: {db: {condition: process_log_ready}, migrate: {condition: process_completed_successfully}}
  paused: {command: ${logs("paused")}, availability: {restart: always}}`;

async function runningStack() {
  const stack = await upStack(porthole, STACK, { wait: true });
  await expect.poll(() => stack.lines("starts")).toHaveLength(5);
  await stack.control("paused", "stop");
  stack.write("starts", "");
  return stack;
}

async function expectBackOnceInOrder(stack) {
  await expect.poll(() => stack.lines("starts")).toContain("api");
  await stack.until({ db: "ready", api: "running", migrate: "completed", paused: "stopped" });
  expect(stack.lines("starts")).toEqual(["db", "db-ready", "api"]);
}

test("after a kill -9 of the server, supervision carries on with the same runs", async () => {
  await using stack = await upStack(
    porthole,
    `processes:
      db: {command: ${logs("db", `${untilFile("go")}; echo accepting; sleep 300`)}, ready_log_line: accepting}
      api: {command: ${logs("api")}, depends_on: {db: {condition: process_log_ready}}}
      flaky: {command: ${logs("flaky", `test -e go && sleep 300; ${untilFile("go")}; touch crashed; exit 1`)}, availability: {restart: on_failure}}`,
  );
  await expect.poll(() => stack.lines("starts")).toHaveLength(2);
  const db = await stack.runOf("db");
  await porthole.crash();
  stack.write("go", "");
  await porthole.start();

  await stack.until({
    db: { state: "ready", process_id: db.process_id },
    api: "running",
    flaky: { state: "running", restarts: 1 },
  });
  await expect.poll(() => stack.lines("starts").toSorted()).toEqual(["api", "db", "flaky", "flaky"]);
});

test("after a reboot, what should be running comes back once and in order, and nothing else does", async () => {
  await using stack = await runningStack();
  const [runner, db, api] = [runnerPid(porthole), await stack.runOf("db"), await stack.runOf("api")];
  for (const pid of [-db.pid, runner, -api.pid]) process.kill(pid, "SIGTERM");
  await porthole.stop();
  await expect.poll(() => isAlive(runner)).toBe(false);

  await porthole.start();
  await porthole.stop();
  await porthole.start();
  await expectBackOnceInOrder(stack);
  expect((await porthole.call("stack_list_runs", { stack_id: stack.id })).processes).toHaveLength(6);
});

test("a service that obeys a shutdown's signal before the runner gets its own comes back too", async () => {
  // Its child signals the runner as soon as the runner has collected the service's exit.
  const thenTheRunner = "(while kill -0 $$$$; do :; done; kill -TERM $$PPID) &>/dev/null &";
  const command = `echo api >> starts; test -e go && exec sleep 300; sleep 0.3; touch go; ${thenTheRunner} exit 0`;
  await using stack = await upStack(porthole, `processes: {api: {command: "${command}"}}`);
  await expect.poll(() => stack.lines("starts")).toEqual(["api", "api"]);
  await stack.until({ api: { state: "running", restarts: 0 } });
});

test("a run that is no service keeps an exit from just before a shutdown", async () => {
  await using own = await startPorthole();
  const run = await own.run("(while kill -0 $$; do :; done; kill -TERM $PPID; sleep 300) & exit 0");
  expect(run).toMatchObject({ status: "COMPLETED", end_reason: "exited" });
});

test("when the runner is killed, the services that outlive it are replaced and not doubled", async () => {
  await using stack = await runningStack();
  const old = [await stack.runOf("db"), await stack.runOf("api")];
  process.kill(runnerPid(porthole), "SIGKILL");
  await expectBackOnceInOrder(stack);
  expect(old.map(({ pid }) => isAlive(pid))).toEqual([false, false]);
});

test.each(["up", "down"])(
  "after `porthole shutdown` with the server %s, nothing comes back",
  async (server) => {
    await using stack = await runningStack();
    if (server === "down") await porthole.stop();
    expect((await porthole.cli(["shutdown"])).stdout).toContain("stopped 2 processes");
    await porthole.stop();
    await porthole.start();
    await stack.until({ db: "stopped", api: "stopped", migrate: "completed" });
    expect(stack.lines("starts")).toEqual([]);
  },
);

test("`porthole shutdown` stops everything even if the runner dies as it is asked", async () => {
  await using own = await startPorthole();
  const { process_id } = await own.call("launch_process", {
    command: "trap 'trap - TERM; kill -KILL $PPID' TERM; echo up; while :; do sleep 0.05; done 2>/dev/null",
    wait_for_pattern: "up",
  });
  const { pid } = await own.call("get_process", { process_id });
  expect(await own.cli(["shutdown"])).toMatchObject({ code: 0, stderr: "" });
  expect(isAlive(pid)).toBe(false);
});

test("the systemd unit leaves processes alive, and keeps odd paths whole", async () => {
  await using own = new Porthole({ homeName: "my 100% $home" });
  const { stdout: unit } = await own.cli(["service", "--port", "8000"]);
  expect(unit).toContain(`serve --home "${own.directory}/my 100%% $$home" --port 8000\n`);
  expect(unit).toContain("\nKillMode=process\n");
  expect(unit).toMatch(/^RestartSec=[1-9][^]*^OOMPolicy=continue$/m);
  const file = join(own.directory, "porthole.service");
  writeFileSync(file, unit);
  // systemd's own check, where there is one.
  expect(spawnSync("systemd-analyze", ["verify", file], { encoding: "utf8" }).stderr ?? "").not.toContain(
    "porthole.service",
  );
});

const randomService = fc.record({
  crashes: fc.integer({ min: 0, max: 1 }),
  isJob: fc.boolean(),
  needs: fc.uniqueArray(fc.nat(), { maxLength: 3 }),
});

/** Each run notes its start, and whether an earlier run of it is alive. It is done only after its crashes. */
function toProcess({ crashes, isJob, needs }, index: number, all) {
  const command = [
    `test -e pid${index} && kill -0 $(cat pid${index}) 2>/dev/null && echo doubled ${index} >> events`,
    `echo $$$$ > pid${index}; echo start ${index} >> events`,
    `test $(grep -cx 'start ${index}' events) -gt ${crashes} || exit 1`,
    `sleep 0.0${index % 10}; echo done ${index} >> events; echo ready`,
    isJob ? "true" : "exec sleep 300",
  ].join("\n");
  const conditionOf = (target: number) =>
    all[target].isJob ? "process_completed_successfully" : "process_log_ready";
  const targets = index === 0 ? [] : needs.map((need: number) => need % index);
  const depends_on = Object.fromEntries(
    targets.map((target) => [`s${target}`, { condition: conditionOf(target) }]),
  );
  return { command, depends_on, ready_log_line: "ready", availability: { restart: "on_failure" } };
}

test("no random graph starts a service early or twice, whatever crashes, the server included", async () => {
  await using own = await startPorthole();
  const graphs = fc.sample(fc.array(randomService, { minLength: 3, maxLength: 8 }), {
    seed: 20_261_225,
    numRuns: 12,
  });
  const stacks = [];
  for (const graph of graphs) {
    const processes = Object.fromEntries(
      graph.map((service, index) => [`s${index}`, toProcess(service, index, graph)]),
    );
    stacks.push({ graph, processes, stack: await upStack(own, JSON.stringify({ processes })) });
    if (stacks.length % 4 > 0) continue;
    await own.crash();
    await own.start();
  }

  for (const { graph, processes, stack } of stacks) {
    await stack.until(
      Object.fromEntries(graph.map(({ isJob }, index) => [`s${index}`, isJob ? "completed" : "ready"])),
    );
    const events = stack.lines("events");
    expect(events.filter((event) => event.startsWith("doubled"))).toEqual([]);
    for (const [index, { crashes }] of graph.entries()) {
      expect(events.filter((event) => event === `start ${index}`)).toHaveLength(crashes + 1);
      const before = events.slice(0, events.indexOf(`start ${index}`));
      const needed = Object.keys(processes[`s${index}`].depends_on).map((name) => `done ${name.slice(1)}`);
      expect(before).toEqual(expect.arrayContaining(needed));
    }
  }
});
