import { expect, test } from "vitest";
import { startJava } from "../support/java";
import { sharedPorthole } from "../support/system";

const porthole = sharedPorthole();

const rowOf = async (pid: number) =>
  (await porthole.call("arch_list_ides")).ides.find((ide) => ide.pid === pid);

test("a plain JVM is a row that says why it has no plugins, from its attach to its death", async () => {
  await using jvm = await startJava("Patient");
  const { pid } = jvm;
  expect(await rowOf(pid)).toBeUndefined();
  const { ide_id } = await porthole.call("ide_attach", { pid });
  await porthole.stop();
  await porthole.start();

  expect(await porthole.call("arch_list_plugins", { ide_id })).toEqual({ plugins: [], total: 0 });
  expect(await rowOf(pid)).toMatchObject({
    ide_id,
    kind: "jvm",
    counts: "loaded",
    state: "ready",
    warnings: [expect.stringContaining("has not started an IntelliJ platform")],
  });
  expect((await porthole.call("arch_check", { ide_id })).total).toBe(0);
  expect((await porthole.call("events_list_topics", { ide_id })).total).toBe(0);
  for (const tool of ["editor_list_tabs", "ide_indexing_status"])
    expect((await porthole.tryCall(tool, { ide_id })).body.error.message).toMatch(
      /runs no IntelliJ-based IDE.* None that can answer/,
    );
  expect((await porthole.tryCall("arch_remove_ide", { ide_id })).status).toBe(409);

  await jvm.end();
  await expect.poll(() => rowOf(pid), { timeout: 15_000 }).toBeUndefined();
  expect((await porthole.tryCall("arch_list_plugins", { ide_id })).status).toBe(404);
});

test("a stopped JVM does not hold up the list, and is read again once it runs", async () => {
  await using jvm = await startJava("Patient");
  const { ide_id } = await porthole.call("ide_attach", { pid: jvm.pid });
  process.kill(jvm.pid, "SIGSTOP");
  expect(await rowOf(jvm.pid)).toMatchObject({ state: "pending" });
  await expect
    .poll(() => rowOf(jvm.pid), { timeout: 30_000, interval: 500 })
    .toMatchObject({ state: "failed", error: expect.stringContaining("did not answer") });

  process.kill(jvm.pid, "SIGCONT");
  await porthole.call("arch_list_plugins", { ide_id });
  expect(await rowOf(jvm.pid)).toMatchObject({ state: "ready" });
}, 60_000);
