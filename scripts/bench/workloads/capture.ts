import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { quote } from "shlex";
import { compare } from "../comparison";
import { createPayload } from "../payload";
import { pm2 } from "../peers/pm2";
import { portholeManager } from "../peers/porthole";
import type { Recorder } from "../peers/process-manager";
import { supervisor } from "../peers/supervisor";
import { pollUntil } from "../system";
import { MB, type Workload } from "../workload";

const MEGABYTES = 200;

export const capture: Workload = {
  name: "capture",
  title: `${MEGABYTES} MB from a pipe into a log`,
  measure(bench) {
    const payload = createPayload(bench.scratch, "plain", MEGABYTES);
    const expected = readFileSync(payload.file);
    const gate = join(bench.scratch, "gate");
    execFileSync("mkfifo", [gate]);

    return compare<Recorder, []>(bench, {
      peers: [portholeManager, pm2, supervisor],
      args: [],
      goals: { pm2: 3 },
      unit: "MB/s",
      digits: 0,
      async sample(recorder) {
        // The gate keeps the launch out of the time.
        const recording = await recorder.record(`read < ${quote(gate)}; ${payload.command}; exec sleep 600`);
        await writeFile(gate, "\n");
        const start = performance.now();
        await pollUntil(`${recorder.name}'s log`, () => recording.size() >= expected.length);
        const seconds = (performance.now() - start) / 1000;
        const isIntact = (await recording.read()).equals(expected);
        await recording.close();
        if (!isIntact) throw new Error(`${recorder.name} recorded other bytes.`);
        return expected.length / MB / seconds;
      },
    });
  },
};
