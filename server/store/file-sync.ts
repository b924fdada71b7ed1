import { fdatasync } from "node:fs";
import { promisify } from "node:util";

const SYNC_INTERVAL_MS = 2000;

/** Gets what is written to one file onto the disk: within seconds, or now for those who ask. They share the work. */
export class FileSync {
  #isDirty = false;
  #isQueued = false;
  #latest = Promise.resolve();
  #timer?: NodeJS.Timeout;

  constructor(private readonly descriptor: () => number) {}

  noteWrite(): void {
    this.#isDirty = true;
    if (this.#timer) return;
    this.#timer = setTimeout(() => {
      this.#timer = undefined;
      // It stays dirty, and whoever next asks is told.
      this.now().catch(() => {});
    }, SYNC_INTERVAL_MS).unref();
  }

  /** Resolves once all that was written before this call would outlast a power cut. */
  now(): Promise<void> {
    if (!this.#isDirty || this.#isQueued) return this.#latest;
    this.#isQueued = true;
    const sync = (): Promise<void> => this.#sync();
    return (this.#latest = this.#latest.then(sync, sync));
  }

  async #sync(): Promise<void> {
    this.#isQueued = false;
    this.#isDirty = false;
    try {
      await promisify(fdatasync)(this.descriptor());
    } catch (error) {
      this.#isDirty = true;
      throw error;
    }
  }
}
