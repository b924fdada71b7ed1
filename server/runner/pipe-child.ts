import { Socket, type SocketConstructorOpts } from "node:net";
import type { Readable, Writable } from "node:stream";
import type { StreamName } from "../output/format";
import { assertInputRoom, type Child, type ChildEvents, drain, readInto } from "./child";
import type { Leader } from "./pipe-leader";

interface Output {
  readable: Readable;
  drain(): void;
}

/** Takes up the input, the output and the exit of a leader that has just been started. */
export function childOnPipes({ process: leader, pid, ends = [] }: Leader, events: ChildEvents): Child {
  const [inputEnd, stdoutEnd, stderrEnd] = ends;
  const stdin =
    inputEnd === undefined ? (leader.stdin as Writable) : new Socket({ fd: inputEnd, readable: false });
  // EPIPE destroys the stream, and `write` then says so.
  stdin.on("error", () => {});

  const outputs = [
    readOutput("stdout", stdoutEnd ?? (leader.stdout as Readable), events),
    readOutput("stderr", stderrEnd ?? (leader.stderr as Readable), events),
  ];
  let openOutputs = outputs.length;
  for (const { readable } of outputs) {
    readable.on("error", () => {});
    readable.once("close", () => {
      openOutputs -= 1;
      if (openOutputs === 0) events.onOutputClosed();
    });
  }

  leader.once("exit", (exitCode, signal) => {
    stdin.destroy();
    for (const output of outputs) output.drain();
    events.onExit(signal ? { signal } : { exitCode: exitCode ?? undefined });
  });

  return {
    pid,
    write(bytes) {
      if (!stdin.writable) throw new Error("The process's stdin is closed.");
      assertInputRoom(stdin.writableLength + bytes.length);
      stdin.write(bytes);
      if (stdin.errored) throw new Error("The process has closed its stdin.");
    },
    // A pipe cannot be half closed like a socket, so it is closed once the writes are out.
    closeInput: () => void stdin.end(() => stdin.destroy()),
    resize() {},
  };
}

function readOutput(stream: StreamName, source: number | Readable, events: ChildEvents): Output {
  const deliver = (bytes: Buffer): void => events.onOutput(stream, bytes);
  if (typeof source !== "number") return { readable: source.on("data", deliver), drain() {} };

  const options = { fd: source, writable: false, onread: readInto(deliver) };
  const readable = new Socket(options as SocketConstructorOpts);
  return {
    readable,
    drain() {
      if (!readable.destroyed) drain(source, deliver);
    },
  };
}
