import type { StreamName } from "@/server/output/format";
import type { ClientFrame, ServerFrame } from "@/server/plugins/processes/stream/frames";
import { inputFrames } from "@/shared/input-frames";
import type { Client } from "../api/client";
import { ReconnectingSocket } from "../api/socket";

const REPLAY_BYTES = 512 * 1024;
const WINDOW_BYTES = 512 * 1024;
const ACK_EVERY_BYTES = WINDOW_BYTES / 8;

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
  readonly socket: ReconnectingSocket<ServerFrame>;
  readonly #listener: StreamListener;
  /** False until something has arrived that a new connection could continue. */
  #resumable = false;
  #received = 0;
  #acknowledged = 0;
  #stream: StreamName = "stdout";

  constructor(urls: Client["urls"], processId: string, listener: StreamListener) {
    this.#listener = listener;
    this.socket = new ReconnectingSocket({
      address: () =>
        urls.stream({
          process: processId,
          replay: String(REPLAY_BYTES),
          window: String(WINDOW_BYTES),
          leftovers: "true",
          presence: "true",
          ...(this.#resumable && { offset: String(this.#received), skip: "true" }),
        }),
      onFrame: (frame) => this.#onFrame(frame),
      onBytes: (bytes) => this.#onBytes(bytes),
      onLost: () => listener.onLost(),
    });
  }

  sendInput(bytes: Uint8Array<ArrayBuffer>): void {
    for (const frame of inputFrames(bytes)) this.socket.send(frame);
  }

  sendFrame(frame: ClientFrame): void {
    this.socket.send(JSON.stringify(frame));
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
        this.socket.close();
        break;
    }
    this.#listener.onFrame(frame);
  }
}
