import { readSync } from "node:fs";
import type { OnReadOpts } from "node:net";
import { constants } from "node:os";
import type { Readable } from "node:stream";
import type { StreamName, TerminalSize } from "../output/format";
import { INPUT_BACKLOG_FULL } from "./protocol";

export interface ExitStatus {
  exitCode?: number;
  signal?: string;
}

export interface Command extends TerminalSize {
  program: string;
  args: string[];
  directory: string;
  environment: Record<string, string>;
}

export interface ChildEvents {
  /** `bytes` is valid only during the call. */
  onOutput: (stream: StreamName, bytes: Buffer) => void;
  /** The leader has exited, and all that it wrote has been delivered. */
  onExit: (status: ExitStatus) => void;
  /** No process can write any more. It may come before or after `onExit`. */
  onOutputClosed: () => void;
}

/** A run's leader, on a terminal or on pipes. */
export interface Child {
  pid: number;
  /** While these are paused, the run's writes wait. */
  outputs: Pick<Readable, "pause" | "resume">[];
  /** Throws with the reason if the input cannot be taken. */
  write(bytes: Buffer): void;
  closeInput(): void;
  resize(size: TerminalSize): void;
}

const MAX_PENDING_INPUT_BYTES = 16 * 1024 * 1024;
// More than a pipe or terminal holds, yet an end to the loop when a child keeps writing.
const MAX_DRAIN_BYTES = 2 * 1024 * 1024;

// Output is written to the log before the next read, so every run can share one buffer.
const readBuffer = Buffer.allocUnsafe(64 * 1024);

export function variablesOf({ environment }: Command): string[] {
  return Object.entries(environment).map(([name, value]) => `${name}=${value}`);
}

export function exitStatusOf(exitCode: number, signalNumber: number): ExitStatus {
  if (signalNumber === 0) return { exitCode };
  const name = Object.entries(constants.signals).find(([, number]) => number === signalNumber)?.[0];
  return { signal: name ?? `SIG${signalNumber}` };
}

export function assertInputRoom(pendingBytes: number): void {
  if (pendingBytes > MAX_PENDING_INPUT_BYTES) throw new Error(INPUT_BACKLOG_FULL);
}

export function readInto(deliver: (bytes: Buffer) => void): OnReadOpts {
  return {
    buffer: readBuffer,
    callback: (length) => {
      deliver(readBuffer.subarray(0, length));
      return true;
    },
  };
}

/** Delivers what the kernel still holds for a non-blocking descriptor. */
export function drain(fd: number, deliver: (bytes: Buffer) => void): void {
  for (let drained = 0; drained < MAX_DRAIN_BYTES;) {
    const length = readAvailable(fd);
    if (length === 0) return;
    deliver(readBuffer.subarray(0, length));
    drained += length;
  }
}

function readAvailable(fd: number): number {
  try {
    return readSync(fd, readBuffer);
  } catch {
    // EAGAIN when it is empty; EIO from a terminal that nobody has open.
    return 0;
  }
}
