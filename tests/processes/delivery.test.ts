import { once } from "node:events";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startPorthole } from "../support/porthole";
import { untilFile } from "../support/stacks";
import { sharedPorthole } from "../support/system";

const porthole = sharedPorthole({ config: "retention:\n  run_mb: 2\n  total_mb: 8\n" });

test("`run` delivers far more than retention keeps, to a reader that pauses", async () => {
  const size = 60_000_000;
  const child = porthole.spawnCli(["run", `head -c ${size} /dev/zero`]);
  const exited = once(child, "exit");
  await once(child.stdout, "readable");
  // Another run has the time to print as much, while this one's reader takes nothing.
  await porthole.run(`head -c ${size} /dev/zero`);
  let received = 0;
  for await (const chunk of child.stdout) received += chunk.length;
  expect([received, (await exited)[0]]).toEqual([size, 0]);
});

test("a run goes on to its end when its reader dies", async () => {
  const child = porthole.spawnCli(["run", "--name", "orphan", "head -c 30000000 /dev/zero"]);
  await once(child.stdout, "readable");
  child.kill("SIGKILL");
  const listed = () => porthole.call("list_processes", { query: "orphan", include_terminated: true });
  await expect.poll(listed).toMatchObject({ processes: [{ status: "COMPLETED" }] });
});

test("`logs` fails if it had to skip what was asked for", async () => {
  const { process_id } = await porthole.run("seq 1000000");
  expect(await porthole.cli(["logs", process_id])).toMatchObject({ code: 1, stderr: /no longer on disk/ });
  expect((await porthole.cli(["logs", "-n", "900000", process_id])).code).toBe(1);
  expect(await porthole.cli(["logs", "-n", "1", process_id])).toEqual({
    code: 0,
    stdout: "1000000\n",
    stderr: "",
  });
});

test("output that follows the deletion of the run's folder is kept, and the gap is told", async () => {
  const process_id = await porthole.launch("echo before; read -r _; echo after", {
    wait_for_pattern: "before",
  });
  rmSync(join(porthole.home, "output", process_id), { recursive: true });
  await porthole.call("write_process_input", { process_id, input_data: "\n" });
  await porthole.call("wait_for_process", { process_id });
  const { stdout, dropped_bytes, recording_error } = await porthole.call("read_process_output", {
    process_id,
  });
  expect([stdout, dropped_bytes]).toEqual(["after\n", "before\n".length]);
  expect(recording_error).toContain("folder was deleted");
});

test("output that cannot be written is reported, also after the run's end and a restart", async () => {
  await using broken = await startPorthole();
  await broken.run("true");
  // A file in its place stops root too.
  rmSync(join(broken.home, "output"), { recursive: true, force: true });
  writeFileSync(join(broken.home, "output"), "");
  const { process_id, recording_error } = await broken.run("echo hi");
  expect(recording_error).toBeTruthy();
  expect((await broken.cli(["run", "echo hi"])).code).not.toBe(0);
  await broken.stop();
  await broken.start();
  expect((await broken.call("get_process", { process_id })).recording_error).toBe(recording_error);
});

test.each([4095, 4096, 10_000])(
  "a line of %i bytes reaches a program on a terminal whole",
  async (length) => {
    const command = `stty -echo; echo ready; ${untilFile(`go-${length}`)}; read -r line; echo "got \${#line}"`;
    const process_id = await porthole.launch(command, { show_in_terminal: true, wait_for_pattern: "ready" });
    await porthole.call("write_process_input", {
      process_id,
      input_data: "x".repeat(length),
      append_newline: true,
    });
    writeFileSync(join(porthole.project, `go-${length}`), "");
    await porthole.call("wait_for_process", { process_id });
    expect((await porthole.download(process_id)).toString()).toContain(`got ${length}\r\n`);
  },
);

test("`run` waits for a child that prints after the command has exited", async () => {
  const { stdout, code } = await porthole.cli(["run", "seq 1000 > >(sleep 1; cat)"]);
  expect([stdout.split("\n").length, code]).toEqual([1001, 0]);
});

test("`run` stops its command when the reader leaves", async () => {
  const child = porthole.spawnCli(["run", "--name", "endless", "yes"]);
  await once(child.stdout, "readable");
  child.stdout.destroy();
  await once(child, "exit");
  expect((await porthole.call("list_processes", { query: "endless", only: "ended" })).processes).toHaveLength(
    1,
  );
});
