/** The thread that a search runs in, bundled by itself. It answers each batch of logs with their hits. */
import { parentPort, workerData } from "node:worker_threads";
import { Matcher } from "./matcher";
import type { Query } from "./query";
import { type Hit, scanLog, type ScanRequest } from "./scan";

export interface WorkerData {
  query: Query;
  /** Counts the blocks that have been searched, and the hits. A pattern that runs away stops it. */
  progress: Int32Array;
}

export interface Batch {
  logs: (Omit<ScanRequest, "limit"> & { process_id: string })[];
  limit: number;
}

export type Match = Hit & { process_id: string };

const { query, progress } = workerData as WorkerData;
const matcher = new Matcher(query);
const onProgress = (): void => void Atomics.add(progress, 0, 1);

parentPort?.on("message", ({ logs, limit }: Batch) => {
  const matches: Match[] = [];
  for (const { process_id, ...log } of logs) {
    if (matches.length === limit) break;
    const hits = scanLog({ ...log, limit: limit - matches.length }, matcher, onProgress);
    matches.push(...hits.map((hit) => ({ process_id, ...hit })));
  }
  parentPort?.postMessage(matches);
});
