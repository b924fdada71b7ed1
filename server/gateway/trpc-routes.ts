import { once } from "node:events";
import type { IncomingMessage } from "node:http";
import { setImmediate } from "node:timers/promises";
import type { AnyTRPCRouter } from "@trpc/server";
import { nodeHTTPRequestHandler } from "@trpc/server/adapters/node-http";
import { getWSConnectionHandler } from "@trpc/server/adapters/ws";
import { WebSocketServer } from "ws";
import type { HttpRoute, SocketRoute } from "../kernel/points";
import type { Calls, DoorContext } from "./calls";
import { MAX_BATCH, MAX_BODY_BYTES } from "./http";

const MAX_UNREAD_BYTES = 128 * 1024 * 1024;

export function trpcHttpRoute(router: AnyTRPCRouter, calls: Calls): HttpRoute {
  return {
    methods: ["GET", "POST"],
    path: "/trpc/:procedures",
    handle({ request, params: { procedures = "" }, context }, response) {
      calls.compressAnswerOf(procedures, response);
      return nodeHTTPRequestHandler({
        router,
        req: request,
        res: response,
        path: procedures,
        maxBatchSize: MAX_BATCH,
        maxBodySize: MAX_BODY_BYTES,
        createContext: () => context,
        responseMeta: () => ({ headers: new Headers({ "cache-control": "no-store" }) }),
      });
    },
  };
}

export function trpcSocketRoute(router: AnyTRPCRouter): SocketRoute {
  const contexts = new WeakMap<IncomingMessage, DoorContext>();
  const connect = getWSConnectionHandler({
    router,
    // The adapter asks for a server, but is handed each connection by the gateway.
    wss: new WebSocketServer({ noServer: true }),
    createContext: ({ req }) => contexts.get(req),
    // The adapter has no back-pressure, so this is also what drops a tab that has stopped reading.
    keepAlive: { enabled: true, pingMs: 30_000, pongWaitMs: 30_000 },
  });
  return {
    path: "/trpc",
    accept({ request, context }) {
      const { signal } = context;
      const drained = async (): Promise<void> => {
        // By then the adapter has written the answer.
        await setImmediate();
        if (request.socket.writableNeedDrain)
          await once(request.socket.setMaxListeners(0), "drain", { signal });
      };
      contexts.set(request, { ...context, drained });
      return (socket) => {
        // Refusals and events add up too, for a peer that sends and never reads.
        socket.on("message", () => socket.bufferedAmount > MAX_UNREAD_BYTES && socket.terminate());
        connect(socket, request);
      };
    },
  };
}
