import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { WebSocket } from "ws";
import type { Contender } from "../comparison";
import type { Bench } from "../workload";
import { condaProgram, ownProcess } from "./programs";
import { type Route, TERMINAL_SIZE, type WebTerminalPeer } from "./web-terminal";

/** The first character of a frame that carries input or output. */
const DATA = "0";

export async function startTtyd(
  bench: Bench,
  flags: string[],
  command: string,
): Promise<Contender & { url: string }> {
  const program = condaProgram("ttyd");
  const version = /\d[\d.]+/.exec(execFileSync(program, ["--version"], { encoding: "utf8" }))?.[0];
  const server = spawn(
    program,
    ["--interface", "127.0.0.1", "--port", "0", ...flags, "bash", "-c", command],
    {
      stdio: ["ignore", "ignore", "pipe"],
    },
  );
  ownProcess(bench, server);
  const port = await new Promise<string>((resolve, reject) => {
    createInterface({ input: server.stderr }).on("line", (line) => {
      const announced = /Listening on port: (\d+)/.exec(line)?.[1];
      if (announced) resolve(announced);
    });
    server.once("exit", () => reject(new Error("ttyd ended before it listened.")));
  });
  return { name: `ttyd ${version}`, pids: [server.pid], url: `http://127.0.0.1:${port}` };
}

/** Without a route, its viewers connect directly. */
export const ttydBy = (route?: Route): WebTerminalPeer => ({
  name: "ttyd",
  async start(bench, command) {
    // It serves a shell, so other users of this machine are kept out.
    const credential = `bench:${crypto.randomUUID()}`;
    const token = btoa(credential);
    const { url, ...contender } = await startTtyd(bench, ["--writable", "--credential", credential], command);
    const address = (await route?.(bench, url)) ?? url;

    return {
      ...contender,
      async open(onOutput) {
        const socket = new WebSocket(`${address}/ws`, "tty", {
          headers: { authorization: `Basic ${token}` },
          // On loopback compression only slows it down, and Porthole turns its own off there.
          perMessageDeflate: route !== undefined,
        });
        socket.on("message", (frame: Buffer) => {
          if (frame[0] === DATA.charCodeAt(0)) onOutput(frame.subarray(1));
        });
        await once(socket, "open");
        socket.send(
          JSON.stringify({ AuthToken: token, columns: TERMINAL_SIZE.cols, rows: TERMINAL_SIZE.rows }),
        );
        return {
          type: (keys) => socket.send(DATA + keys),
          close: async () => socket.terminate(),
        };
      },
    };
  },
});

export const ttyd = ttydBy();
