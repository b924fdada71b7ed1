import pLimit from "p-limit";

/** How soon a write that nobody waits for is tried again, when the disk was full or the database locked. */
export const WRITE_RETRY_MS = 1000;

/** Makes one owner's writes in order, and comes back to what that owner has put off or could not store. */
export class WriteQueue {
  readonly #inTurn = pLimit(1);
  #timer?: NodeJS.Timeout;

  /** `writeWaiting` stores what waits. It calls `flushLater` if some of that has to wait again. */
  constructor(private readonly writeWaiting: () => Promise<void> = async () => {}) {}

  get isFlushDue(): boolean {
    return this.#timer !== undefined;
  }

  /** A failure is the caller's alone, and later writes go on. */
  async add(write: () => Promise<unknown>): Promise<void> {
    await this.#inTurn(write);
  }

  /** Resolves once all that was added so far is done. */
  drained(): Promise<void> {
    return this.#inTurn(() => {});
  }

  flush(): Promise<void> {
    return this.add(() => {
      this.#cancelTimer();
      return this.writeWaiting();
    });
  }

  flushLater(delayMs = WRITE_RETRY_MS): void {
    this.#timer ??= setTimeout(() => void this.flush().catch(() => {}), delayMs).unref();
  }

  /** Gives up what still waits. */
  async close(): Promise<void> {
    await this.drained();
    this.#cancelTimer();
  }

  #cancelTimer(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
  }
}
