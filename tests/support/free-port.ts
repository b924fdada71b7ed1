import { randomInt } from "node:crypto";
import { createSocket, type Socket } from "node:dgram";
import { once } from "node:events";
import { createServer } from "node:net";

/** Below the ports that the kernel lends out and those that Porthole gives to stacks, and above those that tests name. */
const [FIRST, COUNT] = [12_000, 4000];

/**
 * A port that stays free while nothing listens on it, so that a test may bind it late, or again. No other caller on
 * this machine gets it until this process ends. The same holds for the port plus each of `offsets`.
 */
export async function freePort(...offsets: number[]): Promise<number> {
  const size = COUNT - Math.max(0, ...offsets);
  const start = randomInt(size);
  for (let step = 0; step < size; step += 1) {
    const port = FIRST + ((start + step) % size);
    const claims = await Promise.all([0, ...offsets].map((offset) => claim(port + offset)));
    if (claims.every(Boolean)) return port;
    for (const held of claims) held?.close();
  }
  throw new Error(`No port from ${FIRST} to ${FIRST + COUNT - 1} is free.`);
}

/** The UDP port of the same number is the lock, which the kernel releases however the process ends. */
async function claim(port: number): Promise<Socket | undefined> {
  const [lock, trial] = [createSocket("udp4").unref(), createServer()];
  try {
    await once(lock.bind(port, "127.0.0.1"), "listening");
    await once(trial.listen(port, "127.0.0.1"), "listening");
    await once(trial.close(), "close");
    return lock;
  } catch (error) {
    lock.close();
    if ((error as NodeJS.ErrnoException).code === "EADDRINUSE") return undefined;
    throw error;
  }
}
