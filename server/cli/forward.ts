import type { Socket } from "node:net";
import { type Command, InvalidArgumentError } from "commander";
import type { WebSocket } from "ws";
import { messageOf } from "../kernel/errors";
import { joinTunnel } from "../system/tunnel";
import { withTypedFlags } from "./advice";
import type { Client } from "./client";
import { defineCommand } from "./command";
import { connect } from "./connect";
import { listenOnLoopback } from "./loopback";
import { asPlainText } from "./print";

const MAX_PORT = 65_535;
/** Proxies close a connection that has been silent for a minute, as a database's often is. */
const PING_MS = 25_000;

interface Ports {
  local?: number;
  remote: number;
}

export function forwardCommand(): Command {
  return defineCommand("forward", "Carry TCP ports of the box's runs to this machine, until Ctrl-C.", [
    ["forward 5432 --url https://box.example.com", "the box's port 5432, as 127.0.0.1:5432"],
    ["forward 15432:5432", "as 127.0.0.1:15432"],
    ["forward 0:6379 9229", "two ports, the first on any free one"],
  ])
    .argument("<port...>", "a port that a run listens on, or LOCAL:REMOTE", collectPorts)
    .action(async (wanted: Ports[], _flags: object, command: Command) => {
      const client = connect(command);
      const checked = await Promise.all(
        wanted.map(async (ports) => {
          const { name } = (await client.get(`/api/forward?port=${ports.remote}`)) as { name?: string };
          return { ...ports, name };
        }),
      );
      const lines: string[] = [];
      for (const { name, ...ports } of checked) {
        const local = await listen(ports, (tcp) => carry(client, ports.remote, tcp));
        lines.push(`Forwarding 127.0.0.1:${local} to port ${ports.remote}${name ? ` (${name})` : ""}.`);
      }
      console.log(lines.map(asPlainText).join("\n"));
      if (process.stderr.isTTY) console.error("Ctrl-C stops it.");
    });
}

function collectPorts(text: string, earlier: Ports[] = []): Ports[] {
  const [, local, remote = 0] = /^(?:(\d+):)?(\d+)$/.exec(text) ?? [];
  if (Number(remote) < 1 || Math.max(Number(local ?? 0), Number(remote)) > MAX_PORT)
    throw new InvalidArgumentError(
      `Expected a port from 1 to ${MAX_PORT}, or LOCAL:REMOTE as in 15432:5432.`,
    );
  return [...earlier, { local: local === undefined ? undefined : Number(local), remote: Number(remote) }];
}

/** Returns the local port, which is a free one if the user chose none and the remote's number cannot be had. */
async function listen({ local, remote }: Ports, accept: (tcp: Socket) => void): Promise<number> {
  try {
    return await listenOnLoopback(local ?? remote, accept);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code !== "EADDRINUSE" && code !== "EACCES") throw error;
    const trouble = `Port ${local ?? remote} ${code === "EACCES" ? "needs root" : "is taken"} on this machine`;
    if (local !== undefined)
      throw new Error(`${trouble}. Choose another, or write 0:${remote} for a free one.`, { cause: error });
    console.error(`${trouble}, so a free one is used. To choose it, write LOCAL:${remote}.`);
    return listenOnLoopback(0, accept);
  }
}

function carry(client: Client, port: number, tcp: Socket): void {
  // It may be reset before the server has answered, which `joinTunnel` then finds.
  tcp.on("error", () => {});
  const report = (error: unknown): void =>
    console.error(
      asPlainText(`porthole: a connection to port ${port} failed. ${withTypedFlags(messageOf(error))}`),
    );
  const join = (webSocket: WebSocket): void => {
    // While the reader is behind, the server may have finished, and a ping would reset what is still on its way.
    const pings = setInterval(() => webSocket.isPaused || webSocket.ping(), PING_MS);
    // Before `joinTunnel` listens, since that destroys `tcp` in turn.
    webSocket.once("close", () => {
      clearInterval(pings);
      if (!tcp.destroyed && !tcp.writableEnded)
        report("It was cut off by the run, the server or the network.");
    });
    joinTunnel(tcp, webSocket);
  };
  client.openSocket(`/stream/forward?port=${port}`, join).catch((error: unknown) => {
    report(error);
    if (!tcp.destroyed) tcp.resetAndDestroy();
  });
}
