import type { Duplex } from "node:stream";
import type { WebSocket } from "ws";
import { isDelayed } from "../../../kernel/delays";

/**
 * Tells whether the frame that has just come may have been held up on its way. A compressed frame is announced some
 * time after its bytes, so the doubt lasts until the answer to a ping, which comes behind all of them.
 */
export function watchLateness(socket: WebSocket, connection: Duplex): () => boolean {
  let awaited: string | undefined;
  connection.prependListener("data", () => {
    if (!isDelayed(connection)) return;
    awaited = crypto.randomUUID();
    socket.ping(awaited);
  });
  socket.on("pong", (data) => {
    if (data.toString() === awaited) awaited = undefined;
  });
  return () => awaited !== undefined;
}
