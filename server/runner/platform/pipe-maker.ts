import { type ChildProcess, spawn } from "node:child_process";
import { closeSync, constants, fstatSync, openSync, readSync } from "node:fs";
import { HAS_PROC } from "./process-table";
import { withoutTerminals } from "./open-terminals";

export interface Pipe {
  read: number;
  write: number;
}

const STDIO_PIPES = 3;
const FIRST_FD = 3;
// One set is made ahead for the next launch, once this one is out of the way.
const MAKE_AHEAD_AFTER_MS = 10;

// The shell makes four empty here-documents, which are pipes, or closes them. It answers each request with a line.
const SCRIPT = [
  "while read -r request; do",
  'if [ "$request" = close ]; then exec 3<&- 4<&- 5<&- 6<&-; echo; continue; fi',
  "exec 3<<A 4<<B 5<<C 6<<D",
  "",
  "A",
  "",
  "B",
  "",
  "C",
  "",
  "D",
  "echo",
  "done",
];

/**
 * Makes anonymous pipes, which Node cannot. Its stdio "pipes" are sockets, on which a Linux program's
 * `> /dev/stderr` fails, and a named pipe hangs `cat /dev/stdin` once its writer has gone. So a
 * long-lived shell makes them, and both ends are reopened here through /proc.
 */
export class PipeMaker {
  #shell?: ChildProcess;
  /** The shell makes one set at a time. */
  #latest: Promise<unknown> = Promise.resolve();
  #spare?: Promise<Pipe[] | undefined>;
  #makeAhead?: NodeJS.Timeout;

  /** For stdin, stdout and stderr. Undefined where real pipes cannot be had. */
  take(): Promise<Pipe[] | undefined> {
    const pipes = this.#spare ?? this.make(STDIO_PIPES);
    this.#spare = undefined;
    clearTimeout(this.#makeAhead);
    this.#makeAhead = setTimeout(() => void (this.#spare = this.make(STDIO_PIPES)), MAKE_AHEAD_AFTER_MS);
    return pipes;
  }

  /** Up to four, made now. */
  make(count: number): Promise<Pipe[] | undefined> {
    if (!HAS_PROC) return Promise.resolve(undefined);
    const pipes = this.#latest.then(() => this.#make(count));
    this.#latest = pipes;
    return pipes;
  }

  async #make(count: number): Promise<Pipe[] | undefined> {
    const opened: number[] = [];
    try {
      const pid = await this.#ask("make").catch(() => this.#ask("make"));
      const reopen = (fd: number): Pipe => {
        const path = `/proc/${pid}/fd/${fd}`;
        const read = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
        opened.push(read);
        if (!fstatSync(read).isFIFO()) throw new Error("This shell keeps here-documents in files.");
        const write = openSync(path, constants.O_WRONLY | constants.O_NONBLOCK);
        opened.push(write);
        // Takes out the here-document's own empty line.
        readSync(read, Buffer.alloc(1));
        return { read, write };
      };
      const pipes = Array.from({ length: count }, (_, position) => reopen(FIRST_FD + position));
      // While the shell is a reader too, a write to a closed stdin succeeds. A shell that has died holds nothing.
      await this.#ask("close").catch(() => undefined);
      return pipes;
    } catch (error) {
      for (const fd of opened) closeSync(fd);
      console.error("Could not make pipes, so a run gets sockets instead:", error);
      return undefined;
    }
  }

  /** Resolves with the shell's pid once it has done as asked. */
  #ask(request: "make" | "close"): Promise<number | undefined> {
    const shell = (this.#shell ??= this.#startShell());
    return new Promise((resolve, reject) => {
      shell.once("close", reject);
      shell.stdout?.once("data", () => {
        shell.off("close", reject);
        resolve(shell.pid);
      });
      shell.stdin?.write(`${request}\n`);
    });
  }

  #startShell(): ChildProcess {
    const stdio = withoutTerminals(["pipe", "pipe", "ignore"]);
    const shell = spawn("/bin/sh", ["-c", SCRIPT.join("\n"), "porthole-pipes"], { stdio });
    // Either failure ends in `close`, which fails the request that is waiting.
    shell.on("error", () => {}).stdin?.on("error", () => {});
    shell.once("close", () => (this.#shell = undefined));
    return shell;
  }
}
