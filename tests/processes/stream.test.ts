import { readFileSync } from "node:fs";
import { join } from "node:path";
import headless from "@xterm/headless";
import { expect, test } from "vitest";
import { openStream, upgradeStatus } from "../support/stream";
import { sharedPorthole } from "../support/system";

const porthole = sharedPorthole({ config: "retention:\n  run_mb: 64\n" });
const onTerminal = (command: string, wait_for_pattern?: string) =>
  porthole.launch(command, { show_in_terminal: true, wait_for_pattern });

/** Draws what a viewer has received, as a browser would. */
async function draw(viewer) {
  const terminal = new headless.Terminal({ ...viewer.frames("hello")[0], allowProposedApi: true });
  const decoder = new TextDecoder();
  for (const frame of viewer.received) {
    if (frame.type === "resize") terminal.resize(frame.cols, frame.rows);
    if (frame.type === "snapshot") terminal.reset();
    const data = Buffer.isBuffer(frame) ? decoder.decode(frame, { stream: true }) : (frame.data ?? "");
    await new Promise((resolve) => terminal.write(data, resolve));
  }
  const { active } = terminal.buffer;
  const line = (row) => active.getLine(active.baseY + row).translateToString(true);
  return { terminal, lines: Array.from({ length: terminal.rows }, (_, row) => line(row)) };
}

test("frames come in order: hello, bytes with each switch of stream, and last exit", async () => {
  const { process_id } = await porthole.run("echo a; sleep 0.1; echo b >&2; sleep 0.1; echo c; exit 2");
  using viewer = await openStream(porthole, process_id, "&offset=0");
  expect(await viewer.closed).toBe(1000);
  expect(viewer.received.map((frame) => (Buffer.isBuffer(frame) ? frame.toString() : frame))).toEqual([
    { type: "hello", offset: 0, cols: 120, rows: 30 },
    "a\n",
    { type: "stream", name: "stderr" },
    "b\n",
    { type: "stream", name: "stdout" },
    "c\n",
    { type: "exit", status: "FAILED", exit_code: 2, end_reason: "exited" },
  ]);
});

test("a late viewer gets the screen and its modes, then live output", async () => {
  const modes = String.raw`\033[?1049h\033[?25l\033[?1000h\033[?1006h\033[2;20r`;
  const command = String.raw`stty -echo; printf '${modes}\033[HHEADER\033[3;1Htick 1'; read go; printf '\033[3;1Htick 2'; sleep 300`;
  using viewer = await openStream(porthole, await onTerminal(command, "tick 1"));
  const snapshot = await viewer.frame("snapshot");
  for (const mode of ["[?25l", "[?1006h", "[2;20r"]) expect(snapshot.data).toContain(mode);

  viewer.type("\n");
  await viewer.untilText("tick 2");
  const { terminal, lines } = await draw(viewer);
  expect(lines.slice(0, 3)).toEqual(["HEADER", "", "tick 2"]);
  expect([terminal.buffer.active.type, terminal.modes.mouseTrackingMode]).toEqual(["alternate", "vt200"]);
});

test("a viewer that joins in the middle of a character still sees it", async () => {
  const command = String.raw`stty -echo; printf 'wait\342\200'; read go; printf '\246done\n'`;
  using viewer = await openStream(porthole, await onTerminal(command, "wait"));
  await viewer.frame("snapshot");
  viewer.type("\n");
  await viewer.frame("exit");
  expect((await draw(viewer)).lines[0]).toBe("wait…done");
});

test("a character that is split across writes stays on the screen", async () => {
  const command = String.raw`stty -echo; printf 'wait\342\200'; read go; printf '\246done\n'; sleep 300`;
  const process_id = await onTerminal(command, "wait");
  await porthole.call("write_process_input", { process_id, append_newline: true });
  await porthole.call("wait_for_process", { process_id, pattern: "done" });
  const screen = await porthole.call("read_process_output", { process_id, format: "screen" });
  expect(screen.stdout).toBe("wait…done");
});

test("modes that are set in the middle of a flood reach a late viewer", async () => {
  const command = String.raw`seq 300000; printf '\033[?2004h'; seq 300000; echo over; sleep 300`;
  using viewer = await openStream(porthole, await onTerminal(command, "over"));
  await viewer.frame("snapshot");
  const { terminal, lines } = await draw(viewer);
  expect(terminal.modes.bracketedPasteMode).toBe(true);
  expect(lines.slice(-3)).toEqual(["300000", "over", ""]);
});

test("a mode is found among the colours and scroll regions of a flood", async () => {
  const flood = String.raw`yes $'\033[32mgreen\033[0m' | head -n 150000`;
  const command = String.raw`${flood}; printf '\033[1;%dr' $(seq 400); printf '\033[?2004h'; ${flood}; echo over; sleep 300`;
  using viewer = await openStream(porthole, await onTerminal(command, "over"));
  await viewer.frame("snapshot");
  expect((await draw(viewer)).terminal.modes.bracketedPasteMode).toBe(true);
});

test("a terminal query is answered while a flood goes on", async () => {
  const ask = String.raw`printf '\033[6n'; read -r -d R reply`;
  const command = `stty raw -echo; yes & seq 300000; ${ask}; kill $!`;
  const result = await porthole.run(command, { show_in_terminal: true, timeout_seconds: 20 });
  expect(result.status).toBe("COMPLETED");
});

test("a late viewer gets a terminal's lines, its modes and its cursor", async () => {
  const draws = String.raw`seq 5000; printf '\033[?2004h\033[3;7H'`;
  const asks = String.raw`printf '\033[6n'; read -r -d R reply; printf %s "$reply" > got`;
  const command = `stty -icanon -echo; ${draws}; ${asks}; echo over; sleep 300`;
  using viewer = await openStream(porthole, await onTerminal(command, "over"));
  expect(readFileSync(join(porthole.project, "got"), "utf8")).toBe("\x1b[3;7");
  expect((await viewer.frame("snapshot")).data).toContain("4900\r\n4901");
  expect((await draw(viewer)).terminal.modes.bracketedPasteMode).toBe(true);
});

test("a resize reaches the process and the other viewers, and is recorded", async () => {
  const process_id = await onTerminal("stty -echo; echo ready; read go; stty size", "ready");
  using driver = await openStream(porthole, process_id);
  using watcher = await openStream(porthole, process_id);
  await watcher.frame("snapshot");
  driver.send({ type: "resize", cols: 99, rows: 21 });
  expect(await watcher.frame("resize")).toEqual({ type: "resize", cols: 99, rows: 21 });
  driver.type("\n");
  await watcher.untilText("21 99");

  using replay = await openStream(porthole, process_id, "&offset=0");
  await replay.frame("exit");
  const order = replay.received.map((frame) => frame.type ?? frame.toString());
  expect(order).toEqual(["hello", "ready\r\n", "resize", "21 99\r\n", "exit"]);
});

test.each([0, 2])("a terminal query is answered exactly once with %i viewers", async (count) => {
  const command = String.raw`stty raw -echo; printf '\033[6n'; read -r -d R reply; echo asked; read -r -d . rest; printf %s "$reply|$rest" > got`;
  const process_id = await onTerminal(command, "asked");
  for (let index = 0; index < count; index += 1) {
    using viewer = await openStream(porthole, process_id, "&offset=0");
    await viewer.untilText("asked");
    await porthole.call("read_process_output", { process_id, format: "screen" });
  }
  await porthole.call("write_process_input", { process_id, input_data: "." });
  await porthole.call("wait_for_process", { process_id });
  expect(readFileSync(join(porthole.project, "got"), "utf8")).toBe("\x1b[1;1|");
});

test("a window bounds what is unacknowledged", async () => {
  const { process_id } = await porthole.run("head -c 10000 /dev/zero");
  using viewer = await openStream(porthole, process_id, "&offset=0&window=4000");
  for (const [acknowledged, expected] of [
    [0, 4000],
    [1500, 5500],
    [5500, 9500],
  ]) {
    viewer.send({ type: "ack", offset: acknowledged });
    await viewer.until(() => viewer.bytes.length >= expected);
    // The answer to a bad frame shows that the server has sent all that it was going to.
    const answers = viewer.frames("error").length;
    viewer.socket.send("?");
    await viewer.until(() => viewer.frames("error").length > answers);
    expect(viewer.bytes.length).toBe(expected);
  }
});

test("a stalled viewer slows nothing: with an offset it later gets every byte, and without it is skipped", async () => {
  const size = 40_000_000;
  const process_id = await onTerminal(
    String.raw`stty -echo; echo ready; read go; head -c ${size} /dev/zero | tr '\0' x`,
    "ready",
  );
  using complete = await openStream(porthole, process_id, "&offset=7");
  using current = await openStream(porthole, process_id);
  await current.frame("snapshot");
  complete.socket.pause();
  current.socket.pause();

  await porthole.call("write_process_input", { process_id, input_data: "\n" });
  expect((await porthole.call("wait_for_process", { process_id })).process.status).toBe("COMPLETED");
  complete.socket.resume();
  current.socket.resume();
  await Promise.all([complete.closed, current.closed]);

  expect(complete.bytes.equals(Buffer.alloc(size, "x"))).toBe(true);
  // Where the last gap ends depends on when the kernel's buffers filled.
  const gaps = current.frames("gap");
  expect(new Set(gaps.map(({ reason }) => reason))).toEqual(new Set(["skipped"]));
  expect(gaps.reduce((sum, { from, to }) => sum + to - from, current.bytes.length)).toBe(size);
  expect(current.frames("snapshot").map(({ offset }) => offset)).toEqual([7, ...gaps.map(({ to }) => to)]);
});

test("a viewer that has fallen far behind is skipped to the very end, and gets the screen", async () => {
  const [window, flood] = [2000, 10_000_000];
  const print = (size: number) => String.raw`read go; head -c ${size} /dev/zero | tr '\0' x`;
  const process_id = await onTerminal(`stty -echo; echo ready; ${print(window)}; ${print(flood)}`, "ready");
  using viewer = await openStream(porthole, process_id, `&window=${window}`);
  await viewer.frame("snapshot");
  await porthole.call("write_process_input", { process_id, input_data: "\n" });
  await viewer.until(() => viewer.bytes.length === window);
  await porthole.call("write_process_input", { process_id, input_data: "\n" });
  await porthole.call("wait_for_process", { process_id });
  viewer.send({ type: "ack", offset: 7 + window });
  await viewer.closed;

  expect(viewer.frames("gap")).toMatchObject([
    { from: 7 + window, to: 7 + window + flood, reason: "skipped" },
  ]);
  expect(viewer.received.at(-2).type).toBe("snapshot");
});

test("in a crowd, every viewer gets the right bytes at the right offsets, whatever its window", async () => {
  const process_id = await onTerminal("stty -echo; echo ready; read go; seq 400000", "ready");
  const queries = ["&offset=0", "&offset=3&window=30000", "&replay=100000", "&replay=100000&window=50000"];
  const viewers = await Promise.all(
    Array.from({ length: 24 }, async (_, index) => {
      const query = queries[index % queries.length];
      const viewer = await openStream(porthole, process_id, query);
      let { offset } = await viewer.frame("hello");
      await viewer.untilText("dy\r\n");
      offset += viewer.bytes.length;
      const pieces = [];
      viewer.socket.on("message", (data, isBinary) => {
        if (!isBinary) return void (offset = JSON.parse(data).to ?? offset);
        pieces.push({ offset, data });
        offset += data.length;
        viewer.send({ type: "ack", offset });
      });
      return { query, viewer, pieces, end: viewer.closed.then(() => offset) };
    }),
  );
  await porthole.call("write_process_input", { process_id, input_data: "\n" });
  const ends = await Promise.all(viewers.map(({ end }) => end));

  const recording = await porthole.download(process_id);
  expect(new Set(ends)).toEqual(new Set([recording.length]));
  for (const { query, viewer, pieces } of viewers) {
    const limits = new URLSearchParams(query);
    const isRight = ({ offset, data }) =>
      data.length <= Number(limits.get("window") ?? Infinity) &&
      data.equals(recording.subarray(offset, offset + data.length));
    expect(pieces.every(isRight)).toBe(true);
    expect(viewer.frames("gap").filter(({ from, to }) => limits.has("offset") || to <= from)).toEqual([]);
  }
});

test("Ctrl-C ends a flood while another viewer never reads", async () => {
  const process_id = await onTerminal("timeout --foreground 50 yes");
  using stalled = await openStream(porthole, process_id, "&offset=0");
  stalled.socket.pause();
  using live = await openStream(porthole, process_id, "&window=65536");
  await live.until(() => live.bytes.length > 0);
  live.type("\x03");
  const { process } = await porthole.call("wait_for_process", { process_id, max_wait_seconds: 20 });
  expect(process).toMatchObject({ end_reason: "signaled", signal: "SIGINT" });
});

test("replay sends the last whole lines of a pipe in place of a snapshot", async () => {
  const { process_id } = await porthole.run("seq 1000");
  using viewer = await openStream(porthole, process_id, "&replay=15");
  await viewer.closed;
  expect(viewer.text).toBe("998\n999\n1000\n");
  expect(viewer.frames("hello")[0].offset).toBe(3893 - 13);
});

test.each([
  ["{oops", "A text frame must be JSON"],
  ['{"type":"dance"}', "Invalid frame"],
  ['{"type":"resize","cols":0,"rows":10}', "cols"],
  ["null", "Invalid frame"],
])("the frame %s is refused, and the stream goes on", async (frame, message) => {
  using viewer = await openStream(porthole, await porthole.launch("head -1"), "&offset=0");
  viewer.socket.send(frame);
  expect(await viewer.frame("error")).toMatchObject({
    code: "invalid_input",
    message: expect.stringContaining(message),
  });
  viewer.type("fine\n");
  await viewer.frame("exit");
  expect(viewer.text).toBe("fine\n");
});

test("keys and pastes arrive in the order in which they were sent", async () => {
  const pieces = Array.from({ length: 3000 }, (_, count) =>
    count % 50 === 49 ? `a paste ${count},` : `${count},`,
  );
  const process_id = await onTerminal("stty raw -echo; printf ready; cat", "ready");
  using viewer = await openStream(porthole, process_id, "&offset=5");
  // Each burst waits for its echo, so that it starts with nothing in flight.
  for (let sent = 0; sent < pieces.length; sent += 100) {
    for (const piece of pieces.slice(sent, sent + 100)) viewer.type(piece);
    await viewer.untilText(` ${sent + 99},`);
  }
  expect(viewer.text).toBe(pieces.join(""));
  await porthole.call("kill_process", { process_id });
});

test("each key that the process cannot take is refused, the first after one that it took too", async () => {
  const process_id = await porthole.launch("read -n 1; exec <&-; echo closed; sleep 300");
  using viewer = await openStream(porthole, process_id, "&offset=0");
  viewer.send({ type: "keyboard", action: "take" });
  viewer.type("a");
  await viewer.untilText("closed");
  for (const count of [1, 2]) {
    viewer.type("b");
    await viewer.until(() => viewer.frames("error").length === count);
  }
  const refusal = { type: "error", code: "conflict", message: expect.stringContaining("stdin") };
  expect(viewer.frames("error")).toEqual([refusal, refusal]);
  await porthole.call("kill_process", { process_id });
});

test("an oversized frame closes only its own socket", async () => {
  const process_id = await porthole.launch("cat");
  using viewer = await openStream(porthole, process_id);
  viewer.socket.send(Buffer.alloc(2 * 1024 * 1024));
  expect(await viewer.closed).toBe(1009);
  expect((await porthole.call("get_process", { process_id })).status).toBe("RUNNING");
});

test("a bad address is an HTTP error", async () => {
  const { process_id } = await porthole.run("true");
  const statusOf = (query) =>
    upgradeStatus(`${porthole.url}/stream?${query}`, { authorization: `Bearer ${porthole.token}` });
  const queries = [
    "process=nope",
    "",
    ...["offset=-1", "offset=9", "window=0"].map((q) => `process=${process_id}&${q}`),
  ];
  expect(await Promise.all(queries.map(statusOf))).toEqual([404, 400, 400, 400, 400]);
});
