import { EventEmitter, once } from "node:events";

/** Tells of a stack's changes: at once to those who wait, and to `publish` once for each burst. */
export class Changes {
  readonly #waiters = new EventEmitter().setMaxListeners(0);
  #isPublishDue = false;

  constructor(private readonly publish: () => void) {}

  readonly announce = (): void => {
    this.#waiters.emit("change");
    if (this.#isPublishDue) return;
    this.#isPublishDue = true;
    setImmediate(() => {
      this.#isPublishDue = false;
      this.publish();
    });
  };

  /** Resolves once `isDone` holds, or at the time limit. */
  async until(isDone: () => boolean, maxWaitSeconds: number, cancelled: AbortSignal): Promise<void> {
    const timeout = AbortSignal.timeout(Math.ceil(maxWaitSeconds * 1000));
    const signal = AbortSignal.any([timeout, cancelled]);
    while (!isDone() && !timeout.aborted) {
      await once(this.#waiters, "change", { signal }).catch(() => cancelled.throwIfAborted());
    }
  }
}
