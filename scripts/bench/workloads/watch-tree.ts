import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import type { StackInfo } from "../../../server/plugins/stacks/schemas";
import { fillTree, inotifyWatches } from "../../../tests/support/file-trees";
import { Porthole } from "../../../tests/support/porthole";
import { summarise } from "../statistics";
import { residentMegabytes } from "../system";
import type { Workload } from "../workload";

const FOLDERS = 2500;
const FILES_IN_EACH = 20;
const ASK_EVERY_MS = 10;

export const watchTree: Workload = {
  name: "watch-tree",
  title: "A service that watches 50,000 files in 2,500 folders",
  async measure(bench) {
    const { runs, scratch } = bench;
    await fillTree(join(scratch, "src"), FOLDERS, FILES_IN_EACH);
    const file = join(scratch, "process-compose.yaml");
    writeFileSync(file, "processes: {app: {command: sleep 600, watch: {paths: [{path: src}]}}}");

    const samples: Sample[] = [];
    for (let run = 0; run < runs; run += 1) samples.push(await sample(bench.own(new Porthole()), file));
    const of = (key: keyof Sample): number[] => samples.map((one) => one[key]);
    return [
      { label: "Until it runs", value: summarise(of("startMs"), "ms", 0) },
      { label: "The slowest answer meanwhile", value: summarise(of("slowestMs"), "ms", 0) },
      { label: "Added to the server's memory", value: summarise(of("megabytes"), "MB", 0) },
      { label: "inotify", value: summarise(of("watches"), "watches", 0) },
    ];
  },
};

type Sample = Record<"startMs" | "slowestMs" | "megabytes" | "watches", number>;

/** On a server of its own, since memory that an earlier sample has freed would hide this one's. */
async function sample(porthole: Porthole, file: string): Promise<Sample> {
  await porthole.start();
  const pid = porthole.server?.pid;
  await porthole.run("true");
  await porthole.call("stack_inspect", { file });

  const [memoryBefore, start] = [residentMegabytes(pid), performance.now()];
  let stack = (await porthole.call("stack_up", { file })) as StackInfo;
  let slowestMs = 0;
  while (stack.services[0]?.state !== "running") {
    await setTimeout(ASK_EVERY_MS);
    const asked = performance.now();
    stack = (await porthole.call("stack_status", { stack_id: stack.stack_id })) as StackInfo;
    slowestMs = Math.max(slowestMs, performance.now() - asked);
  }
  const startMs = performance.now() - start;
  const [megabytes, watches] = [residentMegabytes(pid) - memoryBefore, inotifyWatches(pid)];
  await porthole.call("stack_down", { stack_id: stack.stack_id });
  return { startMs, slowestMs, megabytes, watches };
}
