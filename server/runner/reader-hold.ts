import type { LogWriter } from "../output/log-writer";
import { isAlive, type ProcessIdentity } from "../system/process-table";
import type { Child } from "./child";

const READER_CHECK_MS = 100;

/**
 * Makes a log act as a pipe for the one program that must get all of it. When the log is full of bytes which that
 * reader lacks, the run waits. Once the reader has gone, the run goes on as any other.
 */
export class ReaderHold {
  #offset = 0;
  #check?: NodeJS.Timeout;

  constructor(
    private readonly reader: ProcessIdentity,
    private readonly log: LogWriter,
    private readonly outputs: Child["outputs"],
  ) {
    log.keepFrom(0);
  }

  /** The reader has all that comes before `offset`. */
  advance(offset: number): void {
    this.#offset = Math.max(this.#offset, offset);
    this.log.keepFrom(this.#offset);
    if (!this.#check || this.log.isFull) return;
    clearInterval(this.#check);
    this.#check = undefined;
    for (const output of this.outputs) output.resume();
  }

  pauseIfFull(): void {
    if (this.#check || !this.log.isFull) return;
    for (const output of this.outputs) output.pause();
    this.#check = setInterval(() => {
      if (!isAlive(this.reader)) this.advance(Infinity);
    }, READER_CHECK_MS);
  }
}
