import { closeSync, openSync } from "node:fs";

/** Descriptors kept open on /dev/null, so that there is room for a later use when all the others are taken. */
export class Reserve {
  readonly #held: number[] = [];

  /** Throws if there are not that many left. */
  constructor(count: number) {
    try {
      while (this.#held.length < count) this.#held.push(openSync("/dev/null", "r"));
    } catch (error) {
      this.release();
      throw error;
    }
  }

  release(): void {
    for (const fd of this.#held.splice(0)) closeSync(fd);
  }
}

let spare = new Reserve(1);

/** For work that opens one file and closes it again, and without which runs could be neither found nor stopped. */
export function withSpareDescriptor<Result>(work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EMFILE") throw error;
    spare.release();
    try {
      return work();
    } finally {
      spare = new Reserve(1);
    }
  }
}
