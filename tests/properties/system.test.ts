import { spawn } from "node:child_process";
import { once } from "node:events";
import { symlinkSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { dirname, join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { HAS_PROC, procTable, psTable } from "../../server/system/process-table";
import { ProcSockets } from "../../server/system/sockets";
import { findProgram } from "../support/programs";
import { scratchFiles, textOf } from "../support/properties";

const folder = dirname(scratchFiles()("empty", ""));

test.runIf(HAS_PROC)("no name of a process misleads the reading of /proc or of ps", async () => {
  // The kernel keeps 15 bytes of a name.
  const names = textOf(["a", " ", ")", "(", ") Z", " 1", "\n", "é"], 4).map((text) => `x${text}x`);
  const property = fc.asyncProperty(names, textOf(["a", "=", "1"]), async (name, TAG) => {
    const program = join(folder, name);
    symlinkSync(findProgram("cat"), program);
    const child = spawn(program, ["-"], { detached: true, env: { NOT_TAG: "no", TAG, TAG_2: "no" } });
    try {
      child.stdin.write("started");
      await once(child.stdout, "data");
      const { pid } = child;
      for (const table of [procTable, psTable]) {
        expect(table.find(pid)).toMatchObject({ pid, parent: process.pid, session: pid });
        expect(table.variableOf([pid], "TAG")).toEqual(new Map([[pid, TAG]]));
      }
      expect([procTable.find(pid).name, procTable.argumentsOf(pid)]).toEqual([name, [program, "-"]]);
    } finally {
      child.stdin.end();
      await once(child, "exit");
      rmSync(program);
    }
  });
  await fc.assert(property, { numRuns: 12 });
});

test.runIf(HAS_PROC)("/proc gives the address, port and holder of any listening socket", async () => {
  const loopback = fc.tuple(fc.nat(254), fc.nat(255), fc.nat(255)).map((bytes) => `127.${bytes.join(".")}`);
  const property = fc.asyncProperty(loopback, async (address) => {
    fc.pre(address !== "127.0.0.0");
    const server = createServer().listen(0, address);
    await once(server, "listening");
    try {
      const table = new ProcSockets();
      const found = table
        .list()
        .filter((one) => one.address === address && one.port === server.address().port);
      expect([...table.holders(found, [procTable.find(process.pid)]).values()]).toEqual([process.pid]);
    } finally {
      server.close();
    }
  });
  await fc.assert(property, { numRuns: 20 });
});
