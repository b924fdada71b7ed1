import type { WebSocket } from "ws";

const NEAR_MS = 10;
/** A busy machine may be slow to answer once. */
const MAX_PINGS = 5;
const PING = "distance";

/**
 * Tells whether a peer is a network away. Its address cannot, since one behind an SSH tunnel or a proxy comes from
 * loopback too. It counts as far until it has answered a ping quickly.
 */
export function watchDistance(socket: WebSocket): () => boolean {
  let isFar = true;
  let pings = 0;
  let sentAt = 0;
  const ping = (): void => {
    pings += 1;
    sentAt = performance.now();
    socket.ping(PING);
  };
  socket.on("pong", (data) => {
    if (!isFar || data.toString() !== PING) return;
    isFar = performance.now() - sentAt > NEAR_MS;
    if (isFar && pings < MAX_PINGS) ping();
  });
  ping();
  return () => isFar;
}
