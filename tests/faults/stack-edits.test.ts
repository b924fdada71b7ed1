import fc from "fast-check";
import { expect, test } from "vitest";
import { startPorthole } from "../support/porthole";
import { eventually, StackFolder } from "../support/stacks";

const NAMES = ["s0", "s1", "s2", "s3", "s4"];
const anyName = fc.constantFrom(...NAMES);
const anyService = fc.record({
  kind: fc.constantFrom("server", "server", "server", "job", "job", "broken"),
  version: fc.nat(9),
  disabled: fc.constantFrom(false, false, false, false, true),
  needs: fc.uniqueArray(anyName, { maxLength: 2 }),
});
const anyChange = fc.tuple(anyName, fc.option(anyService, { nil: undefined }));
const anyStep = fc.record({
  changes: fc.array(anyChange, { maxLength: 2 }),
  order: fc.constantFrom("apply", "apply", "apply", "restart", "restart one", "stop one", "up", "crash"),
  target: anyName,
});
const anyHistory = fc.record({
  first: fc.array(anyService, { minLength: 3, maxLength: 4 }),
  steps: fc.array(anyStep, { minLength: 8, maxLength: 8 }),
});

/** Each run notes its start, and whether an earlier run of it is alive. A service needs only those before it. */
function render(file: Map<string, object>) {
  const processes = [...file].map(([name, { kind, version, disabled, needs }]) => {
    const command = [
      `test -e ${name} && kill -0 $(cat ${name}) 2>/dev/null && echo ${name} >> doubled`,
      `echo $$$$ > ${name}; echo ${name} ${kind} ${version} >> starts`,
      { server: "echo ready; exec sleep 300", job: "true", broken: "false" }[kind],
    ].join("; ");
    const conditions = needs
      .filter((needed) => needed < name && file.has(needed))
      .map((needed) => [
        needed,
        {
          condition:
            file.get(needed).kind === "server" ? "process_log_ready" : "process_completed_successfully",
        },
      ]);
    const ready_log_line = kind === "server" ? "ready" : undefined;
    return [name, { command, disabled, ready_log_line, depends_on: Object.fromEntries(conditions) }];
  });
  return JSON.stringify({ processes: Object.fromEntries(processes) });
}

const lineOf = ({ command }) => /echo (s\d \w+ \d) >> starts/.exec(command)?.[1];

function expectOrderKept({ order, target }, { file, before, promised, after, pending, started }) {
  const starting = Object.keys(promised).filter((name) => /start/.test(promised[name]));
  if (order === "apply") {
    const unskipped = starting.filter((name) => after[name].state !== "skipped");
    expect(started).toEqual(unskipped.toSorted());
    for (const name of Object.keys(before).filter((one) => !promised[one]))
      expect(after[name]).toEqual(before[name]);
  }
  if (order === "apply" || order === "restart") {
    expect(pending).toEqual({});
    expect(new Set(Object.keys(after))).toEqual(new Set(file.keys()));
    for (const [name, { kind, version }] of file)
      if (after[name].state === "ready") expect(lineOf(after[name])).toBe(`${name} ${kind} ${version}`);
  }
  if (order === "restart" && Object.values(before).some(({ state }) => state === "ready")) {
    const wereLeftOut = (name) => /stopped|disabled/.test(before[name]?.state) && !starting.includes(name);
    expect(started.filter(wereLeftOut)).toEqual([]);
    expect(started.filter((name) => file.get(name).disabled && before[name].state !== "ready")).toEqual([]);
  }
  if (order === "restart one") {
    // Only what was skipped, and what they need, may start with it. The rest of the edit is still to come.
    const mayLead = (name) => name === target || before[name]?.state === "skipped";
    const last = NAMES.findLast(mayLead);
    expect(started.filter((name) => !mayLead(name) && (name > last || !promised[name]))).toEqual([]);
    const isOwn = (name) =>
      !before[name] ||
      !file.has(name) ||
      lineOf(before[name]) !== `${name} ${file.get(name).kind} ${file.get(name).version}`;
    const untouched = Object.keys(promised).filter((name) => name > last && isOwn(name));
    expect(Object.keys(pending)).toEqual(expect.arrayContaining(untouched));
  }
  if (order === "stop one" || order === "crash") expect(started).toEqual([]);
  if (order === "crash") expect(pending).toEqual(promised);
}

async function expectHistoryHolds(porthole, { first, steps }, crash) {
  const file = new Map(first.map((service, place) => [NAMES[place], service]));
  await using stack = new StackFolder(porthole, render(file));
  const ran = new Set();
  /** Resolves with the services at rest, and the names of those that have started since the last call. */
  const settle = async () => {
    const after = await eventually(async () => {
      const services = await stack.services();
      expect(Object.values(services).filter(({ state }) => state.endsWith("ing"))).toEqual([]);
      return services;
    });
    const lines = stack.lines("starts");
    stack.write("starts", "");
    for (const line of lines) ran.add(line);
    return { after, started: lines.map((line) => line.split(" ")[0]).toSorted() };
  };
  await stack.up();
  await settle();

  for (const step of steps) {
    for (const [name, service] of step.changes) {
      if (service) file.set(name, service);
      else if (file.size > 1) file.delete(name);
    }
    stack.write("process-compose.yaml", render(file));
    const [before, promised] = [await stack.services(), await stack.changes()];
    await {
      apply: () => stack.apply(),
      up: () => stack.up(),
      restart: () => stack.control(undefined, "restart"),
      "restart one": () => file.has(step.target) && stack.control(step.target, "restart"),
      "stop one": () => before[step.target] && stack.control(step.target, "stop"),
      crash,
    }[step.order]();
    const { after, started } = await settle();

    expectOrderKept(step, { file, before, promised, after, started, pending: await stack.changes() });
    expect(stack.lines("doubled")).toEqual([]);
    const shownAsRun = Object.values(after).filter(({ state }) => /ready|completed|failed/.test(state));
    expect(shownAsRun.map(lineOf).filter((line) => !ran.has(line))).toEqual([]);
  }
}

test(
  "no random series of edits and orders starts what it has not promised, or loses an edit",
  { timeout: 300_000 },
  async () => {
    await using porthole = await startPorthole();
    const crash = () => porthole.crash().then(() => porthole.start());
    const numRuns = process.env.PORTHOLE_FAULTS === "long" ? 60 : 10;
    for (const history of fc.sample(anyHistory, { seed: 20_261_231, numRuns }))
      await expectHistoryHolds(porthole, history, crash);
  },
);
