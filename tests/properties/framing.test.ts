import { once } from "node:events";
import { mkdirSync } from "node:fs";
import { createServer } from "node:net";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { setImmediate } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { QueryFilter } from "../../server/client/query-filter";
import { boxReply, decode, encode } from "../../server/plugins/fleet/protocol";
import { LineSplitter } from "../../server/plugins/stacks/log/lines";
import { RunnerClient } from "../../server/runner/client";
import { PROTOCOL_VERSION, runnerDirectory, SOCKET_NAME } from "../../server/runner/protocol";
import { cutAt, ODD_CHARACTERS, scratchFiles, textOf } from "../support/properties";

const write = scratchFiles();
const cuts = fc.array(fc.nat(), { maxLength: 20, size: "max" });
const text = textOf(["a", "\n", "\r", '"', "\\", "\0", ...ODD_CHARACTERS]);

test("the runner's notices arrive whole and in order however they are cut, and a torn last one is dropped", async () => {
  const home = dirname(write("config.yaml", ""));
  mkdirSync(runnerDirectory(home));
  const runner = createServer().listen(join(runnerDirectory(home), SOCKET_NAME));
  await once(runner, "listening");

  const property = fc.asyncProperty(fc.array(text), cuts, fc.nat(10), async (ids, places, tornLength) => {
    const sent = ids.map((id, end) => ({ type: "output", id, end }));
    const received = [];
    const listener = { onHello() {}, onNotice: (notice) => received.push(notice) };
    const opening = RunnerClient.open(home, "never started", listener);
    const [socket] = await once(runner, "connection");
    const [request] = await once(createInterface({ input: socket }), "line");

    const hello = { type: "reply", id: JSON.parse(request).id, result: { protocol: PROTOCOL_VERSION } };
    const lines = [hello, ...sent].map((message) => `${JSON.stringify(message)}\n`).join("");
    for (const piece of cutAt(Buffer.from(lines + lines.slice(0, tornLength)), places)) {
      socket.write(piece);
      await setImmediate();
    }
    socket.end();
    const { client } = await opening;
    await client.closed;
    expect(received).toEqual(sent);
  });
  await fc.assert(property).finally(() => runner.close());
});

test("a runner from a newer release is refused", async () => {
  const home = dirname(write("config.yaml", ""));
  mkdirSync(runnerDirectory(home), { recursive: true });
  const result = { protocol: PROTOCOL_VERSION + 1 };
  await using runner = createServer((socket) =>
    createInterface({ input: socket }).once("line", (request) =>
      socket.write(`${JSON.stringify({ type: "reply", id: JSON.parse(request).id, result })}\n`),
    ),
  ).listen(join(runnerDirectory(home), SOCKET_NAME));
  await once(runner, "listening");
  await expect(RunnerClient.open(home, "never started")).rejects.toThrow("from a newer release");
});

test("a fleet message gives back its head and any bytes, and one that is cut short in its head is no message", () => {
  const property = fc.property(text, fc.uint8Array(), fc.nat(), (problem, bytes, place) => {
    const head = boxReply.parse({ problem });
    const message = encode(head, bytes);
    expect(decode(boxReply, message)).toEqual({ head, bytes: Buffer.from(bytes) });
    expect(decode(boxReply, message.subarray(0, place % (message.length - bytes.length)))).toBeUndefined();
  });
  fc.assert(property);
});

test("the CLI drops each terminal query and nothing else, however the output is cut", () => {
  const queries = [
    "[6n",
    "[c",
    "[>0c",
    "[?2026$p",
    "[>q",
    "[?u",
    "[18t",
    "P+q544e\x1b\\",
    "]11;?\x07",
    "]4;1;?\x1b\\",
  ];
  const others = ["[31m", "[?25l", "[2 q", "[u", "[22;0t", "]0;why?\x07", "]8;;http://a/?\x1b\\", "(B", "7"];
  const piece = fc.oneof(
    fc.constantFrom(...queries).map((query) => [`\x1b${query}`, ""]),
    fc.constantFrom(...others).map((other) => [`\x1b${other}`, `\x1b${other}`]),
    text.map((plain) => [plain, plain]),
  );
  const property = fc.property(fc.array(piece), cuts, (pieces, places) => {
    const [printed, kept] = [0, 1].map((side) => pieces.map((one) => one[side]).join(""));
    const filter = new QueryFilter();
    const passed = cutAt(Buffer.from(printed), places).map((bytes) => filter.pass(bytes));
    expect(Buffer.concat(passed).toString()).toBe(kept);
  });
  fc.assert(property);
});

test("the merged log finds the same lines at the same offsets however the output is cut", () => {
  const property = fc.property(fc.array(text), cuts, (parts, places) => {
    const whole = Buffer.from(`${parts.join("")}\n`);
    const splitter = new LineSplitter();
    const lines = cutAt(whole, places).flatMap((bytes) =>
      splitter.split([{ offset: bytes.byteOffset - whole.byteOffset, time: 0, stream: "stdout", bytes }]),
    );
    const found = [...new Set(lines)];
    expect(found.map(({ bytes }) => bytes.toString())).toEqual(parts.join("").split("\n"));
    for (const { offset, bytes } of found)
      expect(whole.subarray(offset, offset + bytes.length)).toEqual(bytes);
  });
  fc.assert(property);
});
