import { Agent } from "node:http";
import type { Duplex } from "node:stream";
import { callbackify } from "node:util";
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
    const connect = async (_options: unknown): Promise<Duplex> => {
      try {
        return await listeners.connect(listener);
      } catch (error) {
        this.isGone ||= error instanceof ListenerGone;
        throw error;
      }
    };
    Object.assign(this.agent, { createConnection: callbackify(connect) });
  }
}
