import type { Socket } from "node:net";

/**
 * Calls back with each whole line. Not with `readline`, which takes several times as long over a key, and in newer
 * releases of Node also ends a line at U+2028, which JSON leaves as it is.
 */
export function readLines(socket: Socket, onLine: (line: string) => void): void {
  let unfinished = "";
  socket.setEncoding("utf8").on("data", (text: string) => {
    let start = 0;
    for (let end = text.indexOf("\n"); end >= 0; end = text.indexOf("\n", start)) {
      const line = unfinished + text.slice(start, end);
      unfinished = "";
      start = end + 1;
      onLine(line);
    }
    unfinished += text.slice(start);
  });
}
