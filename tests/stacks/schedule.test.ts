import { describe, expect, test } from "vitest";
import { goDurationMs } from "../../server/plugins/stacks/formats/process-compose/go-duration";
import { correctedTime, nextTime } from "../../server/plugins/stacks/triggers/timetable";
import { eventually, StackFolder, untilFile, upStack } from "../support/stacks";
import { isAlive, sharedPorthole } from "../support/system";

const porthole = sharedPorthole();
const up = (processes: object, input = {}) => upStack(porthole, JSON.stringify({ processes }), input);

/** Resolves once two more of a service's times have passed. */
async function twoMoreTimes(stack: StackFolder, name: string) {
  for (const _ of [1, 2]) {
    const { next_run_time: before } = (await stack.services())[name];
    await eventually(async () =>
      expect((await stack.services())[name].next_run_time).toBeGreaterThan(before),
    );
  }
}

describe.concurrent("a schedule", () => {
  test("holds nothing up while it waits, runs when started by name, and ends with the stack", async () => {
    await using stack = await up({
      yearly: { command: "echo >> yearly", schedule: { cron: "0 0 1 7 *", timezone: "Asia/Tokyo" } },
      eager: { command: "echo >> eager", schedule: { interval: "1h", run_on_start: true } },
      after: {
        command: "cat eager > seen",
        depends_on: {
          yearly: { condition: "process_completed" },
          eager: { condition: "process_completed_successfully" },
        },
      },
    });
    await stack.until({ after: "completed" });
    // With the longest wait, so that the test would run out of time if this waited for a schedule.
    await stack.up({ wait: true, max_wait_seconds: 3600 });
    const { yearly, eager } = await stack.services();
    expect(yearly).toMatchObject({ state: "waiting", standby: true });
    expect(new Date(yearly.next_run_time).toISOString()).toMatch(/-06-30T15:00:00.000Z$/);
    expect(eager).toMatchObject({ state: "completed", standby: true });
    expect(["yearly", "eager", "seen"].map((name) => stack.lines(name).length)).toEqual([0, 1, 1]);
    expect(await porthole.cli(["up"], { cwd: stack.directory })).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/yearly +waiting +It runs on a schedule. Next run: /),
    });

    await stack.control("yearly", "start");
    await stack.until({ yearly: { state: "completed", next_run_time: yearly.next_run_time } });
    await stack.down();
    const stopped = await stack.until({ yearly: "stopped", eager: "stopped" });
    expect([stopped.yearly.next_run_time, stopped.eager.standby]).toEqual([undefined, undefined]);
  });

  test("goes on after a failure, until its latest run is killed", async () => {
    await using stack = await up({
      job: { command: "echo >> ran; exit 1", schedule: { interval: "200ms" } },
    });
    await eventually(() => expect(stack.lines("ran").length).toBeGreaterThan(2));
    await eventually(async () => {
      await porthole.call("kill_process", { process_id: (await stack.services()).job.process_id });
      expect((await stack.services()).job.state).toBe("stopped");
    });
    expect((await stack.services()).job.next_run_time).toBeUndefined();
  });

  test("skips its times while max_concurrent runs are going, and a stop ends them all", async () => {
    const held = (name: string, max_concurrent?: number) => ({
      command: `echo $$$$ >> ${name}; ${untilFile(`${name}.release`)}`,
      schedule: { interval: "100ms", max_concurrent },
    });
    await using stack = await up({ one: held("one"), three: held("three", 3) });
    await eventually(() => expect(stack.lines("three")).toHaveLength(3));
    await twoMoreTimes(stack, "three");
    expect([stack.lines("one").length, stack.lines("three").length]).toEqual([1, 3]);
    stack.write("one.release", "");
    await eventually(() => expect(stack.lines("one").length).toBeGreaterThan(1));

    const pids = stack.lines("three").map(Number);
    expect(pids.filter(isAlive)).toHaveLength(3);
    await stack.down();
    expect(pids.filter(isAlive)).toEqual([]);
  });

  test("or a watch that cannot be read disables its process alone, with the reason", async () => {
    const cases = [
      [{ schedule: { cron: "61 * * * *" } }, "has a wrong minute"],
      [{ schedule: { cron: "every day" } }, "cannot be read"],
      [{ schedule: { cron: "2030-01-01T00:00:00" } }, "cannot be read"],
      [{ schedule: { cron: "0 0 30 2 *" } }, "never comes"],
      [{ schedule: { cron: "@daily", timezone: "Mars/Olympus" } }, "time zone is not known"],
      [{ schedule: { interval: "30" } }, "a time such as"],
      [{ schedule: { interval: "0s" } }, "shorter than"],
      [{ schedule: { run_on_start: true } }, "needs cron or interval"],
      [{ schedule: "0 * * * *" }, "schedule has a bad value"],
      [{ watch: { paths: [{ path: ".", exclude: ["[a"] }] } }, "every bracket closed"],
      [{ watch: { paths: [{ path: "{{.DIR}}" }] } }, "has a template"],
    ] as const;
    const good = ["@every 90m", "CRON_TZ=UTC 5/15 * ? * MON-FRI", "@midnight"];
    await using stack = await up({
      ...Object.fromEntries(cases.map(([keys], n) => [`bad${n}`, { command: "echo >> ran", ...keys }])),
      ...Object.fromEntries(good.map((cron, n) => [`good${n}`, { command: "true", schedule: { cron } }])),
    });
    expect(Object.values(await stack.services())).toMatchObject([
      ...cases.map(([, words]) => ({ state: "disabled", reason: expect.stringContaining(words) })),
      ...good.map(() => ({ state: "waiting", next_run_time: expect.any(Number) })),
    ]);
  });
});

test.each([
  ["1h30m", 5_400_000],
  ["1.5s", 1500],
  ["300ms", 300],
  [".5m", 30_000],
  ["1d", undefined],
  ["5 s", undefined],
  ["9999999999h", undefined],
])("Go reads %s as %s ms", (text, expected) => {
  expect(goDurationMs(text)).toBe(expected);
});

test("an hour that the clocks repeat runs a daily job once, and a late interval keeps in step", () => {
  const daily = { cron: "30 2 * * *", timeZone: "Europe/Paris" };
  const first = nextTime(daily, Date.parse("2030-10-26T12:00Z"));
  expect([first, nextTime(daily, first)]).toEqual(["2030-10-27T00:30Z", "2030-10-28T01:30Z"].map(Date.parse));
  expect(nextTime({ intervalSeconds: 10 }, 135_000, 100_000)).toBe(140_000);
});

test("a clock that is set back repeats no time, unless it had been far ahead", () => {
  const at = (time: string) => Date.parse(`2030-${time}Z`);
  const daily = { cron: "30 2 * * *", timeZone: "UTC" };
  expect(correctedTime(daily, at("05-01T02:29"), at("05-02T02:30"))).toBe(at("05-02T02:30"));
  expect(correctedTime(daily, at("05-01T02:29"), at("11-02T02:30"))).toBe(at("05-01T02:30"));
  expect(correctedTime({ intervalSeconds: 60 }, at("05-01T02:00"), at("05-01T03:00"))).toBe(
    at("05-01T02:01"),
  );
  expect(correctedTime({ intervalSeconds: 60 }, at("05-01T02:00:30"), at("05-01T02:01"))).toBe(
    at("05-01T02:01"),
  );
});
