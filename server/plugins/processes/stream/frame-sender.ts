import type { WebSocket } from "ws";
import type { PortholeError } from "../../../kernel/errors";
import { Distance } from "./distance";
import type { PresenceFrame, ServerFrame } from "./frames";

const NORMAL_CLOSURE = 1000;
/** Compressed, a hundred megabytes fit in the kernel's buffers, and a peer that never reads would cost all that work. */
const MAX_BYTES_ON_TRUST = 1024 * 1024;

type FrameOf<Type> = Extract<ServerFrame, { type: Type }>;

/** Sends a stream's frames. It keeps `presence` between `hello` and `exit`. */
export class FrameSender {
  /** Only the latest is worth sending, so a peer that is not reading holds one. */
  #presence?: PresenceFrame;
  #mayTell = false;
  #hasEnded = false;
  /** On this box or its network, compressing a flood would take longer than sending it. */
  readonly #distance: Distance;
  #sentBytes = 0;

  constructor(private readonly socket: WebSocket) {
    this.#distance = new Distance(socket);
  }

  begin(hello: FrameOf<"hello">): void {
    void this.send(hello);
    void this.#sendPresence();
  }

  /** Resolves when the frame has left this process, or the socket has failed and is about to abort its context. */
  async send(frame: ServerFrame | Buffer): Promise<void> {
    const data = Buffer.isBuffer(frame) ? frame : JSON.stringify(frame);
    this.#sentBytes += data.length;
    await new Promise<void>((resolve) => {
      this.socket.send(data, { compress: this.#distance.isFar }, (error) => {
        if (error) this.socket.terminate();
        resolve();
      });
    });
    if (this.#sentBytes > MAX_BYTES_ON_TRUST) await this.#distance.known;
  }

  tell(presence: PresenceFrame): void {
    this.#presence = presence;
    if (this.#mayTell) void this.#sendPresence();
  }

  refuse({ code, message }: PortholeError): Promise<void> {
    return this.send({ type: "error", code, message });
  }

  async end(exit: FrameOf<"exit">): Promise<void> {
    this.#hasEnded = true;
    await this.send(exit);
    this.socket.close(NORMAL_CLOSURE);
  }

  async #sendPresence(): Promise<void> {
    this.#mayTell = false;
    for (let frame = this.#presence; frame && !this.#hasEnded; frame = this.#presence) {
      this.#presence = undefined;
      await this.send(frame);
    }
    this.#mayTell = true;
  }
}
