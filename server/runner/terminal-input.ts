import { writeSync } from "node:fs";
import { isCanonical } from "../system/libc";
import { assertInputRoom } from "./child";

const END_OF_FILE = Buffer.from("\x04");
const LINE_ENDS = [0x0a, 0x0d];
/** After these the kernel starts a new line: Enter, Ctrl-C, Ctrl-D, Ctrl-U, Ctrl-Z and Ctrl-\. */
const CLEARING_KEYS = new Set([...LINE_ENDS, 0x03, 0x04, 0x15, 0x1a, 0x1c]);
/** These take no room in the line, and may shorten it: Ctrl-Q, Ctrl-R, Ctrl-S, Ctrl-V, Ctrl-W and Backspace. */
const EDITING_KEYS = new Set([0x11, 0x12, 0x13, 0x16, 0x17, 0x7f]);
/** In canonical mode the kernel drops what a line has beyond this. */
const MAX_LINE_BYTES = process.platform === "linux" ? 4095 : 1023;
const MAX_RETRY_MS = 50;

/** What waits to be written to a terminal. Its program gets all of it, in order. */
export class TerminalInput {
  readonly #waiting: Buffer[] = [];
  #waitingBytes = 0;
  /** How much of the current line the kernel may hold. */
  #lineBytes = 0;
  #atLineStart = true;
  #retry?: NodeJS.Timeout;
  #retryMs = 0;

  constructor(
    private readonly master: number,
    private readonly isOpen: () => boolean,
  ) {}

  write(bytes: Buffer): void {
    if (!this.isOpen()) throw new Error("The process's terminal is closed.");
    if (bytes.length === 0) return;
    assertInputRoom(this.#waitingBytes + bytes.length);
    this.#waiting.push(bytes);
    this.#waitingBytes += bytes.length;
    this.#atLineStart = LINE_ENDS.includes(bytes.at(-1) ?? 0);
    if (!this.#retry) this.#flush();
  }

  close(): void {
    // In the middle of a line, the first Ctrl-D only hands over what was typed.
    if (!this.#atLineStart) this.write(END_OF_FILE);
    this.write(END_OF_FILE);
    this.#atLineStart = true;
  }

  drop(): void {
    clearTimeout(this.#retry);
    this.#retry = undefined;
    this.#waiting.length = 0;
    this.#waitingBytes = 0;
  }

  #flush(): void {
    this.#retry = undefined;
    try {
      for (let next = this.#waiting[0]; next && this.isOpen(); next = this.#waiting[0]) {
        const written = isCanonical(this.master) ? this.#writeWithinLine(next) : this.#writeRaw(next);
        this.#waitingBytes -= written;
        this.#retryMs = 0;
        if (written < next.length) this.#waiting[0] = next.subarray(written);
        else this.#waiting.shift();
      }
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "EAGAIN") return this.drop();
      // Node cannot wait for a master to be writable, so this tries again, ever less often.
      this.#retryMs = Math.min(MAX_RETRY_MS, this.#retryMs * 2 || 1);
      this.#retry = setTimeout(() => this.#flush(), this.#retryMs);
    }
  }

  #writeRaw(bytes: Buffer): number {
    this.#lineBytes = 0;
    return writeSync(this.master, bytes);
  }

  #writeWithinLine(bytes: Buffer): number {
    const { length } = fit(bytes.subarray(0, MAX_LINE_BYTES), this.#lineBytes);
    if (length === 0) {
      // In the middle of a line, Ctrl-D hands the program what there is so far, and is not passed on itself.
      writeSync(this.master, END_OF_FILE);
      this.#lineBytes = 0;
      return 0;
    }
    const written = writeSync(this.master, bytes.subarray(0, length));
    this.#lineBytes = fit(bytes.subarray(0, written), this.#lineBytes).lineBytes;
    return written;
  }
}

/** How many of `bytes` can follow a line that has `heldBytes`, and how long the last line is then at most. */
function fit(bytes: Buffer, heldBytes: number): { length: number; lineBytes: number } {
  let lineBytes = heldBytes;
  for (const [position, byte] of bytes.entries()) {
    if (CLEARING_KEYS.has(byte)) lineBytes = 0;
    // They may have emptied the line, and there a Ctrl-D would be the end of the input.
    else if (EDITING_KEYS.has(byte)) lineBytes = Math.min(lineBytes, MAX_LINE_BYTES - 1);
    else if (lineBytes === MAX_LINE_BYTES) return { length: position, lineBytes };
    else lineBytes += 1;
  }
  return { length: bytes.length, lineBytes };
}
