import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { cutAt, textOf } from "../support/properties";
import { StackFolder } from "../support/stacks";
import { openStream } from "../support/stream";
import { sharedPorthole } from "../support/system";
import { addPerson } from "../support/team";

const porthole = sharedPorthole();

describe("/stream", () => {
  const visit = fc.record({
    window: fc.option(fc.integer({ min: 100, max: 2000 })),
    /** How many bytes it takes before it drops the connection. */
    takes: fc.integer({ min: 1, max: 2000 }),
    /** Sent before each right acknowledgement, as a share of it: a stale or a partial one. */
    earlyAck: fc.double({ min: 0, max: 1, noNaN: true }),
  });

  /** Reads from `offset` until it has enough, or the run has ended. Checks the window on the way. */
  async function take(id: string, offset: number, { window, takes, earlyAck }) {
    using viewer = await openStream(porthole, id, `&offset=${offset}${window ? `&window=${window}` : ""}`);
    let acknowledged = 0;
    while (acknowledged < takes && viewer.frames("exit").length === 0) {
      const before = acknowledged;
      await viewer.until(() => viewer.bytes.length > before || viewer.frames("exit").length > 0);
      expect(viewer.bytes.length - before).toBeLessThanOrEqual(window ?? Infinity);
      acknowledged = viewer.bytes.length;
      viewer.send({ type: "ack", offset: Math.floor((offset + acknowledged) * earlyAck) });
      viewer.send({ type: "ack", offset: offset + acknowledged });
    }
    expect([viewer.received[0], viewer.frames("gap")]).toMatchObject([{ type: "hello", offset }, []]);
    return viewer.bytes.subarray(0, takes);
  }

  test("any offsets, windows, acks and reconnects give the bytes that a process printed, live and afterwards", async () => {
    const printed = fc
      .uint8Array({ minLength: 500, maxLength: 6000, size: "max" })
      .map((bytes) => Buffer.from(bytes));
    const visits = fc.array(visit, { minLength: 1, maxLength: 5 });
    const cuts = fc.array(fc.nat());
    const property = fc.asyncProperty(printed, cuts, visits, fc.nat(), async (whole, places, plan, place) => {
      const id = await porthole.launch(`head -c ${whole.length}`);
      const follow = async (from: number) => {
        let seen = Buffer.alloc(0);
        for (const next of [...plan, { ...plan[0], takes: Infinity }])
          seen = Buffer.concat([seen, await take(id, from + seen.length, next)]);
        expect(seen.equals(whole.subarray(from))).toBe(true);
      };
      using typist = await openStream(porthole, id);
      const live = follow(0);
      for (const piece of cutAt(whole, places)) await new Promise((sent) => typist.socket.send(piece, sent));
      await live;
      await follow(place % (whole.length + 1));
    });
    await fc.assert(property, { numRuns: 12 });
  });

  test("a text frame that is not understood gets an error, is never typed, and leaves the stream working", async () => {
    const id = await porthole.launch("cat");
    using viewer = await openStream(porthole, id, "&offset=0");
    const notNumber = fc.constantFrom(-1, 2.5, 1e300, "3", null, [], undefined);
    const malformed = fc.oneof(
      fc.string({ unit: "grapheme" }),
      fc.json(),
      fc.nat(20).map((length) => '{"type":"ack","offset":1}'.slice(0, length)),
      fc.constant("[".repeat(100_000) + "]".repeat(100_000)),
      notNumber.map((offset) => JSON.stringify({ type: "ack", offset })),
      fc
        .oneof(notNumber, fc.constantFrom(1, 1001))
        .map((cols) => JSON.stringify({ type: "resize", cols, rows: 9 })),
      fc.jsonValue().map((action) => JSON.stringify({ type: "keyboard", action })),
    );
    const property = fc.asyncProperty(malformed, async (frame) => {
      const [errors, echoed] = [viewer.frames("error").length, viewer.text];
      viewer.socket.send(frame);
      viewer.type(".");
      await viewer.until(() => viewer.frames("error").length > errors && viewer.text !== echoed);
      expect(viewer.frames("error").slice(errors)).toMatchObject([{ code: "invalid_input" }]);
      expect(viewer.text).toBe(`${echoed}.`);
    });
    await fc.assert(property, { numRuns: 80 });
  });

  test("a frame that breaks WebSocket's rules closes its own socket with the code for it, and types nothing", async () => {
    const id = await porthole.launch("cat");
    using bystander = await openStream(porthole, id, "&offset=0");
    const [FINAL, MASKED, MASK] = [0x80, 0x80, [0, 0, 0, 0]];
    const frame = (first: number, payload: number[]) => [first, MASKED | payload.length, ...MASK, ...payload];
    const broken = fc.array(fc.nat(255), { maxLength: 100 }).chain((payload) =>
      fc.oneof(
        // Reserved opcodes, reserved bits, a continuation of nothing, and a ping in parts.
        fc
          .constantFrom(0x83, 0x87, 0x8b, 0xc2, 0x92, 0x80, 0x09)
          .map((first) => [frame(first, payload), 1002]),
        fc.constant([[FINAL | 2, payload.length, ...payload], 1002]),
        fc.constant([frame(FINAL | 1, [...payload, 0xff]), 1007]),
        fc
          .integer({ min: 1, max: 255 })
          .map((size) => [[FINAL | 2, MASKED | 127, 0, 0, 0, 0, size, 0, 0, 0], 1009]),
      ),
    );
    const property = fc.asyncProperty(broken, async ([bytes, code]) => {
      // Compression would give one of the reserved bits a meaning.
      using sender = await openStream(porthole, id, "", porthole.token, { perMessageDeflate: false });
      const { _socket: connection } = sender.socket;
      connection.write(Buffer.from(bytes));
      expect(await sender.closed).toBe(code);

      const echoed = bystander.text;
      bystander.type(".");
      await bystander.until(() => bystander.text !== echoed);
      expect(bystander.text).toBe(`${echoed}.`);
    });
    await fc.assert(property, { numRuns: 30 });
  });
});

test("whatever a stack's directory is made from, a viewer never sees a variable's value", async () => {
  const viewer = await addPerson(porthole, "viewer", "viewer");
  const compose = (directory: string, more = "") => ({
    "process-compose.yaml": `vars: {V: "\${SECRET}"}\nprocesses: {a: {command: pwd, working_dir: "${directory}"${more}}}`,
  });
  const forms = [
    [compose("${SECRET}"), "${SECRET}"],
    [compose("./${NONE:-${SECRET}}"), "/${NONE:-${SECRET}}"],
    [compose("{{.V}}"), "{{.V}}"],
    [compose("${SECRET}", ", env_file: bad.env"), undefined],
    [
      {
        "tasks.json": JSON.stringify({
          tasks: [
            {
              label: "a",
              command: "pwd",
              runOptions: { runOn: "folderOpen" },
              options: { cwd: "${cwd}/${env:SECRET}" },
            },
          ],
        }),
      },
      "/${env:SECRET}",
    ],
  ];
  const secrets = textOf(["a", " ", "$&", "é"], 3).map((text) => `hunter2${text}x`);
  const property = fc.asyncProperty(secrets, fc.boolean(), async (SECRET, exists) => {
    for (const [files, shown] of forms) {
      await using stack = new StackFolder(porthole, files);
      if (exists) stack.write(`${SECRET}/bad.env`, "not an assignment");
      await stack.up({ environment: { SECRET } });
      const runs = exists && shown;
      const { a } = await stack.until({ a: runs ? "completed" : "failed" });
      const listed = (query?: string) => viewer.call("list_processes", { include_terminated: true, query });
      expect(JSON.stringify([await viewer.call("stack_list"), await listed()])).not.toContain("hunter2");
      expect((await listed("hunter2")).processes).toEqual([]);
      if (!runs) continue;
      const run = await viewer.call("get_process", { process_id: a.process_id });
      expect(run.working_directory).toContain(shown);
      expect((await stack.outputOf("a")).trimEnd()).toBe(join(stack.directory, SECRET));
    }
  });
  const examples = [true, false].map((exists) => ["hunter2", exists]);
  await fc.assert(property, { numRuns: 3, examples, endOnFailure: true });
});
