import { readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startPorthole } from "../support/porthole";
import { upStack } from "../support/stacks";
import { isAlive, MODES, runnerPid, sharedPorthole } from "../support/system";

const porthole = sharedPorthole();

test.each(MODES)(
  "a script that keeps handing over to a successor is stopped, on $mode",
  async ({ mode, ...input }) => {
    const [script, trail] = ["relay.sh", "trail"].map((name) =>
      join(porthole.project, `${mode.at(0)}-${name}`),
    );
    writeFileSync(
      script,
      `trap '' HUP; printf x >> ${trail}; test $1 -lt 20000 && sh ${script} $(($1 + 1)) &`,
    );
    const process_id = await porthole.launch(`sh ${script} 0; sleep 300`, input);
    await expect.poll(() => statSync(trail).size).toBeGreaterThan(20);
    expect(await porthole.call("kill_process", { process_id })).toEqual({ success: true });
    const generations = statSync(trail).size;
    // In the time of this run, a survivor would go through many generations.
    await porthole.run("for _ in $(seq 100); do sh -c :; done");
    expect(statSync(trail).size).toBe(generations);
  },
);

test.each(MODES)("a real-time signal is a failure, on $mode", async ({ mode: _mode, ...input }) => {
  const result = await porthole.run("kill -RTMIN $$", input);
  expect(result).toMatchObject({ status: "FAILED", end_reason: "signaled", signal: "SIG34" });
});

test("a dependent that needs success does not start after a real-time signal", async () => {
  await using stack = await upStack(
    porthole,
    `processes:
  first: {command: "kill -RTMIN+3 $$$$"}
  second: {command: "true", depends_on: {first: {condition: process_completed_successfully}}}`,
  );
  expect((await stack.until({ first: "failed" })).first.reason).toBe("Ended by SIG37.");
  await stack.until({ second: "skipped" });
});

test("a runner whose socket was deleted is found again, with its runs", async () => {
  await using own = await startPorthole();
  const process_id = await own.launch("cat");
  const runner = runnerPid(own);
  await own.stop();
  rmSync(join(own.home, "runner", "runner.sock"));
  await own.start();
  await own.call("write_process_input", { process_id, input_data: "still here", close_stdin: true });
  expect((await own.call("wait_for_process", { process_id })).process.status).toBe("COMPLETED");
  expect([(await own.download(process_id)).toString(), runnerPid(own)]).toEqual(["still here", runner]);
});

test("a memory limit holds while the server is down", async () => {
  await using own = await startPorthole();
  const hog = `until test -e go; do sleep 0.02; done; exec node -e 'globalThis.kept = Buffer.alloc(200e6, 1); setInterval(() => {}, 1000)'`;
  const process_id = await own.launch(hog, { memory_limit_mb: 100 });
  const { pid } = await own.call("get_process", { process_id });
  await own.stop();
  writeFileSync(join(own.project, "go"), "");
  await expect.poll(() => isAlive(pid)).toBe(false);
  await own.start();
  expect((await own.call("wait_for_process", { process_id })).process.stop_cause).toContain(
    "over its limit of 100 MB",
  );
});

test("an escape sequence that never ends does not grow the runner", async () => {
  await using own = await startPorthole();
  const terminal = { show_in_terminal: true };
  const peakMb = () =>
    Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${runnerPid(own)}/status`, "utf8"))[1]) / 1024;
  const text = "for _ in $(seq 350); do head -c 40000 /dev/zero | tr '\\0' x; sleep 0.005; done";
  await own.run(text, terminal);
  const before = peakMb();
  await own.run(`printf '\\033]0;'; ${text}`, terminal);
  expect(peakMb() - before).toBeLessThan(60);
});
