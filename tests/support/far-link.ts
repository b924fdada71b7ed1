import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";

export const ROUND_TRIP_MS = 100;
/** 10 Mbit/s. */
export const LINK_BYTES_PER_MS = 1250;

const PACKET_BYTES = 4096;
/** A sender may run this far ahead of the wire, so that a late timer costs no bandwidth. */
const QUEUE_MS = 15;

/** One direction of the link, which all its connections share. */
class Wire {
  bytes = 0;
  #freeAt = 0;

  constructor(private readonly delayMs: number) {}

  async carry(from: Socket, to: Socket) {
    let delivered = Promise.resolve();
    const deliver = (time: number, action: () => void) => {
      delivered = delivered.then(() => until(time)).then(action);
    };
    try {
      for await (const chunk of from.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
        for (let start = 0; start < chunk.length; start += PACKET_BYTES) {
          const packet = chunk.subarray(start, start + PACKET_BYTES);
          this.bytes += packet.length;
          this.#freeAt = Math.max(this.#freeAt, performance.now()) + packet.length / LINK_BYTES_PER_MS;
          deliver(this.#freeAt + this.delayMs, () => to.write(packet));
          await until(this.#freeAt - QUEUE_MS);
        }
      }
      deliver(performance.now() + this.delayMs, () => to.end());
    } catch {
      deliver(performance.now() + this.delayMs, () => to.destroy());
    }
  }
}

async function until(time: number) {
  const wait = time - performance.now();
  if (wait > 0) await sleep(wait);
}

/** A relay on loopback that makes a server a network away. Opening a connection costs a round trip, as TCP's does. */
export async function openFarLink(serverUrl: string, roundTripMs = ROUND_TRIP_MS) {
  const [up, down] = [new Wire(roundTripMs / 2), new Wire(roundTripMs / 2)];
  const sockets = new Set<Socket>();
  const track = (socket: Socket) => {
    sockets.add(socket);
    return socket.on("error", () => {}).on("close", () => sockets.delete(socket));
  };
  const options = { allowHalfOpen: true, noDelay: true };
  const join = async (client: Socket) => {
    track(client);
    await sleep(roundTripMs);
    if (client.destroyed) return;
    const server = track(connect({ ...options, host: "127.0.0.1", port: Number(new URL(serverUrl).port) }));
    await Promise.all([up.carry(client, server), down.carry(server, client)]);
  };
  const relay = createServer(options, (client) => void join(client));
  await once(relay.listen(0, "127.0.0.1"), "listening");

  const dropConnections = () => sockets.forEach((socket) => socket.destroy());
  return {
    url: `http://127.0.0.1:${(relay.address() as AddressInfo).port}`,
    /** All that the server has sent so far, with its headers. */
    bytesDown: () => down.bytes,
    dropConnections,
    async [Symbol.asyncDispose]() {
      dropConnections();
      await relay[Symbol.asyncDispose]();
    },
  };
}

export type FarLink = Awaited<ReturnType<typeof openFarLink>>;
