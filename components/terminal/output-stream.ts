import type { StreamName } from "@/server/output/format";
import type { ClientFrame, ServerFrame } from "@/server/plugins/processes/stream/frames";
import { type Client, reconnectDelay } from "../api/client";
import { KeyedSocket } from "../api/reach";

const REPLAY_BYTES = 512 * 1024;
const WINDOW_BYTES = 512 * 1024;
const ACK_EVERY_BYTES = WINDOW_BYTES / 8;
/** Well under the server's limit for one frame. */
const INPUT_FRAME_BYTES = 64 * 1024;

interface StreamListener {
  /** `resumed` means that what follows continues what came before. */
  onOpen: (hello: Extract<ServerFrame, { type: "hello" }>, resumed: boolean) => void;
  /** More is sent only once `drawn` has been called. */
  onBytes: (bytes: Uint8Array, stream: StreamName, drawn: () => void) => void;
  onFrame: (frame: Exclude<ServerFrame, { type: "hello" | "stream" }>) => void;
  onLost: () => void;
}

/** A run's output over /stream, picked up again at the same byte after each lost connection. */
export class OutputStream {
  readonly #urls: Client["urls"];
  readonly #processId: string;
  readonly #listener: StreamListener;
  #socket?: WebSocket;
  #retry?: number;
  #failures = 0;
  #finished = false;
  /** False until something has arrived that a new connection could continue. */
  #resumable = false;
  #received = 0;
  #acknowledged = 0;
  #stream: StreamName = "stdout";

  constructor(urls: Client["urls"], processId: string, listener: StreamListener) {
    this.#urls = urls;
    this.#processId = processId;
    this.#listener = listener;
    this.#connect();
  }

  /** Gives up the connection, which may be dead without knowing it, and tries again after a pause. */
  drop(): void {
    if (this.#finished) return;
    this.#disconnect();
    this.#listener.onLost();
    this.#retry = window.setTimeout(() => this.#connect(), reconnectDelay(this.#failures++));
  }

  /** Cuts the pause short. A stream that is already back is left alone: replacing it would lose keys. */
  retryNow(): void {
    const isDown = this.#failures > 0 && this.#socket?.readyState !== WebSocket.OPEN;
    if (isDown && !this.#finished) this.#connect();
  }

  #connect(): void {
    this.#disconnect();
    const socket = new KeyedSocket(
      this.#urls.stream({
        process: this.#processId,
        replay: String(REPLAY_BYTES),
        window: String(WINDOW_BYTES),
        leftovers: "true",
        presence: "true",
        ...(this.#resumable && { offset: String(this.#received), skip: "true" }),
      }),
    );
    this.#socket = socket;
    socket.binaryType = "arraybuffer";
    socket.addEventListener("message", ({ data }: MessageEvent<string | ArrayBuffer>) => {
      if (socket !== this.#socket) return;
      if (typeof data === "string") this.#onFrame(JSON.parse(data) as ServerFrame);
      else this.#onBytes(new Uint8Array(data));
    });
    socket.addEventListener("close", () => {
      if (socket === this.#socket) this.drop();
    });
  }

  /** Keys pressed with no connection are dropped: replayed later, they could answer a different prompt. */
  sendInput(bytes: Uint8Array<ArrayBuffer>): void {
    for (let start = 0; start < bytes.length; start += INPUT_FRAME_BYTES) {
      this.#send(bytes.subarray(start, start + INPUT_FRAME_BYTES));
    }
  }

  sendFrame(frame: ClientFrame): void {
    this.#send(JSON.stringify(frame));
  }

  close(): void {
    this.#finished = true;
    this.#disconnect();
  }

  #disconnect(): void {
    clearTimeout(this.#retry);
    this.#socket?.close();
    this.#socket = undefined;
  }

  #send(data: string | Uint8Array<ArrayBuffer>): void {
    if (this.#socket?.readyState === WebSocket.OPEN) this.#socket.send(data);
  }

  #onBytes(bytes: Uint8Array): void {
    this.#resumable = true;
    this.#received += bytes.length;
    const offset = this.#received;
    this.#listener.onBytes(bytes, this.#stream, () => {
      const due = offset === this.#received || offset - this.#acknowledged >= ACK_EVERY_BYTES;
      if (due) this.#acknowledge(offset);
    });
  }

  #acknowledge(offset: number): void {
    if (offset <= this.#acknowledged) return;
    this.#acknowledged = offset;
    this.sendFrame({ type: "ack", offset });
  }

  #onFrame(frame: ServerFrame): void {
    switch (frame.type) {
      case "hello":
        this.#failures = 0;
        this.#received = frame.offset;
        this.#acknowledged = frame.offset;
        this.#stream = "stdout";
        return this.#listener.onOpen(frame, this.#resumable);
      case "stream":
        this.#stream = frame.name;
        return;
      case "snapshot":
        this.#resumable = true;
        this.#received = frame.offset;
        break;
      case "gap":
        this.#received = frame.to;
        break;
      case "exit":
        this.#finished = true;
        break;
    }
    this.#listener.onFrame(frame);
  }
}
