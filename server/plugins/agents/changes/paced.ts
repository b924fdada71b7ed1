import { setImmediate } from "node:timers/promises";

const SLICE_MS = 5;

/**
 * Does blocking work on each item, and lets the server go on between slices of it. For thousands of small files, that
 * is several times faster than a trip to the thread pool for each call.
 */
export async function paced<Item>(items: Iterable<Item>, work: (item: Item) => void): Promise<void> {
  let sliceEnd = performance.now() + SLICE_MS;
  for (const item of items) {
    work(item);
    if (performance.now() < sliceEnd) continue;
    await setImmediate();
    sliceEnd = performance.now() + SLICE_MS;
  }
}
