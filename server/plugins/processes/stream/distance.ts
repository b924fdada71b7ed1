import type { WebSocket } from "ws";

const NEAR_MS = 10;
/** A busy machine may be slow to answer once. */
const MAX_PINGS = 5;
const PATIENCE_MS = 1000;
const PING = "distance";

/**
 * Tells whether a peer is a network away. Its address cannot, since one behind an SSH tunnel or a proxy comes from
 * loopback too. It counts as far until it has answered a ping quickly, or has turned out not to be reading.
 */
export class Distance {
  isFar = true;
  /** Resolves at the first answer, or once that is overdue. */
  readonly known: Promise<void>;
  #pings = 0;
  #sentAt?: number;

  constructor(private readonly socket: WebSocket) {
    this.known = new Promise((resolve) => {
      const overdue = setTimeout(() => {
        this.isFar = false;
        resolve();
      }, PATIENCE_MS).unref();
      socket.on("pong", (data) => {
        if (data.toString() !== PING) return;
        clearTimeout(overdue);
        this.#onAnswer();
        resolve();
      });
    });
    this.#ping();
  }

  #ping(): void {
    this.#pings += 1;
    this.#sentAt = performance.now();
    this.socket.ping(PING);
  }

  #onAnswer(): void {
    if (this.#sentAt === undefined) return;
    this.isFar = performance.now() - this.#sentAt > NEAR_MS;
    this.#sentAt = undefined;
    if (this.isFar && this.#pings < MAX_PINGS) this.#ping();
  }
}
