import type { StreamName } from "@/server/output/format";
import type { ClientFrame, PresenceFrame, ServerFrame } from "@/server/plugins/processes/stream/frames";
import { inputFrames } from "@/shared/input-frames";
import { ReconnectingSocket } from "../api/socket";
import type { Urls } from "../api/urls";

const REPLAY_BYTES = 512 * 1024;
const WINDOW_BYTES = 512 * 1024;
const ACK_EVERY_BYTES = WINDOW_BYTES / 8;
/** Drawing more than this again takes longer than asking the server for the screen. */
const MAX_REMEMBERED_BYTES = 2 * 1024 * 1024;
/** What remembering a frame costs beside its content. */
const FRAME_OVERHEAD_BYTES = 100;

interface StreamListener {
  /** `resumed` means that what follows continues what came before. */
  onOpen: (hello: Extract<ServerFrame, { type: "hello" }>, resumed: boolean) => void;
  /** More is sent only once `drawn` has been called. */
  onBytes: (bytes: Uint8Array, stream: StreamName, drawn: () => void) => void;
  onFrame: (frame: Exclude<ServerFrame, { type: "hello" | "stream" }>) => void;
  onLost: () => void;
}

type Delivery = (listener: StreamListener) => void;

/**
 * A run's output over /stream, picked up again at the same byte after each lost connection. It remembers what has come,
 * so that a terminal that takes it up later is drawn at once.
 */
export class OutputStream {
  socket?: ReconnectingSocket<ServerFrame>;
  #listener?: StreamListener;
  /** Undefined once there has been too much. */
  #past?: Delivery[] = [];
  #pastBytes = 0;
  #presence?: PresenceFrame;
  #hasEnded = false;
  /** False until something has arrived that a new connection could continue. */
  #resumable = false;
  #received = 0;
  #acknowledged = 0;
  #stream: StreamName = "stdout";

  constructor(
    private readonly urls: Urls,
    private readonly processId: string,
  ) {}

  get address(): string {
    return this.urls.stream({ process: this.processId });
  }

  get remembersAll(): boolean {
    return this.#past !== undefined;
  }

  connect(): void {
    if (this.#hasEnded) return;
    this.socket ??= new ReconnectingSocket({
      address: () =>
        this.urls.stream({
          process: this.processId,
          replay: String(REPLAY_BYTES),
          window: String(WINDOW_BYTES),
          leftovers: "true",
          presence: "true",
          ...(this.#resumable && { offset: String(this.#received), skip: "true" }),
        }),
      onFrame: (frame) => this.#onFrame(frame),
      onBytes: (bytes) => this.#onBytes(bytes),
      onLost: () => {
        this.#presence = undefined;
        if (this.#listener) this.#listener.onLost();
        else this.leave();
      },
    });
  }

  /** Tells the listener all that has come so far, and then the rest. */
  listen(listener: StreamListener): void {
    this.#listener = listener;
    for (const deliver of this.#past ?? []) deliver(listener);
    if (this.#presence) listener.onFrame(this.#presence);
    this.connect();
  }

  leave(): void {
    this.socket?.close();
    this.socket = this.#listener = this.#presence = undefined;
  }

  sendInput(bytes: Uint8Array<ArrayBuffer>): void {
    for (const frame of inputFrames(bytes)) this.socket?.send(frame);
  }

  sendFrame(frame: ClientFrame): void {
    this.socket?.send(JSON.stringify(frame));
  }

  #deliver(bytes: number, delivery: Delivery): void {
    this.#pastBytes += bytes + FRAME_OVERHEAD_BYTES;
    // What nobody has heard yet must stay, and the window bounds it.
    if (this.#listener && this.#pastBytes > MAX_REMEMBERED_BYTES) this.#past = undefined;
    this.#past?.push(delivery);
    if (this.#listener) delivery(this.#listener);
  }

  #onBytes(bytes: Uint8Array): void {
    this.#resumable = true;
    this.#received += bytes.length;
    const [offset, stream] = [this.#received, this.#stream];
    const drawn = (): void => {
      const due = offset === this.#received || offset - this.#acknowledged >= ACK_EVERY_BYTES;
      if (due) this.#acknowledge(offset);
    };
    this.#deliver(bytes.length, (listener) => listener.onBytes(bytes, stream, drawn));
  }

  #acknowledge(offset: number): void {
    if (offset <= this.#acknowledged) return;
    this.#acknowledged = offset;
    this.sendFrame({ type: "ack", offset });
  }

  #onFrame(frame: ServerFrame): void {
    switch (frame.type) {
      case "hello": {
        const resumed = this.#resumable;
        this.#received = frame.offset;
        this.#acknowledged = frame.offset;
        this.#stream = "stdout";
        return this.#deliver(0, (listener) => listener.onOpen(frame, resumed));
      }
      case "stream":
        this.#stream = frame.name;
        return;
      case "presence":
        this.#presence = frame;
        return this.#listener?.onFrame(frame);
      case "error":
        return this.#listener?.onFrame(frame);
      case "snapshot":
        this.#resumable = true;
        this.#received = frame.offset;
        break;
      case "gap":
        this.#received = frame.to;
        break;
      case "exit":
        this.#hasEnded = true;
        this.socket?.close();
        break;
    }
    this.#deliver(frame.type === "snapshot" ? frame.data.length : 0, (listener) => listener.onFrame(frame));
  }
}
