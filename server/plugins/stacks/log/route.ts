import { once } from "node:events";
import { setTimeout } from "node:timers/promises";
import type { WebSocket } from "ws";
import { z } from "zod";
import type { Dispatcher } from "../../../kernel/dispatcher";
import type { SocketRoute } from "../../../kernel/points";
import { validate } from "../../../kernel/validate";
import type { Processes } from "../../processes/plugin";
import { stackId, stackResource } from "../schemas";
import type { Stacks } from "../stacks";
import type { LogFrame } from "./entries";
import { MergedLog } from "./merged-log";

const INTERVAL_MS = 100;
// Nobody can read a flood, so it is sampled less often.
const FLOOD_INTERVAL_MS = 500;

const logQuery = z.object({ stack: stackId });

/** `/stack-log`. It sends a frame and waits to be asked for the next, so a slow viewer holds one frame. */
export function stackLogRoute(stacks: Stacks, processes: Processes, dispatcher: Dispatcher): SocketRoute {
  return {
    path: "/stack-log",
    async accept({ url: { searchParams }, context }) {
      const query = validate(logQuery, Object.fromEntries(searchParams), "query for /stack-log");
      dispatcher.authorise(context.caller, { role: "viewer" }, stackResource(query.stack));
      const [only, hidden] = [new Set(searchParams.getAll("only")), new Set(searchParams.getAll("hide"))];
      const includes = (service: string): boolean =>
        (only.size === 0 || only.has(service)) && !hidden.has(service);
      const log = new MergedLog(stacks.get(query.stack), processes, includes);

      return async (socket) => {
        const closed = new AbortController();
        socket.once("close", () => closed.abort());
        const signal = AbortSignal.any([closed.signal, context.signal]);
        try {
          await follow(log, socket, signal);
        } catch (error) {
          if (!signal.aborted && socket.readyState === socket.OPEN) throw error;
        }
      };
    },
  };
}

async function follow(log: MergedLog, socket: WebSocket, signal: AbortSignal): Promise<never> {
  for (let isFirst = true; ; isFirst = false) {
    const entries = await log.read();
    if (isFirst || entries.length > 0) {
      const asked = once(socket, "message", { signal });
      await Promise.all([asked, send(socket, { type: "entries", entries })]);
    }
    const isFlood = !isFirst && entries.some(({ type }) => type === "skipped");
    await setTimeout(isFlood ? FLOOD_INTERVAL_MS : INTERVAL_MS, undefined, { signal });
  }
}

function send(socket: WebSocket, frame: LogFrame): Promise<void> {
  return new Promise((resolve, reject) =>
    socket.send(JSON.stringify(frame), (error) => (error ? reject(error) : resolve())),
  );
}
