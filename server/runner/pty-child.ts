import { closeSync, constants as fileConstants, openSync, writeSync } from "node:fs";
import { createRequire } from "node:module";
import type { SocketConstructorOpts } from "node:net";
import { constants } from "node:os";
import { dirname, join } from "node:path";
import { ReadStream } from "node:tty";
import type { TerminalSize } from "../output/format";
import { giveWayMs, MIN_FLOOD_BYTES, noteKey } from "../output/typing";
import { assertInputRoom, type Child, type ChildEvents, type Command, drain, readInto } from "./child";
import { Reserve } from "./platform/descriptors";
import { openTerminals } from "./platform/open-terminals";

/**
 * node-pty's native layer. Its public class drops the end of a quick program's output, and can write
 * pending input into whichever file next gets the descriptor. This layer is private, hence the exact pin.
 */
interface NativePty {
  fork(
    program: string,
    args: string[],
    environment: string[],
    directory: string,
    cols: number,
    rows: number,
    uid: number,
    gid: number,
    utf8: boolean,
    macHelperPath: string,
    onExit: (exitCode: number, signal: number) => void,
  ): { fd: number; pid: number; pty: string };
  resize(fd: number, cols: number, rows: number, pixelWidth: number, pixelHeight: number): void;
}

const requirePackage = createRequire(import.meta.url);
const { native } = requirePackage("node-pty") as { native: NativePty };
const packageDirectory = dirname(requirePackage.resolve("node-pty/package.json"));
const MAC_HELPER_PATH = join(packageDirectory, "prebuilds", `darwin-${process.arch}`, "spawn-helper");

const SAME_ID = -1;
const END_OF_FILE = "\x04";
const LINE_ENDS = [0x0a, 0x0d];
const MAX_INPUT_RETRY_MS = 50;

export class PtyChild implements Child {
  readonly pid: number;
  readonly #master: number;
  readonly #reader: ReadStream;
  readonly #input: Buffer[] = [];
  #slave?: number;
  #pendingBytes = 0;
  #retry?: NodeJS.Timeout;
  #retryMs = 0;
  #atLineStart = true;
  #closed = false;

  constructor(
    { program, args, directory, environment, cols, rows }: Command,
    private readonly events: ChildEvents,
  ) {
    const variables = Object.entries(environment).map(([name, value]) => `${name}=${value}`);
    // node-pty would not say that it is descriptors which it lacks.
    new Reserve(2).release();
    const { fd, pid, pty } = native.fork(
      program,
      args,
      variables,
      directory,
      cols,
      rows,
      SAME_ID,
      SAME_ID,
      true,
      MAC_HELPER_PATH,
      (exitCode, signal) => this.#onExit(exitCode, signal),
    );
    this.pid = pid;
    this.#master = fd;
    openTerminals.add(fd);
    // Held while the leader lives. Otherwise a leader that redirects its stdio would look like the end of
    // output, and closing the master would hang it up.
    this.#slave = openSync(pty, fileConstants.O_RDWR | fileConstants.O_NOCTTY);

    this.#reader = new ReadStream(fd, { onread: readInto(this.#deliver) } as SocketConstructorOpts);
    // libuv reports the end at the hang-up, when the kernel may still hold output. Closing fetches it.
    this.#reader.on("end", () => this.#close());
    // EIO is how a master says that all has been read.
    this.#reader.on("error", () => this.#close());
    this.#reader.resume();
  }

  write(bytes: Buffer): void {
    if (!this.#isOpen()) throw new Error("The process's terminal is closed.");
    if (bytes.length === 0) return;
    assertInputRoom(this.#pendingBytes + bytes.length);
    noteKey(this);
    this.#input.push(bytes);
    this.#pendingBytes += bytes.length;
    this.#atLineStart = LINE_ENDS.includes(bytes[bytes.length - 1] ?? 0);
    if (!this.#retry) this.#flushInput();
  }

  closeInput(): void {
    // In the middle of a line, the first Ctrl-D only hands over what was typed.
    this.write(Buffer.from(END_OF_FILE.repeat(this.#atLineStart ? 1 : 2)));
    this.#atLineStart = true;
  }

  resize({ cols, rows }: TerminalSize): void {
    if (this.#isOpen()) native.resize(this.#master, cols, rows, 0, 0);
  }

  #close(): void {
    if (this.#closed) return;
    this.#drain();
    this.#closed = true;
    this.#dropInput();
    this.#releaseSlave();
    this.#reader.destroy();
    openTerminals.delete(this.#master);
    this.events.onOutputClosed();
  }

  readonly #deliver = (bytes: Buffer): void => {
    this.events.onOutput("stdout", bytes);
    const waitMs = bytes.length < MIN_FLOOD_BYTES ? 0 : giveWayMs(this);
    if (waitMs === 0) return;
    // A flood keeps two cores busy, and the echo needs one.
    this.#reader.pause();
    setTimeout(() => this.#reader.resume(), waitMs);
  };

  /** Once the reader is destroyed, the descriptor's number may belong to any other file. */
  #isOpen(): boolean {
    return !this.#closed && !this.#reader.destroyed;
  }

  #drain(): void {
    if (this.#isOpen()) drain(this.#master, this.#deliver);
  }

  #onExit(exitCode: number, signalNumber: number): void {
    this.#dropInput();
    this.#drain();
    this.#releaseSlave();
    const signal = Object.entries(constants.signals).find(([, number]) => number === signalNumber)?.[0];
    this.events.onExit(signalNumber === 0 ? { exitCode } : { signal: signal ?? `SIG${signalNumber}` });
  }

  #flushInput(): void {
    this.#retry = undefined;
    try {
      for (let next = this.#input[0]; next && this.#isOpen(); next = this.#input[0]) {
        const written = writeSync(this.#master, next);
        this.#pendingBytes -= written;
        this.#retryMs = 0;
        if (written < next.length) this.#input[0] = next.subarray(written);
        else this.#input.shift();
      }
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "EAGAIN") return this.#dropInput();
      // Node cannot wait for a master to be writable, so this tries again, ever less often.
      this.#retryMs = Math.min(MAX_INPUT_RETRY_MS, this.#retryMs * 2 || 1);
      this.#retry = setTimeout(() => this.#flushInput(), this.#retryMs);
    }
  }

  #dropInput(): void {
    clearTimeout(this.#retry);
    this.#retry = undefined;
    this.#input.length = 0;
    this.#pendingBytes = 0;
  }

  #releaseSlave(): void {
    if (this.#slave !== undefined) closeSync(this.#slave);
    this.#slave = undefined;
  }
}
