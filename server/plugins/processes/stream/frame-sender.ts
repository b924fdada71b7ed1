import type { WebSocket } from "ws";
import type { PortholeError } from "../../../kernel/errors";
import { watchDistance } from "./distance";
import type { PresenceFrame, ServerFrame } from "./frames";

const NORMAL_CLOSURE = 1000;

type FrameOf<Type> = Extract<ServerFrame, { type: Type }>;

/** Sends a stream's frames. It keeps `presence` between `hello` and `exit`. */
export class FrameSender {
  /** Only the latest is worth sending, so a peer that is not reading holds one. */
  #presence?: PresenceFrame;
  #mayTell = false;
  #hasEnded = false;
  /** On this box or its network, compressing a flood would take longer than sending it. */
  readonly #isFar: () => boolean;

  constructor(private readonly socket: WebSocket) {
    this.#isFar = watchDistance(socket);
  }

  begin(hello: FrameOf<"hello">): void {
    void this.send(hello);
    void this.#sendPresence();
  }

  /** Resolves when the frame has left this process, or the socket has failed and is about to abort its context. */
  send(frame: ServerFrame | Buffer): Promise<void> {
    return new Promise((resolve) => {
      const data = Buffer.isBuffer(frame) ? frame : JSON.stringify(frame);
      this.socket.send(data, { compress: this.#isFar() }, (error) => {
        if (error) this.socket.terminate();
        resolve();
      });
    });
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
