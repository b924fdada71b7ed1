import { once } from "node:events";
import { afterAll, beforeAll, expect, test } from "vitest";
import { WebSocket } from "ws";
import { type Porthole, startPorthole } from "../support/porthole";
import { eventually, type StackFolder, untilFile, upStack } from "../support/stacks";
import { bearer } from "../support/team";

let porthole: Porthole;
beforeAll(async () => void (porthole = await startPorthole()));
afterAll(() => porthole[Symbol.asyncDispose]());

const compose = (processes: object) => JSON.stringify({ processes });

async function openLog(stack: StackFolder, { query = "", asks = true } = {}) {
  const url = `${porthole.url.replace("http", "ws")}/stack-log?stack=${stack.id}${query}`;
  const socket = new WebSocket(url, { headers: bearer(porthole.token) });
  const frames: Record<string, string | number>[][] = [];
  const ask = () => socket.send(JSON.stringify({ type: "next" }));
  socket.on("message", (data: Buffer) => {
    frames.push(JSON.parse(data.toString()).entries);
    if (asks) ask();
  });
  await once(socket, "message");
  const entries = () => [...new Map(frames.flat().map((entry) => [entry.key, entry])).values()];
  const told = () => entries().map(({ service, type, text }) => `${service}: ${text ?? `(${type})`}`);
  return { frames, entries, told, ask, [Symbol.dispose]: () => socket.close() };
}

test("lines that services print within one second are in the order of printing", async () => {
  const turns = (mine: number[]) =>
    mine.map((turn) => `${untilFile(`t${turn}`)}; echo ${turn}; sleep 0.03; touch t${turn + 1}`).join("; ");
  const file = compose({ odd: { command: turns([1, 3, 5]) }, even: { command: turns([2, 4, 6]) } });
  await using stack = await upStack(porthole, { "process-compose.yaml": file, t1: "" });
  await stack.until({ odd: "completed", even: "completed" });

  using log = await openLog(stack);
  expect(log.entries().flatMap(({ text }) => text ?? [])).toEqual(["1", "2", "3", "4", "5", "6"]);
});

test("it gives text, finishes a line in place, and follows restarts", async () => {
  const command = String.raw`printf '\033[31mred\033[0m\r\n10%%\r99%%\nhalf \342\202'; ${untilFile("go")}; echo oops >&2; sleep 0.05; printf '\254\n%05000d\n' 0; exit 3`;
  await using stack = await upStack(
    porthole,
    compose({ app: { command }, other: { command: "echo other" } }),
  );
  using log = await openLog(stack, { query: "&hide=other" });
  await eventually(() =>
    expect(log.told()).toEqual(["app: (started)", "app: red", "app: 99%", "app: half "]),
  );

  stack.write("go", "");
  await eventually(() => expect(log.entries().at(-1)).toMatchObject({ type: "ended", exit_code: 3 }));
  expect(log.entries().slice(3, -1)).toMatchObject([
    { text: "half €", stream: "stdout" },
    { text: "oops", stream: "stderr" },
    { text: "0".repeat(4096), cut: 904 },
  ]);

  const firstRun = log.told();
  await stack.control("app", "start");
  await eventually(() => expect(log.told()).toEqual([...firstRun, ...firstRun]));
});

test("a flood is skipped to the byte, spares a quiet service, and waits for a slow viewer", async () => {
  const file = compose({
    loud: { command: `${untilFile("go")}; seq 1000000` },
    quiet: { command: `${untilFile("go")}; seq 100` },
  });
  await using stack = await upStack(porthole, file, { wait: true });
  using log = await openLog(stack, { asks: false });
  stack.write("go", "");
  const { loud } = await stack.until({ loud: "completed", quiet: "completed" });
  expect(log.frames).toHaveLength(1);

  log.ask();
  await eventually(() => expect(log.frames).toHaveLength(2));
  const linesOf = (name: string) =>
    log.entries().filter(({ service, type }) => service === name && type === "line");
  expect([linesOf("quiet").length, linesOf("loud").length]).toEqual([100, 1900]);
  const [skipped, ...others] = log.entries().filter(({ type }) => type === "skipped");
  expect([skipped.service, skipped.offset, others]).toEqual(["loud", 0, []]);
  const shown = linesOf("loud").map(({ text }) => `${text}\n`);
  expect((await porthole.download(loud.process_id)).subarray(Number(skipped.bytes)).toString()).toBe(
    shown.join(""),
  );
});

test("it says when it leaves runs out", async () => {
  await using stack = await upStack(porthole, compose({ app: { command: "exit 1" } }), { wait: true });
  for (let again = 0; again < 5; again += 1) await stack.control("app", "start", { wait: true });
  using log = await openLog(stack, { query: "&only=app" });
  const run = ["started", "ended"];
  expect(log.entries().map(({ type }) => type)).toEqual([
    "earlier_runs",
    ...run,
    ...run,
    ...run,
    ...run,
    ...run,
  ]);
});
