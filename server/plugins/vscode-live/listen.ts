import { once } from "node:events";
import { mkdirSync, rmSync } from "node:fs";
import { createServer, type Socket } from "node:net";
import { dirname } from "node:path";
import type { Release } from "../../kernel/extensions";
import { withSocketPath } from "../../system/unix-socket";

/** Listens on a unix socket in the home. The server holds the home's lock, so one that is there is a leftover. */
export async function listen(path: string, accept: (socket: Socket) => void): Promise<Release> {
  const open = new Set<Socket>();
  const server = createServer((socket) => {
    open.add(socket);
    socket.once("close", () => open.delete(socket));
    accept(socket);
  });
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  rmSync(path, { force: true });
  await withSocketPath(path, (shortPath) => once(server.listen(shortPath), "listening"));
  // Accepting fails while the server is out of descriptors, and the companion then tries again.
  server.on("error", () => {});
  return () => {
    server.close();
    for (const socket of open) socket.destroy();
    rmSync(path, { force: true });
  };
}
