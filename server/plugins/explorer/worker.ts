/** The thread that indexes one IDE, and then ends. */
import { pathToFileURL } from "node:url";
import { parentPort, workerData } from "node:worker_threads";
import { Disk } from "./disk";
import type { IndexJob, WorkerMessage } from "./indexer";
import { encodeSnapshot, packDescriptor } from "./snapshot";
import type { IdeReader, Scan } from "./source";

const { path, readerPath, folders, scratch } = workerData as IndexJob & { scratch: string };
const send = (message: WorkerMessage): void => parentPort?.postMessage(message, []);

const disk = new Disk();
// Stamped like the IDE's own files, so that an upgrade of Porthole reads everything again.
await disk.isFile(readerPath);
const { read } = (await import(pathToFileURL(readerPath).href)) as { read: IdeReader };

const scan: Scan = {
  disk,
  scratch,
  descriptor: packDescriptor,
  async each(items, readItem) {
    for (const [done, item] of items.entries()) {
      send({ progress: { done, total: items.length } });
      await readItem(item);
    }
    send({ progress: { done: items.length, total: items.length } });
  },
};
const model = await read(path, scan, folders);
send({ snapshot: encodeSnapshot({ stamps: disk.stamps(), model }) });
