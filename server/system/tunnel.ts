import type { Socket } from "node:net";
import type { WebSocket } from "ws";

const FINISHED = 1000;
const RESET = 1011;
const MAX_UNSENT_BYTES = 256 * 1024;
const END = Buffer.alloc(0);

/**
 * Carries a TCP connection, opened with `allowHalfOpen`, over an open WebSocket whose other end does the same.
 * A binary message is bytes, and an empty one says that its sender has finished. A close before both have is a reset.
 */
export function joinTunnel(tcp: Socket, webSocket: WebSocket): void {
  // Each error is followed by a close, which is where it is passed on.
  tcp.on("error", () => {});
  webSocket.on("error", () => {});
  if (webSocket.readyState !== webSocket.OPEN) return reset(tcp);

  tcp.setNoDelay(true);
  const endSent = sendAll(tcp, webSocket);
  receiveAll(webSocket, tcp);

  const close = (): void => {
    // A paused socket would never read the answer to its close.
    webSocket.resume();
    // `ws` gives a close only 30 seconds, so it must not queue behind bytes that a slow reader has yet to take.
    if (tcp.readableEnded && tcp.writableFinished) void endSent.then(() => webSocket.close(FINISHED));
    else webSocket.close(RESET);
  };
  if (tcp.destroyed) close();
  else tcp.once("close", close);
  webSocket.once("close", () => {
    // With both ends passed on, `tcp` closes by itself once it has written the rest.
    if (!tcp.readableEnded || !tcp.writableEnded) reset(tcp);
  });
}

/** Resolves once the end of what `tcp` sends has left this process. */
function sendAll(tcp: Socket, webSocket: WebSocket): Promise<unknown> {
  const isFull = (): boolean => webSocket.bufferedAmount > MAX_UNSENT_BYTES;
  tcp.on("data", (bytes: Buffer) => {
    webSocket.send(bytes, (error) => {
      if (!error && !isFull()) tcp.resume();
    });
    if (isFull()) tcp.pause();
  });
  tcp.resume();
  return new Promise((resolve) => {
    const sendEnd = (): void => webSocket.send(END, resolve);
    if (tcp.readableEnded) sendEnd();
    else tcp.once("end", sendEnd);
  });
}

function receiveAll(webSocket: WebSocket, tcp: Socket): void {
  tcp.on("drain", () => webSocket.resume());
  webSocket.on("message", (bytes: Buffer, isBinary) => {
    if (tcp.destroyed) return;
    if (!isBinary || tcp.writableEnded) return webSocket.terminate();
    if (bytes.length === 0) {
      tcp.end();
      // No "drain" comes after the end.
      webSocket.resume();
    } else if (!tcp.write(bytes)) webSocket.pause();
  });
}

/** A plain close would pass a part of the data off as the whole. */
function reset(tcp: Socket): void {
  if (tcp.destroyed) return;
  // libuv refuses to reset a socket that it is shutting down.
  if (tcp.writableEnded && !tcp.writableFinished) tcp.once("finish", () => reset(tcp));
  else tcp.resetAndDestroy();
}
