import type { Socket } from "node:net";

/**
 * Calls back with the JSON of each whole line, and hangs up on a line that is not JSON. Not with `readline`, which
 * in Node 24 also ends a line at U+2028, a character that JSON leaves as it is.
 */
export function readMessages(socket: Socket, onMessage: (message: unknown) => void): void {
  let unfinished = "";
  socket.setEncoding("utf8").on("data", (text: string) => {
    let start = 0;
    for (let end = text.indexOf("\n"); end >= 0; end = text.indexOf("\n", start)) {
      let message: unknown;
      try {
        message = JSON.parse(unfinished + text.slice(start, end));
      } catch {
        return void socket.destroy();
      }
      unfinished = "";
      start = end + 1;
      onMessage(message);
    }
    unfinished += text.slice(start);
  });
}
