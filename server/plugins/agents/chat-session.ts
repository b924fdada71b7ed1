import { isDeepStrictEqual } from "node:util";
import pLimit from "p-limit";
import type { Logger } from "../../kernel/logger";
import type { Engine, EngineSession } from "./engine";

/** Holds a chat's session with its engine. A new one opens only once the last has closed. */
export class ChatSession {
  #current?: { engine: Engine; opening: Promise<EngineSession> };
  readonly #inOrder = pLimit(1);

  constructor(
    private readonly open: (engine: Engine) => Promise<EngineSession>,
    private readonly afterClose: (engine: Engine) => Promise<void>,
    private readonly log: Logger,
  ) {}

  get isOpen(): boolean {
    return this.#current !== undefined;
  }

  /** Undefined if no session is open. */
  async current(): Promise<EngineSession | undefined> {
    return this.#current?.opening.catch(() => undefined);
  }

  /** Opens a session if there is none, or if the engine's settings have changed. */
  connect(engine: Engine): Promise<EngineSession> {
    if (!isDeepStrictEqual(this.#current?.engine.settings, engine.settings))
      void this.close({ keepRuns: true });
    const session = (this.#current ??= { engine, opening: this.#inOrder(() => this.open(engine)) });
    session.opening.catch(() => (this.#current === session ? this.close() : undefined));
    return session.opening;
  }

  /** Ends the agent's process and token, or waits for an end that is under way. The next message starts them again. */
  close(options = { keepRuns: false }): Promise<void> {
    const session = this.#current;
    this.#current = undefined;
    return this.#inOrder(async () => {
      if (!session) return;
      await (await session.opening.catch(() => undefined))?.close(options);
      await this.afterClose(session.engine);
    }).catch((error: unknown) => this.log.error({ err: error }, "An agent did not close"));
  }
}
