import { Socket } from "node:net";
import { PortholeError } from "../../kernel/errors";
import type { Dispatcher } from "../../kernel/dispatcher";
import type { HttpRoute, RouteRequest, SocketRoute } from "../../kernel/points";
import { sendJson } from "../../kernel/replies";
import { validate } from "../../kernel/validate";
import { joinTunnel } from "../../system/tunnel";
import { describeHolder, type HeldPort, port as portNumber, type Processes } from "../processes/plugin";
import type { Listeners } from "./listeners";
import { nameForAdded } from "./names";
import type { Previews } from "./previews";

interface Parts {
  previews: Previews;
  listeners: Listeners;
  processes: Processes;
  dispatcher: Dispatcher;
}

interface Target {
  listener: HeldPort;
  process_id?: string;
  /** For an added port, it aborts when an admin takes that back. */
  withdrawn?: AbortSignal;
}

/** Says whether `/stream/forward` would take a port, without connecting to it. */
export function forwardCheckRoute(parts: Parts): HttpRoute {
  return {
    methods: ["GET"],
    path: "/api/forward",
    async handle(request, response) {
      const { listener, process_id } = await targetOf(request, parts);
      const name = (await parts.processes.find(process_id))?.state.label.name;
      sendJson(response, 200, { port: listener.port, process_id, name });
    },
  };
}

/** One WebSocket is one TCP connection to a run's port. */
export function forwardRoute(parts: Parts): SocketRoute {
  return {
    path: "/stream/forward",
    async accept(request) {
      const { listener, process_id, withdrawn } = await targetOf(request, parts);
      const { port } = listener;
      const tcp = await parts.listeners
        .connect(listener, new Socket({ allowHalfOpen: true }))
        .catch((cause: unknown) => {
          throw new PortholeError("unavailable", `Port ${port} did not take the connection.`, { cause });
        });
      const { caller, signal, request_id } = request.context;
      const details = { port, process_id };
      parts.dispatcher.report({
        action: "forward",
        door: "stream",
        caller,
        outcome: "ok",
        details,
        request_id,
      });

      // Once the two are joined, the WebSocket's closing ends the connection, after the last of its bytes.
      const abandon = (): void => void tcp.destroy();
      if (signal.aborted) abandon();
      signal.addEventListener("abort", abandon);
      return (webSocket) => {
        signal.removeEventListener("abort", abandon);
        withdrawn?.addEventListener("abort", abandon);
        tcp.once("close", () => withdrawn?.removeEventListener("abort", abandon));
        joinTunnel(tcp, webSocket);
      };
    },
  };
}

async function targetOf({ url, context }: RouteRequest, parts: Parts): Promise<Target> {
  const { previews, listeners, dispatcher } = parts;
  dispatcher.authorise(context.caller, { role: "operator" });
  const port = validate(portNumber, Number(url.searchParams.get("port")), "port");
  const sockets = (await listeners.all(port)).filter((socket) => socket.port === port);
  for (const listener of sockets) {
    const process_id = listeners.runIdOf(listener);
    if (process_id) return { listener, process_id };
  }
  const added = previews.named(nameForAdded(port));
  const listener = added?.choose(sockets, undefined);
  if (listener) return { listener, withdrawn: added?.closed };

  const [taken] = sockets;
  if (!taken) throw new PortholeError("not_found", `Nothing on the box listens on port ${port}.`);
  const fix = `An admin can add it: porthole call preview_open '{"port": ${port}}'`;
  throw new PortholeError("forbidden", `Port ${port} is held by ${describeHolder(taken.holder)}. ${fix}`);
}
