import { readdirSync, readFileSync } from "node:fs";
import { Agent } from "node:http";
import { setTimeout } from "node:timers/promises";
import { startJava, startXvfb } from "../../../tests/support/java";
import { Porthole } from "../../../tests/support/porthole";
import { startJedit } from "../../../tests/support/swing";
import { interleave, median, summarise } from "../statistics";
import { timeCall } from "../timed-call";
import { type Bench, type Finding, target, type Workload } from "../workload";

const CALLS_A_RUN = 5;
const WARM_UP_CALLS = 10;
const IDLE_MS = 30_000;
const FIND_BUTTON = "//div[@class='JButton' and @name='find']";

async function find(porthole: Porthole, page_id: string, xpath: string) {
  const found = await porthole.call("ui_find_by_xpath", { page_id, xpath });
  const { total, matches } = found as { total: number; matches: { id: string }[] };
  return { total, component_id: matches.at(-1)?.id };
}

export const swing: Workload = {
  name: "swing",
  title: "An attached JVM: jEdit under Xvfb, and a window with 10,000 components",
  async measure(bench) {
    const porthole = await bench.own(new Porthole()).start();
    const { display } = bench.own(await startXvfb());
    const jedit = bench.own(await startJedit(bench.scratch, display));
    const { page_id, finding } = await timeAttaching(bench, porthole, jedit.pid);
    const findings = [
      finding,
      ...(await timeReading(bench, porthole, page_id)),
      await weighIdling(jedit.pid),
    ];
    await jedit.end();
    return [...findings, await timeHolding(bench, porthole, display)];
  },
};

/** The first attach of an install also compiles the agent. */
async function timeAttaching({ runs }: Bench, porthole: Porthole, pid: number) {
  const samples: number[] = [];
  let ide_id = "";
  for (let round = 0; round <= runs; round += 1) {
    if (ide_id) await porthole.call("ide_detach", { ide_id });
    const start = performance.now();
    ({ ide_id } = await porthole.call("ide_attach", { pid }));
    samples.push(performance.now() - start);
  }
  const first = samples.shift() ?? 0;
  const value = `${summarise(samples, "ms", 0)}; the first, which compiles the agent, ${first.toFixed(0)} ms`;
  return {
    page_id: ide_id,
    finding: { label: "ide_attach", value, target: target("under 1 s", median(samples) < 1000) },
  };
}

async function timeReading({ runs }: Bench, porthole: Porthole, page_id: string): Promise<Finding[]> {
  const { component_id } = await find(porthole, page_id, FIND_BUTTON);
  const { total } = await find(porthole, page_id, "//div");
  const calls = [
    { tool: "ui_get_tree", input: {}, maxMs: 50 },
    { tool: "ui_find_by_name", input: { query: "Find" }, maxMs: 50 },
    { tool: "ui_find_by_xpath", input: { xpath: FIND_BUTTON }, maxMs: 50 },
    { tool: "ui_get_properties", input: { component_id }, maxMs: 50 },
    { tool: "screenshot_capture", input: {} },
  ];
  const connection = new Agent({ keepAlive: true });
  const time = ({ tool, input }: (typeof calls)[number]) =>
    timeCall(porthole.url, connection, {
      path: `/api/tools/${tool}`,
      token: porthole.token,
      input: { page_id, ...input },
    });
  await interleave(calls, WARM_UP_CALLS, time);
  const results = await interleave(calls, runs * CALLS_A_RUN, time);
  connection.destroy();
  return [
    { label: "jEdit's window", value: `${total} components` },
    ...results.map(({ contender: { tool, maxMs }, samples }) => ({
      label: tool,
      value: summarise(samples, "ms", 0),
      target: maxMs === undefined ? undefined : target(`under ${maxMs} ms`, median(samples) < maxMs),
    })),
  ];
}

async function weighIdling(pid: number): Promise<Finding> {
  const agentNanos = (): number[] =>
    readdirSync(`/proc/${pid}/task`)
      .map((thread) => `/proc/${pid}/task/${thread}`)
      .filter((thread) => readFileSync(`${thread}/comm`, "utf8").startsWith("porthole-"))
      .map((thread) => Number.parseInt(readFileSync(`${thread}/schedstat`, "utf8")));
  // The thread of the last call must have ended.
  await setTimeout(1000);
  const before = agentNanos();
  await setTimeout(IDLE_MS);
  const after = agentNanos();
  if (before.length === 0 || after.length !== before.length)
    throw new Error("The agent's threads were not steady.");
  const percent = after.reduce((sum, nanos, index) => sum + nanos - (before[index] ?? 0), 0) / IDLE_MS / 1e4;
  const value = `${percent.toFixed(2)}% of a core, in ${after.length} threads`;
  return { label: "An idle agent", value, target: target("under 1%", percent < 1) };
}

async function timeHolding(bench: Bench, porthole: Porthole, display: string): Promise<Finding> {
  const crowd = bench.own(await startJava("Crowd", { display }));
  const longestEvent = async (): Promise<number> => {
    await crowd.tell("", " ms\n");
    return Number(/([\d.E-]+) ms\n$/.exec(crowd.printed)?.[1]);
  };
  const { page_id } = (await porthole.call("ide_attach", { pid: crowd.pid })) as { page_id: string };
  // Its own first painting is not ours.
  await setTimeout(3000);
  await longestEvent();
  const samples: number[] = [];
  for (let round = 0; round < bench.runs; round += 1) {
    const { total, component_id } = await find(porthole, page_id, "//div");
    if (total < 10_000) throw new Error(`Only ${total} components were found.`);
    await porthole.call("ui_get_tree", { page_id, include_properties: true });
    await porthole.call("ui_get_properties", { page_id, component_id });
    await porthole.call("ui_find_by_coordinates", { page_id, x: 600, y: 400 });
    await porthole.call("screenshot_capture", { page_id });
    samples.push(await longestEvent());
  }
  const longest = Math.max(...samples);
  const value = `${longest.toFixed(0)} ms, from the first call on; a round's longest is ${summarise(samples, "ms", 0)}`;
  return {
    label: "The longest hold of the UI thread, with 10,000 components",
    value,
    target: target("under 50 ms", longest < 50),
  };
}
