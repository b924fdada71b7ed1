import { Agent } from "node:http";
import { Socket } from "node:net";
import { callbackify } from "node:util";
import type { HeldPort } from "../../processes/plugin";
import { ListenerGone, type Listeners } from "../listeners";

/** Less than the 5 s after which Node's servers close an idle connection. */
const IDLE_MS = 4000;
/** Looking for a rival takes milliseconds, which an app that closes each connection would pay for each request. */
const RIVAL_CHECK_MS = 1000;

/** An app may answer an upload early and close. Its answer is still there to read, if the failed write ends nothing. */
class AppSocket extends Socket {
  override _write(chunk: Buffer, encoding: BufferEncoding, done: () => void): void {
    super._write(chunk, encoding, () => done());
  }

  override _writev(chunks: { chunk: Buffer; encoding: BufferEncoding }[], done: () => void): void {
    super._writev?.(chunks, () => done());
  }
}

/** The connections to one listening socket, which are kept for the next request. */
export class Upstream {
  readonly agent = new Agent({ keepAlive: true, timeout: IDLE_MS });
  isGone = false;
  #checkedAt = performance.now();

  constructor(
    readonly listener: HeldPort,
    private readonly listeners: Listeners,
  ) {
    Object.assign(this.agent, { createConnection: callbackify((_options: unknown) => this.#connect()) });
  }

  async #connect(): Promise<Socket> {
    try {
      if (performance.now() - this.#checkedAt > RIVAL_CHECK_MS) {
        if (!(await this.listeners.isUnrivalled(this.listener))) throw new ListenerGone();
        this.#checkedAt = performance.now();
      }
      return await this.listeners.connect(this.listener, new AppSocket());
    } catch (error) {
      this.isGone ||= error instanceof ListenerGone;
      throw error;
    }
  }
}
