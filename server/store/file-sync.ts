import { fdatasync } from "node:fs";
import { promisify } from "node:util";
import pLimit from "p-limit";

const SYNC_INTERVAL_MS = 2000;

/** Gets what is written to one file onto the disk: within seconds, or now for those who ask. They share the work. */
export class FileSync {
  #writes = 0;
  #syncedWrites = 0;
  readonly #inTurn = pLimit(1);
  #timer?: NodeJS.Timeout;

  constructor(private readonly descriptor: () => number) {}

  noteWrite(): void {
    this.#writes += 1;
    if (this.#timer) return;
    this.#timer = setTimeout(() => {
      this.#timer = undefined;
      // Whoever next asks tries again, and is told.
      this.now().catch(() => {});
    }, SYNC_INTERVAL_MS).unref();
  }

  /** Resolves once all that was written before this call would outlast a power cut. */
  now(): Promise<void> {
    const wanted = this.#writes;
    return this.#inTurn(async () => {
      if (this.#syncedWrites >= wanted) return;
      const covered = this.#writes;
      await promisify(fdatasync)(this.descriptor());
      this.#syncedWrites = covered;
    });
  }
}
