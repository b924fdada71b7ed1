import { Agent } from "node:http";
import type { Duplex } from "node:stream";
import type { HeldPort } from "../../processes/plugin";
import { ListenerGone, type Listeners } from "../listeners";

/** Less than the 5 s after which Node's servers close an idle connection. */
const IDLE_MS = 4000;

/** The connections to one listening socket, which are kept for the next request. */
export class Upstream {
  readonly agent = new Agent({ keepAlive: true, timeout: IDLE_MS });
  isGone = false;

  constructor(
    readonly listener: HeldPort,
    listeners: Listeners,
  ) {
    const connect = (_options: unknown, done: (error: Error | null, socket?: Duplex) => void): void =>
      void listeners.connect(listener).then(
        (socket) => done(null, socket),
        (error: Error) => {
          this.isGone ||= error instanceof ListenerGone;
          done(error);
        },
      );
    Object.assign(this.agent, { createConnection: connect });
  }
}
