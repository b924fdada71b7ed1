import { execFileSync } from "node:child_process";
import { appendFileSync, existsSync, readdirSync, readFileSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { type Porthole, startPorthole } from "../support/porthole";
import { eventually, upStack } from "../support/stacks";
import { openStream } from "../support/stream";
import { isAlive, runnerPid } from "../support/system";
import { IS_LONG, SEED, TIMEOUT_MS } from "./support";

const LINES = 2000;
const WHOLE_OUTPUT = Array.from({ length: LINES }, (_, index) => `${index + 1}\n`).join("");

const job = fc.record({
  kind: fc.constantFrom("ends", "stays", "is stopped"),
  show_in_terminal: fc.boolean(),
  exitCode: fc.integer({ min: 0, max: 3 }),
});
const round = fc.record({
  jobs: fc.array(job, { minLength: 8, maxLength: 8 }),
  killAfterMs: fc.noBias(fc.integer({ min: 0, max: 250 })),
});

/** Each job notes its start, and has a mark in its arguments by which `ps` finds it. */
async function runJob(porthole: Porthole, told) {
  const { key, kind, exitCode, show_in_terminal } = told;
  const end = kind === "ends" ? `exit ${exitCode}` : `exec -a ${porthole.directory}/job sleep 600`;
  const command = `echo $$ >> started-${key}; seq ${LINES}; ${end}`;
  told.id = await porthole.launch(command, { show_in_terminal });
  told.viewer = await openStream(porthole, told.id, "&offset=0");
  if (kind === "is stopped")
    told.stopped = (await porthole.call("kill_process", { process_id: told.id })).success;
  told.token = (await porthole.call("token_create", { label: key })).token;
}

function markedPids(mark: string) {
  const lines = execFileSync("ps", ["-eww", "-o", "pid=,args="], { encoding: "utf8" }).split("\n");
  return lines.filter((line) => line.endsWith(` ${mark} 600`)).map((line) => Number.parseInt(line, 10));
}

async function checkJob(porthole: Porthole, told, runnerDied: boolean) {
  const file = join(porthole.project, `started-${told.key}`);
  const starts = existsSync(file) ? readFileSync(file, "utf8").trim().split("\n") : [];
  expect(starts.length).toBeLessThanOrEqual(1);
  if (!told.id) return;

  const run = await porthole.call("get_process", { process_id: told.id });
  const output = (await porthole.download(told.id)).toString();
  const text = output.replaceAll("\r", "");
  expect(output.startsWith(told.viewer?.text ?? "")).toBe(true);
  expect(WHOLE_OUTPUT.startsWith(text)).toBe(true);
  if (told.token) await porthole.call("whoami", {}, { authorization: `Bearer ${told.token}` });
  expect(Boolean(told.stopped) && isAlive(run.pid)).toBe(false);

  const isLost = run.end_reason === "lost";
  expect(isLost && !runnerDied).toBe(false);
  if (isLost) return;
  const expected = {
    ends: { exit_code: told.exitCode, text: WHOLE_OUTPUT },
    stays: { status: "RUNNING", text: WHOLE_OUTPUT },
    "is stopped": {},
  };
  expect({ ...run, text }).toMatchObject(expected[told.kind]);
  expect(isAlive(run.pid)).toBe(run.status === "RUNNING");
}

test.each([
  ["the server", IS_LONG ? 100 : 3],
  ["the runner", IS_LONG ? 30 : 2],
  ["both", IS_LONG ? 30 : 2],
])(
  `kill -9 of %s at %i random moments loses, doubles and orphans nothing (seed ${SEED})`,
  { timeout: TIMEOUT_MS },
  async (victim, numRuns) => {
    await using porthole = await startPorthole();
    const service = `${porthole.directory}/service`;
    const stack = await upStack(porthole, `processes:\n  web:\n    command: exec -a ${service} sleep 600\n`);
    await stack.until({ web: "running" });

    for (const [number, { jobs, killAfterMs }] of fc.sample(round, { seed: SEED, numRuns }).entries()) {
      const told = jobs.map((one, index) => ({ ...one, key: `${number}-${index}` }));
      const runner = runnerPid(porthole);
      // The others may fail at any step, so this one makes sure that there is something to lose.
      await runJob(porthole, told[0]);
      // Spread over the window, so that the kill finds them at different steps.
      const work = told
        .slice(1)
        .map((one, index) => setTimeout(index * 25).then(() => runJob(porthole, one)));
      const worked = Promise.allSettled(work);
      await setTimeout(killAfterMs);
      if (victim !== "the server") process.kill(runner, "SIGKILL");
      if (victim !== "the runner") await porthole.crash();
      await worked;
      if (victim !== "the runner") await porthole.start();

      await eventually(async () => {
        for (const one of told) await checkJob(porthole, one, victim !== "the server");
        const { processes } = await porthole.call("list_processes");
        const listed = processes.flatMap((run) => run.leftover_pids ?? [run.pid]);
        expect(listed).toEqual(expect.arrayContaining(markedPids(`${porthole.directory}/job`)));
        const web = await stack.runOf("web");
        expect([web.status, markedPids(service)]).toEqual(["RUNNING", [web.pid]]);
      });

      for (const { process_id, managed_by } of (await porthole.call("list_processes")).processes) {
        if (!managed_by) await porthole.call("kill_process", { process_id, force: true });
      }
      // A person may have only so many.
      for (const { token_id, label } of (await porthole.call("token_list")).tokens) {
        if (told.some(({ key }) => key === label)) await porthole.call("token_revoke", { token_id });
      }
      for (const one of told) one.viewer?.socket.terminate();
      expect(markedPids(`${porthole.directory}/job`)).toEqual([]);
    }
  },
);

/** Kills the server and the runner under a run, and returns what the journal says of it. */
async function crashUnder(porthole: Porthole, processId: string) {
  const runner = runnerPid(porthole);
  await porthole.crash();
  process.kill(runner, "SIGKILL");
  await expect.poll(() => isAlive(runner)).toBe(false);
  const journal = join(porthole.home, "runner", "journal", `${processId}.json`);
  return { journal, lines: readFileSync(journal, "utf8").trim().split("\n") };
}

test("a process that the runner had only just forked when it died is found", async () => {
  await using porthole = await startPorthole();
  const process_id = await porthole.launch("exec sleep 600");
  const { pid } = await porthole.call("get_process", { process_id });
  const { journal, lines } = await crashUnder(porthole, process_id);
  writeFileSync(journal, lines[0]);

  await porthole.start();
  expect(await porthole.call("get_process", { process_id })).toMatchObject({ pid: 0, leftover_pids: [pid] });
  await porthole.call("kill_process", { process_id });
  expect(isAlive(pid)).toBe(false);
});

test("a journal line of another version is passed over for the last one of this version", async () => {
  await using porthole = await startPorthole();
  const process_id = await porthole.launch("exec sleep 600");
  const { pid } = await porthole.call("get_process", { process_id });
  const { journal, lines } = await crashUnder(porthole, process_id);
  const entry = JSON.parse(lines.at(-1));
  appendFileSync(
    journal,
    `\n${JSON.stringify({ ...entry, version: 2, record: { ...entry.record, pid: 0 } })}`,
  );

  await porthole.start();
  expect(await porthole.call("get_process", { process_id })).toMatchObject({ pid, leftover_pids: [pid] });
});

test("a torn last write in the log, its index and the journal leaves the rest readable", async () => {
  await using porthole = await startPorthole();
  const command = "echo out; echo err >&2; exec sleep 600";
  const process_id = await porthole.launch(command, { wait_for_pattern: "err" });
  const { pid } = await porthole.call("get_process", { process_id });
  const { journal, lines } = await crashUnder(porthole, process_id);
  const directory = join(porthole.home, "output", process_id);
  const [index, log] = readdirSync(directory).map((name) => join(directory, name));
  truncateSync(log, "out\ner".length);
  appendFileSync(index, Buffer.alloc(9, 0xff));
  appendFileSync(journal, `\n${lines.at(-1).slice(0, 60)}`);

  await porthole.start();
  expect(await porthole.call("get_process", { process_id })).toMatchObject({ pid, end_reason: "lost" });
  expect(await porthole.call("read_process_output", { process_id })).toMatchObject({
    stdout: "out\n",
    stderr: "er",
  });
});

test.each([
  ["a later start", { leaderStart: "1" }],
  ["the same start after a reboot", { bootId: "an earlier boot" }],
])("a stranger that has a lost run's pid, and %s, is neither claimed nor signalled", async (_, recorded) => {
  await using porthole = await startPorthole();
  // Without the tag, and with another start in the journal, it is what a process that reused the pid would be.
  const process_id = await porthole.launch("exec env -i sh -c 'echo up; exec sleep 600'", {
    wait_for_pattern: "up",
  });
  const { pid } = await porthole.call("get_process", { process_id });
  using _stranger = { [Symbol.dispose]: () => process.kill(pid) };
  const { journal, lines } = await crashUnder(porthole, process_id);
  writeFileSync(journal, JSON.stringify({ ...JSON.parse(lines.at(-1)), ...recorded }));

  await porthole.start();
  expect(await porthole.call("list_processes")).toEqual({ processes: [] });
  expect(await porthole.call("kill_process", { process_id, force: true })).toMatchObject({ success: false });
  expect(isAlive(pid)).toBe(true);
});
