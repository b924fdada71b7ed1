import { once } from "node:events";
import { Agent } from "node:http";
import { WebSocket } from "ws";
import { LogReader } from "../../../server/output/log-reader";
import { outputDirectory } from "../../../server/runner/protocol";
import { Porthole } from "../../../tests/support/porthole";
import type { Contender, Peer } from "../comparison";
import { timeCall } from "../timed-call";
import type { Bench } from "../workload";
import type { Launcher, Recorder } from "./process-manager";
import {
  type OnOutput,
  type Route,
  TERMINAL_SIZE,
  type WebTerminal,
  type WebTerminalPeer,
} from "./web-terminal";

export interface Started extends Contender {
  server: Porthole;
}

type Door = Pick<Porthole, "url" | "token">;

/** Its pids are the server's and the runner's. */
export async function startPorthole(bench: Bench, server = new Porthole()): Promise<Started> {
  await bench.own(server).start();
  // A command's parent is the runner.
  const { stdout: runnerPid } = await server.run("echo $PPID");
  return { name: "Porthole", pids: [server.server?.pid, Number(runnerPid)], server };
}

/** Without a route, its viewers connect directly. */
export const portholeTerminalBy = (route?: Route): WebTerminalPeer => ({
  name: "Porthole",
  async start(bench, command) {
    const { server, pids } = await startPorthole(bench);
    const url = (await route?.(bench, server.url)) ?? server.url;
    return { ...terminalOn(server, command, { server: { url, token: server.token }, query: "" }), pids };
  },
});

export const portholeTerminal = portholeTerminalBy();

export const portholeManager: Peer<Launcher & Recorder> = {
  name: "Porthole",
  async start(bench) {
    const { server, ...contender } = await startPorthole(bench);
    const connection = new Agent({ keepAlive: true });
    const input = { command: "true", wait_for_completion: true };
    return {
      ...contender,
      timeLaunch: () =>
        timeCall(server.url, connection, { path: "/api/tools/launch_process", token: server.token, input }),
      async record(command) {
        const id = await server.launch(command);
        return {
          size: () => new LogReader(outputDirectory(server.home, id), { end: 0, closed: false }).end,
          read: () => server.download(id),
          close: () => discard(server, id),
        };
      },
    };
  },
};

/** `way` is where the viewer connects, which may be a hub. */
export function terminalOn(
  server: Porthole,
  command: string,
  way: { server: Door; query: string } = { server, query: "" },
): WebTerminal {
  return {
    name: "Porthole",
    pids: [],
    async open(onFirstOutput) {
      const id = await server.launch(command, { show_in_terminal: true, ...TERMINAL_SIZE });
      const sockets: WebSocket[] = [];
      const watch = async (onOutput: OnOutput): Promise<void> => {
        const socket = streamOf(way.server, id, way.query);
        sockets.push(socket);
        socket.on("message", (frame: Buffer, isBinary) => {
          if (isBinary) onOutput(frame);
        });
        await once(socket, "open");
      };
      await watch(onFirstOutput);
      return {
        watch,
        type: (keys) => sockets[0]?.send(Buffer.from(keys)),
        recording: () => server.download(id),
        async close() {
          for (const socket of sockets) socket.terminate();
          await discard(server, id);
        },
      };
    },
  };
}

/** A viewer that is owed every byte, and so is never skipped ahead. */
export function streamOf(server: Door, processId: string, query = ""): WebSocket {
  return new WebSocket(`${server.url}/stream?process=${processId}&offset=0&${query}`, {
    headers: { authorization: `Bearer ${server.token}` },
  });
}

async function discard(server: Porthole, process_id: string): Promise<void> {
  await server.call("kill_process", { process_id, force: true });
  await server.call("remove_process", { process_id });
}
