import { KEY_PROTOCOL_PREFIX, SOCKET_PROTOCOL } from "@/shared/browser-key";
import { keyFor } from "./keys";

const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 2000;

export function reconnectDelay(attempt: number): number {
  return Math.min(FIRST_RETRY_MS * 2 ** attempt, LONGEST_RETRY_MS);
}

/** A WebSocket that shows this browser's key. It is for tRPC's link: features use `ReconnectingSocket`. */
export class KeyedSocket extends WebSocket {
  constructor(address: string | URL) {
    const key = keyFor(address);
    super(address, key ? [SOCKET_PROTOCOL, KEY_PROTOCOL_PREFIX + key] : []);
  }
}

interface SocketOptions<Frame> {
  /** Asked at each attempt, so that it can say where to carry on from. */
  address: () => string;
  /** A text message, read as JSON. */
  onFrame: (frame: Frame) => void;
  onBytes?: (bytes: Uint8Array) => void;
  onLost?: () => void;
}

/** A socket that connects again after each loss, until it is closed. */
export class ReconnectingSocket<Frame> {
  #socket?: WebSocket;
  #retry?: number;
  #failures = 0;
  #isClosed = false;

  constructor(private readonly options: SocketOptions<Frame>) {
    this.#connect();
  }

  /** With no connection it is dropped: keys that were replayed later could answer a different prompt. */
  send(data: string | Uint8Array<ArrayBuffer>): void {
    if (this.#socket?.readyState === WebSocket.OPEN) this.#socket.send(data);
  }

  /** Gives up the connection, which may be dead without knowing it, and tries again after a pause. */
  drop(): void {
    if (this.#isClosed) return;
    this.#disconnect();
    this.#retry = window.setTimeout(() => this.#connect(), reconnectDelay(this.#failures++));
    this.options.onLost?.();
  }

  /** Cuts the pause short. A connection that is already back is left alone: replacing it would lose keys. */
  retryNow(): void {
    const isDown = this.#failures > 0 && this.#socket?.readyState !== WebSocket.OPEN;
    if (isDown && !this.#isClosed) this.#connect();
  }

  close(): void {
    this.#isClosed = true;
    this.#disconnect();
  }

  #connect(): void {
    this.#disconnect();
    const socket = (this.#socket = new KeyedSocket(this.options.address()));
    socket.binaryType = "arraybuffer";
    socket.addEventListener("message", ({ data }: MessageEvent<string | ArrayBuffer>) => {
      if (socket !== this.#socket) return;
      this.#failures = 0;
      if (typeof data === "string") this.options.onFrame(JSON.parse(data) as Frame);
      else this.options.onBytes?.(new Uint8Array(data));
    });
    socket.addEventListener("close", () => {
      if (socket === this.#socket) this.drop();
    });
  }

  #disconnect(): void {
    clearTimeout(this.#retry);
    this.#socket?.close();
    this.#socket = undefined;
  }
}
