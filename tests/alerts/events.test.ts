import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "vitest";
import { newChat, scriptedAgent } from "../support/chats";
import { type Porthole, startPorthole } from "../support/porthole";
import { type Receiver, startReceiver } from "../support/receiver";
import { eventually, untilFile, upStack } from "../support/stacks";
import { addAgent, addPerson } from "../support/team";

const told = ({ alerts }: Receiver) => alerts.map(({ type, title }) => `${type}: ${title}`);
const stackOf = (processes: object) => JSON.stringify({ name: "shop", processes });

/** A receiver gets alerts in order, so once this one is there, so is all that came before. */
async function toldSoFar(porthole: Porthole, receiver: Receiver) {
  await porthole.run("exit 1", { name: "marker" });
  await receiver.alert("marker");
  return told(receiver).filter((line) => !line.includes("marker"));
}

test.concurrent("a crash loop is one alert and one recovery, across a kill -9", async ({ expect }) => {
  await using receiver = await startReceiver();
  await using porthole = await startPorthole({ config: receiver.config() });
  const api = { command: "test -e fixed && exec sleep 300; exit 7", availability: { restart: "always" } };
  const stack = await upStack(porthole, stackOf({ api }));
  await receiver.alert("crash loop");
  await porthole.crash();
  await porthole.start();
  const { restarts } = (await stack.services()).api;
  await eventually(async () => expect((await stack.services()).api.restarts).toBeGreaterThan(restarts + 1));
  stack.write("fixed", "");

  const recovery = await receiver.alert("recovered");
  expect(recovery.process_id).toBe((await stack.services()).api.process_id);
  expect(await toldSoFar(porthole, receiver)).toEqual([
    "crash: api in shop crashed with exit code 7",
    "crash_loop: api in shop is in a crash loop",
    "recovered: api in shop has recovered",
  ]);
});

test.concurrent(
  "one that keeps failing soon after it has recovered is a loop too",
  { timeout: 120_000 },
  async ({ expect }) => {
    await using receiver = await startReceiver();
    await using porthole = await startPorthole({ config: receiver.config() });
    // The third run lasts longer than a first recovery takes.
    const command = `if test -e go; then sleep 13; elif test -e ran; then ${untilFile("go")}; fi; touch ran; exit 1`;
    await porthole.launch(command, { name: "solo", restart: "always" });
    await receiver.alert("recovered");
    writeFileSync(join(porthole.project, "go"), "");
    await receiver.until(() => receiver.alerts[2]);
    await receiver.alert("crash loop");
    expect(receiver.alerts.map(({ type }) => type)).toEqual(["crash", "recovered", "crash", "crash_loop"]);
  },
);

test.concurrent("a service that is given up says so, and a success code is no crash", async ({ expect }) => {
  await using receiver = await startReceiver();
  await using porthole = await startPorthole({ config: receiver.config() });
  const stack = await upStack(
    porthole,
    stackOf({
      lint: { command: "exit 2", success_exit_codes: [2] },
      api: { command: "exit 1", availability: { restart: "always", max_restarts: 1 } },
    }),
  );
  await stack.until({ lint: "completed", api: "failed" });
  await receiver.alert("stays down");
  expect(await toldSoFar(porthole, receiver)).toEqual([
    "crash: api in shop crashed with exit code 1",
    "crash: api in shop failed 2 times, and stays down",
  ]);
});

test.concurrent("failing probes alert, without what they printed", async ({ expect }) => {
  await using receiver = await startReceiver();
  await using porthole = await startPorthole({ config: receiver.config() });
  const probe = (command: string) => ({ exec: { command }, period_seconds: 1, failure_threshold: 2 });
  const stack = await upStack(
    porthole,
    stackOf({
      db: { command: "sleep 300", readiness_probe: probe("echo hunter2; false") },
      api: { command: "sleep 300", liveness_probe: probe("echo hunter2; test -e well") },
    }),
  );
  await receiver.alert("liveness");
  stack.write("well", "");
  await receiver.alert("recovered");
  expect((await toldSoFar(porthole, receiver)).toSorted()).toEqual([
    "probe_failed: api in shop fails its liveness probe",
    "probe_failed: db in shop failed its readiness probe",
    "recovered: api in shop has recovered",
  ]);
});

test.concurrent("limits of time and memory alert", async ({ expect }) => {
  await using receiver = await startReceiver();
  await using porthole = await startPorthole({ config: receiver.config() });
  await porthole.run("sleep 300", { name: "slow", timeout_seconds: 0.2 });
  const hog = `'${process.execPath}' -e 'globalThis.kept = Buffer.alloc(1e8, 1); setInterval(() => {}, 1000)'`;
  await porthole.run(hog, { name: "hog", memory_limit_mb: 60 });
  expect(await toldSoFar(porthole, receiver)).toEqual([
    "limit: slow was stopped at its time limit",
    "limit: hog was stopped at its memory limit",
  ]);
});

test.concurrent("a disk alerts once, across a restart, until it has room", async ({ expect }) => {
  await using receiver = await startReceiver();
  const configFor = (disk_percent: number) =>
    JSON.stringify({ alerts: { disk_percent, webhooks: [{ url: receiver.url }] } });
  await using porthole = await startPorthole({ config: configFor(1e-6) });
  const { disks } = await porthole.call("host_get_metrics");
  const { path } = disks.find(({ used_bytes: used, free_bytes: free }) => used > 1e6 && used < 18 * free);
  const about = `The disk at ${path} `;
  await receiver.alert(about);
  await porthole.crash();
  await porthole.start();
  const { time } = await porthole.call("host_get_metrics");
  await eventually(async () => expect((await porthole.call("host_get_metrics")).time).toBeGreaterThan(time));
  writeFileSync(join(porthole.home, "config.yaml"), configFor(100));
  await receiver.alert(`${about}has room`);
  expect(told(receiver).filter((line) => line.includes(about))).toEqual([
    expect.stringMatching(/^disk: .* is \d+% full$/),
    `recovered: ${about}has room again`,
  ]);
});

test.concurrent("a watched run's end is told to those who asked, and to nobody else", async ({ expect }) => {
  await using receiver = await startReceiver();
  await using porthole = await startPorthole({ config: receiver.config() });
  const [ann, bob] = [
    await addPerson(porthole, "ann", "viewer"),
    await addPerson(porthole, "bob", "operator"),
  ];
  const process_id = await porthole.launch(untilFile("go"), { name: "build" });
  await (await addAgent(porthole, "bot", ann.user_id)).call("alert_watch_run", { process_id });
  await bob.call("alert_watch_run", { process_id });
  await bob.call("alert_watch_run", { process_id, watch: false });
  expect(await ann.call("alert_list_watched_runs")).toEqual({ process_ids: [process_id] });

  writeFileSync(join(porthole.project, "go"), "");
  await receiver.alert("build has finished");
  const ends = async ({ call }) =>
    (await call("alert_list")).alerts.filter(({ type }) => type === "run_ended");
  expect([await ends(ann), await ends(bob)]).toMatchObject([[{ process_id }], []]);
  expect((await ann.tryCall("alert_watch_run", { process_id })).body.error.message).toBe(
    "The run has already ended.",
  );
});

test.concurrent(
  "a private chat's requests and turns are its owner's, and say nothing of it",
  async ({ expect }) => {
    await using receiver = await startReceiver();
    const webhooks = [{ url: receiver.url }];
    const config = JSON.stringify({ alerts: { webhooks }, acpAgents: { scripted: scriptedAgent() } });
    await using porthole = await startPorthole({ config });
    const admin = await addPerson(porthole, "admin", "admin");
    const chat = await newChat(porthole, "acp:scripted");
    const ofChat = async (person: Pick<Porthole, "call">) =>
      (await person.call("alert_list")).alerts
        .filter(({ path }) => path === `/agents?chat=${chat.id}`)
        .map(({ title }) => title)
        .toReversed();

    await chat.send("chunks", { count: 2, ask: true });
    await chat.decide("allow_once");
    const asked = "Scripted is waiting for approval";
    await eventually(async () =>
      expect(await ofChat(porthole)).toEqual([asked, "owner's agent has finished its turn"]),
    );
    expect(await ofChat(admin)).toEqual([]);

    await chat.call("agent_update_chat", { shared: true });
    await chat.send("chunks", { count: 2, ask: true });
    await eventually(async () => expect(await ofChat(admin)).toEqual([asked]));
    await porthole.crash();
    await porthole.start();
    await eventually(async () =>
      expect((await ofChat(porthole))[3]).toBe("owner's agent has stopped with an error"),
    );
    const sent = await toldSoFar(porthole, receiver);
    expect(sent.filter((line) => /^(approval|turn_ended)/.test(line))).toEqual([
      `approval: ${asked}`,
      `approval: ${asked}`,
    ]);
  },
);

test.concurrent("a chat's commands, Ctrl-C and leaving a shell are no crashes", async ({ expect }) => {
  await using receiver = await startReceiver();
  const config = receiver.config(["crash", "crash_loop"], { acpAgents: { scripted: scriptedAgent() } });
  await using porthole = await startPorthole({ config });
  await (await newChat(porthole, "acp:scripted")).ask("terminal", { command: "grep nothing /dev/null" });
  for (const [command, pattern, input_data] of [
    ["echo up; exec cat", "up", "\x03"],
    ["/bin/sh -i", "[$#] ", "false; exit\n"],
  ]) {
    const process_id = await porthole.launch(command, { show_in_terminal: true, wait_for_pattern: pattern });
    await porthole.call("write_process_input", { process_id, input_data });
    await porthole.call("wait_for_process", { process_id });
  }
  expect((await porthole.call("list_processes", { only: "failed" })).processes).toHaveLength(3);
  expect(await toldSoFar(porthole, receiver)).toEqual([]);
});

test.concurrent(
  "a service that someone mends recovers, and those that are not yet well do not",
  async ({ expect }) => {
    await using receiver = await startReceiver();
    await using porthole = await startPorthole({ config: receiver.config() });
    const command = "test -e fixed && exec sleep 300; exit 1";
    const liveness_probe = { exec: { command: "false" }, initial_delay_seconds: 300 };
    const schedule = { interval: "1h", run_on_start: true };
    const stack = await upStack(
      porthole,
      stackOf({ job: { command, schedule }, sick: { command, liveness_probe }, api: { command } }),
    );
    await receiver.until(() => receiver.alerts.length === 3);
    stack.write("fixed", "");
    for (const name of ["job", "sick"]) {
      await stack.control(name, "restart");
      await stack.until({ [name]: "running" });
    }
    await stack.control("api", "restart");
    await receiver.alert("api in shop has recovered");
    expect((await toldSoFar(porthole, receiver)).slice(3)).toEqual(["recovered: api in shop has recovered"]);
  },
);

test.concurrent("a run that fails at each save is one loop", async ({ expect }) => {
  await using receiver = await startReceiver();
  await using porthole = await startPorthole({ config: receiver.config() });
  const save = () => writeFileSync(join(porthole.project, "source"), String(Math.random()));
  const failures = async () => (await porthole.call("list_processes", { only: "failed" })).processes.length;
  save();
  await porthole.launch("test -e fixed", { name: "tests", watch: ["source"] });
  for (let count = 1; count <= 4; count += 1) {
    await eventually(async () => expect(await failures()).toBeGreaterThanOrEqual(count));
    if (count === 4) writeFileSync(join(porthole.project, "fixed"), "");
    save();
  }
  await receiver.alert("recovered");
  expect(receiver.alerts.map(({ type }) => type)).toEqual(["crash", "crash_loop", "recovered"]);
});
