import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect, test } from "vitest";
import { findProgram } from "../support/programs";
import { runnerPid, sharedPorthole } from "../support/system";

const porthole = sharedPorthole();
// Most systems let only root trace a process that is not its child.
const canTrace = findProgram("strace") !== undefined && process.getuid() === 0;

/** Notes the files that a process syncs. Each sync is held up by `delayMs` first. */
async function watchSyncs(pid: number, delayMs = 0) {
  const delay = delayMs > 0 ? ["-e", `inject=fdatasync:delay_enter=${delayMs * 1000}`] : [];
  const tracer = spawn("strace", ["-f", "-y", "-e", "trace=fdatasync", ...delay, "-p", String(pid)]);
  let trace = "";
  tracer.stderr.on("data", (chunk) => (trace += chunk));
  await expect.poll(() => trace).toContain("attached");
  return {
    countOf: (file: string) => trace.split(`${file}>`).length - 1,
    async [Symbol.asyncDispose]() {
      tracer.kill();
      await once(tracer, "close");
    },
  };
}

test.runIf(canTrace)("a run's log is synced while it runs, and again after its last output", async () => {
  await using syncs = await watchSyncs(runnerPid(porthole));
  const process_id = await porthole.launch("echo first; read -r _; echo last");
  const log = `${process_id}/0000000000000000.log`;
  await expect.poll(() => syncs.countOf(log)).toBe(1);
  await porthole.call("write_process_input", { process_id, input_data: "\n" });
  await expect.poll(() => syncs.countOf(log)).toBe(2);
});

test.runIf(canTrace)("a change is answered only once it and its audit entry are synced", async () => {
  const delayMs = 500;
  await using syncs = await watchSyncs(porthole.server.pid, delayMs);
  const start = performance.now();
  await porthole.call("user_create", { name: "ada", role: "admin" });
  expect(performance.now() - start).toBeGreaterThan(delayMs);
  for (const file of ["porthole.db-wal", "audit.journal"])
    await expect.poll(() => syncs.countOf(file)).toBeGreaterThan(0);
});
