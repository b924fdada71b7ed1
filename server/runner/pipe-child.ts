import { Socket, type SocketConstructorOpts } from "node:net";
import type { StreamName } from "../output/format";
import { inDirectory, type OnExit, spawnOnPipes } from "../system/spawn";
import {
  assertInputRoom,
  type Child,
  type ChildEvents,
  type Command,
  drain,
  exitStatusOf,
  readInto,
  variablesOf,
} from "./child";

export function childOnPipes(command: Command, events: ChildEvents): Child {
  const onExit: OnExit = (exitCode, signal) => {
    stdin.destroy();
    for (const output of outputs) output.drain();
    events.onExit(exitStatusOf(exitCode, signal));
  };
  const { pid, ...ends } = inDirectory(command.directory, () =>
    spawnOnPipes([command.program, ...command.args], variablesOf(command), onExit),
  );
  const stdin = new Socket({ fd: ends.stdin, readable: false });
  // EPIPE destroys the stream, and `write` then says so.
  stdin.on("error", () => {});

  const outputs = [readOutput("stdout", ends.stdout, events), readOutput("stderr", ends.stderr, events)];
  let openOutputs = outputs.length;
  for (const { readable } of outputs) {
    readable.on("error", () => {});
    readable.once("close", () => {
      openOutputs -= 1;
      if (openOutputs === 0) events.onOutputClosed();
    });
  }

  return {
    pid,
    outputs: outputs.map(({ readable }) => readable),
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

function readOutput(
  stream: StreamName,
  fd: number,
  events: ChildEvents,
): { readable: Socket; drain(): void } {
  const deliver = (bytes: Buffer): void => events.onOutput(stream, bytes);
  const readable = new Socket({ fd, writable: false, onread: readInto(deliver) } as SocketConstructorOpts);
  return {
    readable,
    drain() {
      if (!readable.destroyed) drain(fd, deliver);
    },
  };
}
