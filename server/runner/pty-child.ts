import { closeSync, constants as fileConstants, openSync } from "node:fs";
import { createRequire } from "node:module";
import type { SocketConstructorOpts } from "node:net";
import { dirname, join } from "node:path";
import { ReadStream } from "node:tty";
import type { TerminalSize } from "../output/format";
import { Reserve } from "../system/descriptors";
import { keepFromChildren } from "../system/libc";
import {
  type Child,
  type ChildEvents,
  type Command,
  drain,
  exitStatusOf,
  readInto,
  variablesOf,
} from "./child";
import { TerminalInput } from "./terminal-input";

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

export class PtyChild implements Child {
  readonly pid: number;
  readonly #master: number;
  readonly #reader: ReadStream;
  readonly #input: TerminalInput;
  #slave?: number;
  #closed = false;

  constructor(
    command: Command,
    private readonly events: ChildEvents,
  ) {
    const { program, args, directory, cols, rows } = command;
    // node-pty would not say that it is descriptors which it lacks.
    new Reserve(2).release();
    const { fd, pid, pty } = native.fork(
      program,
      args,
      variablesOf(command),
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
    // A later run that inherited it could read this terminal, and would keep it from closing.
    keepFromChildren(fd);
    this.#input = new TerminalInput(fd, () => this.#isOpen());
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

  get outputs(): ReadStream[] {
    return [this.#reader];
  }

  write(bytes: Buffer): void {
    this.#input.write(bytes);
  }

  closeInput(): void {
    this.#input.close();
  }

  resize({ cols, rows }: TerminalSize): void {
    if (this.#isOpen()) native.resize(this.#master, cols, rows, 0, 0);
  }

  #close(): void {
    if (this.#closed) return;
    this.#drain();
    this.#closed = true;
    this.#input.drop();
    this.#releaseSlave();
    this.#reader.destroy();
    this.events.onOutputClosed();
  }

  readonly #deliver = (bytes: Buffer): void => this.events.onOutput("stdout", bytes);

  /** Once the reader is destroyed, the descriptor's number may belong to any other file. */
  #isOpen(): boolean {
    return !this.#closed && !this.#reader.destroyed;
  }

  #drain(): void {
    if (this.#isOpen()) drain(this.#master, this.#deliver);
  }

  #onExit(exitCode: number, signal: number): void {
    this.#input.drop();
    this.#drain();
    this.#releaseSlave();
    this.events.onExit(exitStatusOf(exitCode, signal));
  }

  #releaseSlave(): void {
    if (this.#slave !== undefined) closeSync(this.#slave);
    this.#slave = undefined;
  }
}
