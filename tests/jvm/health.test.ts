import { once } from "node:events";
import { readdirSync } from "node:fs";
import { afterAll, expect, test, vi } from "vitest";
import { readProc } from "../../server/system/process-table";
import { Program, startJava, startXvfb } from "../support/java";
import { decideNext } from "../support/kotlin";
import { sharedPorthole } from "../support/system";
import { addAgent, addPerson } from "../support/team";

const porthole = sharedPorthole();
const xvfb = await startXvfb();
afterAll(() => xvfb[Symbol.asyncDispose]());

const startPatient = () => startJava("Patient", { display: xvfb.display });

async function attachTo(pid: number) {
  const { ide_id } = await porthole.call("ide_attach", { pid });
  const health = (input = {}) => porthole.call("ide_get_health", { ide_id, ...input });
  const until = (passes: (health) => unknown) =>
    vi.waitUntil(async () => [await health()].find(passes), 15_000);
  return { ide_id, health, until };
}

test("a freeze is told while it lasts and afterwards, with its stack and its plugin", async () => {
  await using jvm = await startPatient();
  const { health, until } = await attachTo(jvm.pid);
  const calm = await health();
  expect(calm).toMatchObject({ deadlocks: [], errors: [] });
  expect(calm.memory_bytes).toBeGreaterThan(calm.heap_bytes);
  expect(calm.samples.at(-1)).toMatchObject({ cpu_percent: calm.cpu_percent, threads: calm.threads });

  const before = Date.now();
  await jvm.tell("freeze", "frozen");
  const during = await until(({ freezes }) => freezes[0]?.ongoing && freezes[0].duration_ms > 1500);
  expect(during.ui_thread).toBe("frozen");
  await jvm.tell("thaw", "thawed");
  const [freeze] = (await until(({ ui_thread }) => ui_thread === "responsive")).freezes;
  expect(freeze).toMatchObject({ start_time: during.freezes[0].start_time, plugin_id: "org.example.slow" });
  expect(freeze.stack).toContainEqual(expect.stringMatching(/^Patient\$Freezer\.run\(Patient\.java:\d+\)$/));
  expect(freeze.duration_ms).toBeGreaterThan(1500);
  expect(freeze.duration_ms).toBeLessThan(Date.now() - before + 500);

  await jvm.tell("freeze", "frozen");
  await until(({ ui_thread }) => ui_thread === "frozen");
  const second = await health({ offset: 1, limit: 1, stack_depth: 1, samples: 0 });
  expect(second).toMatchObject({ samples: [], freezes: [{ ...freeze, stack: freeze.stack.slice(0, 1) }] });
});

test("a wait for IntelliJ's write lock names the thread that is reading", async () => {
  await using jvm = await startJava("com.intellij.ReadMostlyRWLock", { display: xvfb.display });
  const { until } = await attachTo(jvm.pid);
  const { freezes, deadlocks } = await until((health) => health.freezes[0]?.blocked_by);
  expect([freezes[0].blocked_by.name, deadlocks]).toEqual(["highlighter", []]);
});

test("an IDE that was in a deadlock before the attach is attached, explained and detached", async () => {
  await using jvm = await startPatient();
  await jvm.tell("deadlock");
  const { ide_id, until } = await attachTo(jvm.pid);
  const { deadlocks, errors, freezes } = await until(
    (health) => health.freezes[0]?.blocked_by && health.deadlocks[0],
  );

  expect(deadlocks).toHaveLength(1);
  expect(deadlocks[0].threads.map(({ name }) => name).toSorted()).toEqual(["AWT-EventQueue-0", "indexer"]);
  expect(errors).toMatchObject([
    { message: expect.stringMatching(/^A deadlock: ".*" waits for ".*", which waits for ".*"\.$/) },
  ]);
  expect(freezes[0]).toMatchObject({ ongoing: true, blocked_by: { name: "indexer" } });
  expect(freezes[0].plugin_id).toBeUndefined();
  expect(await porthole.call("ide_detach", { ide_id })).toEqual({ warnings: [] });
});

test("a logged error names its plugin, and neither a viewer nor an agent without leave reads its message", async () => {
  await using jvm = await startPatient();
  const { ide_id, health } = await attachTo(jvm.pid);
  await jvm.tell("fail", "\nfailed");
  const message = "Saving failed (java.lang.IllegalStateException: key=hunter2)";
  expect((await health()).errors).toMatchObject([{ message, plugin_id: "org.example.slow" }]);

  const agent = await addAgent(porthole, "bot");
  for (const outsider of [await addPerson(porthole, "viewer", "viewer"), agent]) {
    const seen = await outsider.call("ide_get_health", { ide_id });
    expect(seen.errors).toMatchObject([{ plugin_id: "org.example.slow" }]);
    expect(JSON.stringify(seen)).not.toContain("hunter2");
  }
  await Promise.all([agent.call("ide_attach", { pid: jvm.pid }), decideNext(porthole, "allow_once")]);
  expect((await agent.call("ide_get_health", { ide_id })).errors).toMatchObject([{ message }]);
});

test("code from a class loader with no name and no jar goes by that loader's class", async () => {
  await using jvm = await startPatient();
  const { health } = await attachTo(jvm.pid);
  await jvm.tell("fail-nameless", "\nfailed");
  expect((await health()).errors).toMatchObject([{ plugin_id: "Patient$Nameless" }]);
});

test("errors are heard from a program that starts or resets its logging after the attach", async () => {
  await using jvm = await startJava("LateLogger");
  const { health } = await attachTo(jvm.pid);
  const latestAfter = async (line: string) => {
    await jvm.tell(line, "done");
    return (await health()).errors[0]?.message;
  };
  await expect.poll(() => latestAfter("a.txt"), { timeout: 15_000 }).toBe("Cannot open a.txt");
  await jvm.tell("reset", "done");
  await expect.poll(() => latestAfter("b.txt"), { timeout: 15_000 }).toBe("Cannot open b.txt");
});

test("a doctor that is interrupted while it waits for a frozen IDE leaves nothing in it", async () => {
  await using jvm = await startPatient();
  await jvm.tell("freeze", "frozen");
  const doctor = await new Program(porthole.spawnCli(["doctor", "--ide", String(jvm.pid)])).until("Attach");
  await doctor.end("SIGINT");
  const threads = () =>
    readdirSync(`/proc/${jvm.pid}/task`).map((task) => readProc(`${jvm.pid}/task/${task}/comm`));
  await expect.poll(() => threads().join(""), { timeout: 8000 }).not.toContain("porthole");
});

test("a program that closes its last window still ends by itself", async () => {
  await using jvm = await startPatient();
  await attachTo(jvm.pid);
  const [exit] = await Promise.all([once(jvm.child, "exit"), jvm.tell("close")]);
  expect([exit, jvm.printed]).toEqual([[0, null], "ready\n"]);
});
