import { isIPv6 } from "node:net";
import { PortholeError } from "../../kernel/errors";
import type { Processes } from "../processes/plugin";

const WILDCARDS = new Set(["0.0.0.0", "::", "*"]);

/** Where a run's tree listens: on `port`, or else on the lowest of its ports. */
export async function addressOfProcess(
  processes: Processes,
  processId: string,
  port: number | undefined,
): Promise<{ address: string; warnings: string[] }> {
  const run = await processes.get(processId);
  if (!processes.alive().includes(run))
    throw new PortholeError(
      "conflict",
      `The process ${run.id} has ended. Restart it, and attach the new run.`,
    );

  const { census } = processes;
  const sockets = census
    .withHolders(census.listening(), census.processes())
    .filter(({ holder }) => holder?.run === run)
    .toSorted((a, b) => a.port - b.port);
  const ports = [...new Set(sockets.map((socket) => socket.port))].join(", ");
  const socket = sockets.find((candidate) => port === undefined || candidate.port === port);
  if (!socket) {
    const cause = ports ? `listens on ${ports}, not on ${port}.` : "listens on no port yet.";
    const hint = ports ? undefined : "Wait for one with wait_for_process, or give a url.";
    throw new PortholeError("conflict", `The process ${run.id} ${cause}`, { hint });
  }

  const ip = WILDCARDS.has(socket.address) ? "127.0.0.1" : socket.address.replace(/^::ffff:/, "");
  const hadChoice = port === undefined && ports !== String(socket.port);
  return {
    address: `http://${isIPv6(ip) ? `[${ip}]` : ip}:${socket.port}`,
    warnings: hadChoice
      ? [`The process listens on ${ports}. This is ${socket.port}; port picks another.`]
      : [],
  };
}
