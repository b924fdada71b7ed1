import { readdirSync, statSync } from "node:fs";
import { diskBytesOf, unlessMissing } from "../../output/format";
import { outputDirectory } from "../../runner/protocol";
import type { Home } from "../../store/home";
import type { RunStore } from "./run-store";
import type { RunTracker } from "./run-tracker";

const RUN_ID = /^[\da-z]{16}$/;
const BATCH_SIZE = 500;

export interface StrayLog {
  id: string;
  bytes: number;
  time: number;
}

/** The logs that no run names, as after the database was replaced by an older copy. The oldest comes first. */
export async function findStrayLogs(home: Home, store: RunStore, tracker: RunTracker): Promise<StrayLog[]> {
  const names = (unlessMissing(() => readdirSync(home.path("output"))) ?? []).filter((name) =>
    RUN_ID.test(name),
  );
  // The runner's answer comes after its word of every run that has a folder by now.
  await tracker.runner.request("hello", {});
  const ids = names.filter((id) => !tracker.find(id));
  const strays: StrayLog[] = [];
  for (let start = 0; start < ids.length; start += BATCH_SIZE) {
    const batch = ids.slice(start, start + BATCH_SIZE);
    const known = await store.known(batch);
    for (const id of batch.filter((one) => !known.has(one))) {
      const folder = outputDirectory(home.root, id);
      const stats = statSync(folder, { throwIfNoEntry: false });
      if (stats?.isDirectory()) strays.push({ id, bytes: diskBytesOf(folder), time: stats.mtimeMs });
    }
  }
  return strays.toSorted((a, b) => a.time - b.time);
}
