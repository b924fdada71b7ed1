import { once } from "node:events";
import { mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { connect, type Socket } from "node:net";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";

// The smallest limit among Unix systems is 104 bytes.
const MAX_SOCKET_PATH_BYTES = 100;

/** Gives `work` a path to the same place that is short enough for a socket, and lasts until it is done. */
export async function withSocketPath<Value>(
  path: string,
  work: (shortPath: string) => Promise<Value>,
): Promise<Value> {
  if (Buffer.byteLength(path) <= MAX_SOCKET_PATH_BYTES) return work(path);
  const shortcut = mkdtempSync(join(tmpdir(), "porthole-"));
  try {
    symlinkSync(dirname(path), join(shortcut, "to"));
    return await work(join(shortcut, "to", basename(path)));
  } finally {
    rmSync(shortcut, { recursive: true, force: true });
  }
}

/** Undefined if nothing is listening. */
export async function connectSocket(path: string): Promise<Socket | undefined> {
  try {
    return await withSocketPath(path, async (shortPath) => {
      const socket = connect(shortPath);
      await once(socket, "connect");
      return socket;
    });
  } catch (error) {
    const { code = "" } = error as NodeJS.ErrnoException;
    // A reset is from a listener that closed before it had accepted this connection.
    if (["ENOENT", "ECONNREFUSED", "ECONNRESET"].includes(code)) return undefined;
    throw error;
  }
}
